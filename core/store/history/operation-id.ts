import { hash } from 'node:crypto';
import type { UndoableOperation } from '../../base/errors/records.ts';
import type { HistoryEntry } from './entries.ts';
import type { OperationRecord } from './undo-record.ts';

const hashText = (text: string): string => hash('sha256', text).slice(0, 8);

/** Every operation id of a log starts with this, so an id is resolved without reading other logs' records. */
export const getOperationIdPrefix = (logPath: string): string => hashText(logPath);

/** `operation` is undefined if the record is damaged. A run changes a log once, so its id identifies the change. */
export function describeOperation(
  logPath: string,
  { kind, number }: HistoryEntry,
  operation: OperationRecord | undefined,
): UndoableOperation {
  return {
    id: getOperationIdPrefix(logPath) + hashText(`${kind} ${operation?.run ?? number}`),
    operation: kind as UndoableOperation['operation'],
    run: operation?.run ?? '',
    at: operation?.at ?? '',
  };
}

/** The vacuum by the dsh-session-vacuum plugin that left a `.orig` file beside the log. */
export const describePluginOperation = (logPath: string): UndoableOperation => ({
  id: getOperationIdPrefix(logPath) + hashText('plugin'),
  operation: 'vacuum',
  run: '',
  at: '',
});
