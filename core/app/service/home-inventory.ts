/** What is on disk in one home, read without opening a log. The service derives its lists and figures from it. */
import { forEachWithYield, mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { findLogs, type InaccessibleEntry, type LogEntry, shareLogEntries } from '../../dsh/home/logs.ts';
import { isShallowEqual } from '../../dsh/home/reuse-if-equal.ts';
import { getWorkspaceFilePath, readWorkspaceState } from '../../dsh/home/workspace-file.ts';
import { getJournalPath } from '../../store/run-log/run-log.ts';
import { type HomeBackups, readHomeBackups } from './home-backups.ts';
import { readRevision } from './read-revision.ts';

export interface HomeInventory {
  /** Changes when anything that a list shows, other than `logs`, may have changed. */
  readonly revision: string;
  /** By path, largest first. */
  readonly logs: ReadonlyMap<string, LogEntry>;
  readonly inaccessibleEntries: readonly InaccessibleEntry[];
  readonly archivedIds: ReadonlySet<string>;
  readonly backups: HomeBackups;
}

/** Returns `previous` itself if nothing that a list shows has changed. */
export async function readHomeInventory(home: string, previous?: HomeInventory): Promise<HomeInventory> {
  const listing = await findLogs(home);
  const { logs, inaccessibleEntries } = listing;
  const { quarantine, trash } = getHomePaths(home);
  const backups = await readHomeBackups(home, listing, previous?.backups);
  const revision = [
    ...inaccessibleEntries.map(({ path }) => path),
    ...[quarantine, trash, getJournalPath(home), getWorkspaceFilePath(home)].map(readRevision),
    backups.revision,
  ].join('\n');
  const logsByPath = await indexLogs(logs, previous?.logs);
  shareLogEntries(home, logsByPath);
  if (revision === previous?.revision && logsByPath === previous.logs) return previous;

  const { archivedIds } = await readWorkspaceState(home);
  return { revision, archivedIds, logs: logsByPath, inaccessibleEntries, backups };
}

/** Returns `previous` itself if it has the same entries. */
async function indexLogs(
  logs: readonly LogEntry[],
  previous?: ReadonlyMap<string, LogEntry>,
): Promise<ReadonlyMap<string, LogEntry>> {
  if (logs.length === previous?.size) {
    const areUnchanged = await mapWithYield(logs, (log) => isShallowEqual(previous.get(log.path), log));
    if (!areUnchanged.includes(false)) return previous;
  }
  const logsByPath = new Map<string, LogEntry>();
  await forEachWithYield(logs, (log) => logsByPath.set(log.path, log));
  return logsByPath;
}
