/** Command ids are unique, and a `command/done` follows its `command/run`. */
import { isName } from '../../../base/bytes/json.ts';
import { UNKNOWN_NAME } from '../model/messages.ts';
import { type EventRow, isEarlierSeq, isEventRow, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const createStage: StageFactory = (context, next) => {
  /** The output id of each command, by the id that it has in the input. */
  const commandIds = new Map<unknown, string>();
  const commandSeqs = new Set<unknown>();

  const registerCommand = ({ seq, event }: EventRow): string => {
    const storedId = event.data.commandId;
    const commandId = isName(storedId) && !commandIds.has(storedId) ? storedId : `repaired-command-${seq}`;
    commandIds.set(storedId, commandId);
    return commandId;
  };

  const findCommandId = (done: EventRow): string => {
    const knownId = commandIds.get(done.event.data.commandId);
    if (knownId !== undefined) return knownId;
    context.reportIrregularity(done, 'command/done has no command/run');
    const commandId = registerCommand(done);
    next(
      context.createEvent(done, 'command/run', { commandId, name: UNKNOWN_NAME, source: { kind: 'user' } }),
    );
    return commandId;
  };

  const acceptEvent = (row: EventRow): void => {
    const { data } = row.event;
    const isDone = row.type === 'command/done';
    const commandId = isDone ? findCommandId(row) : registerCommand(row);
    if (commandId !== data.commandId)
      context.reportIrregularity(row, `${row.type} has an empty or duplicate id`);
    updateEventData(row, { commandId });
    commandSeqs.add(row.seq);

    const { sourceEventSeq, kind } = data;
    if (!isDone || sourceEventSeq === undefined) return;
    if (kind === 'success' && isEarlierSeq(sourceEventSeq, row) && !commandSeqs.has(sourceEventSeq)) return;
    context.reportIrregularity(row, 'command/done has an invalid sourceEventSeq');
    updateEventData(row, { sourceEventSeq: undefined });
  };

  return {
    push(row) {
      if (isEventRow(row) && (row.type === 'command/run' || row.type === 'command/done')) acceptEvent(row);
      next(row);
    },
  };
};

export const commandsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
