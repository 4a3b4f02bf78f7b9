/** Finds the logs that a format migration left behind and whose conversation the current generation contains. */
import { relative, sep } from 'node:path';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { listEntryFiles } from '../../../store/history/entries.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { findRedundantLogs } from '../candidates/redundancy.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const supersededGenerations: CleanupTask = {
  name: 'superseded-generations',
  description: 'the old log of a migrated session, if the current log contains all of it',

  findCandidates(run, isSelected) {
    const oldLogs = run.listing.logs.filter((log) => log.version < log.newestVersion && isSelected(log));
    return findRedundantLogs(run, oldLogs, (log) => ({
      reason: 'the current file holds all of it',
      dependentPaths: listObsoleteHistoryPaths(run, log),
    }));
  },
};

/**
 * Excludes each original and its record: it may be the only copy of rows that a repair dropped. Oldest first, so that
 * the operations that remain after an interruption can still be undone.
 */
function listObsoleteHistoryPaths({ history }: Run, log: LogEntry): string[] {
  return history
    .listEntries(log.path)
    .toReversed()
    .flatMap((entry) =>
      listEntryFiles(entry.hasOriginal ? { ...entry, hasOriginal: false, state: undefined } : entry),
    )
    .map((file) => relative(history.home, file).replaceAll(sep, '/'));
}
