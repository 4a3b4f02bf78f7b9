import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { createFileAtomically } from '../../base/fs/durable.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { getParityPath, type HistoryEntry, getRecordPath } from '../../store/history/entries.ts';
import type { History } from '../../store/history/history.ts';
import { readRecord } from '../../store/history/undo-record.ts';
import { createTaskRunner } from '../../base/workers/pool.ts';
import type * as tasks from './parity.worker.ts';

const runTask = createTaskRunner<typeof tasks>('parity', import.meta.url);

/**
 * Writes parity for each log whose last vacuum or repair has none, as after release 0.1.0. A failure is left
 * to the next run. Needs the home's lock. Returns whether it wrote any.
 */
export async function addMissingParity(history: History, logs: readonly LogEntry[]): Promise<boolean> {
  let hasWritten = false;
  for await (const log of iterateWithYield(logs)) {
    const [newest] = history.listEntries(log.path);
    if (newest?.state !== 'undo' || newest.hasParity || newest.isLegacy) continue;
    if (newest.kind !== 'vacuum' && newest.kind !== 'repair') continue;
    if (
      await addParity(log, newest).then(
        () => true,
        () => false,
      )
    )
      hasWritten = true;
  }
  return hasWritten;
}

async function addParity(log: LogEntry, entry: HistoryEntry): Promise<void> {
  const { operation } = await readRecord(getRecordPath(entry, 'undo'));
  await createFileAtomically(getParityPath(entry), { overwrite: true }, (target) =>
    runTask('writeParity', { log, covered: operation.fileAfter, target }),
  );
}
