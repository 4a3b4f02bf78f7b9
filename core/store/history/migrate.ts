/** Moves what release 0.1.0 stored in `dsh-vacuum/history/` into each session's own directory. */
import { filterWithYield } from '../../base/workers/iterate-with-yield.ts';
import { hashPrefix } from '../../base/fs/link-or-copy.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { type HistoryEntry, getRecordPath } from './entries.ts';
import type { History } from './history.ts';
import { readRecord } from './undo-record.ts';
import { transferEntries } from './transfer-entries.ts';

/** Requires the home lock. Entries that cannot be moved stay readable where they are. Returns whether it tried any. */
export async function migrateLegacyEntries(history: History, logs: readonly LogEntry[]): Promise<boolean> {
  const legacyLogs = await filterWithYield(logs, ({ path }) =>
    history.listEntries(path).some(({ isLegacy }) => isLegacy),
  );
  const transfers = legacyLogs.map((log): [LogEntry | undefined, readonly HistoryEntry[]] => [
    log,
    history.listEntries(log.path).filter(({ isLegacy }) => isLegacy),
  ]);
  for (const entries of history.legacyOrphans)
    transfers.push([await findMovedLog(entries, logs).catch(() => undefined), entries]);

  let hasTried = false;
  for (const [log, entries] of transfers) {
    if (!log || entries.length === 0 || entries.some(({ state }) => state === 'pending')) continue;
    hasTried = true;
    await transferEntries(entries, log.file).catch(() => undefined);
  }
  return hasTried;
}

/** The one log of the same session that starts with the file that the newest of `entries` wrote. */
async function findMovedLog(
  entries: readonly HistoryEntry[],
  logs: readonly LogEntry[],
): Promise<LogEntry | undefined> {
  const newest = entries.find(({ state }) => state === 'undo');
  if (!newest) return undefined;
  const { path, fileAfter } = (await readRecord(getRecordPath(newest, 'undo'))).operation;
  const sessionDirectory = path.split('/')[2];
  const matches: LogEntry[] = [];
  for (const log of logs.filter((candidate) => candidate.path.split('/')[2] === sessionDirectory))
    if ((await hashPrefix(log.file, fileAfter.bytes)) === fileAfter.sha256) matches.push(log);
  return matches.length === 1 ? matches[0] : undefined;
}
