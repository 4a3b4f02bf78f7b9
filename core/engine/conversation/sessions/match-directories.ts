/** Evaluates a filter, also on session directories that were moved to the trash or the quarantine. */
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { toFailure } from '../../../base/errors/failure.ts';
import { CancelledError } from '../../../base/workers/control.ts';
import { parseGenerationName } from '../../../dsh/format/versions.ts';
import { getRevision, type LogEntry } from '../../../dsh/home/logs.ts';
import { getSessionDirectory } from '../../../dsh/home/select.ts';
import { matchesFilter, type SessionFilter, type SessionInfo } from '../../../dsh/home/session-filter.ts';
import { readWorkspaceState } from '../../../dsh/home/workspace-file.ts';
import { openLogFile } from '../../../dsh/log/log-file.ts';
import { indexSpans } from '../frame-index.ts';
import type { ReadContext } from './batches.ts';
import { assertFilterIsDecidable, listSessions } from './list-sessions.ts';
import { createErrorFacts, type LogFacts, readLogFacts } from './log-facts.ts';
import { createSessionInfo, groupSessionLogs } from './session-logs.ts';

export interface StoredItem {
  readonly id: string;
  /** The original path, relative to the home. */
  readonly path: string;
  /** The current path, relative to the home. */
  readonly location: string;
}

/**
 * Returns the value for `Selection.matchingDirectories`. If several sessions have or had one directory, all of
 * them must match, so that a session is never selected by the properties of another.
 */
export async function findMatchingDirectories(
  context: ReadContext,
  filter: SessionFilter,
  storedItems: readonly StoredItem[] = [],
): Promise<Set<string>> {
  const { archivedIds, error } = await readWorkspaceState(context.home);
  assertFilterIsDecidable(filter, error);
  const sessions = [...(await listSessions(context)).sessions];
  for (const item of storedItems) {
    for (const logs of (await groupSessionLogs(findStoredLogs(context.home, item))).values())
      sessions.push(createSessionInfo(logs, await readStoredFacts(context, item, logs[0]), archivedIds));
  }
  const now = Date.now();
  const isMatch = (session: SessionInfo): boolean => matchesFilter(session, filter, now);
  const groups = Map.groupBy(sessions, ({ path }) => getSessionDirectory(path));
  return new Set(groups.entries().flatMap(([directory, group]) => (group.every(isMatch) ? [directory] : [])));
}

/** The entries have the original `path` and the current `file`. An item other than a session directory has none. */
function findStoredLogs(home: string, { id, path, location }: StoredItem): LogEntry[] {
  const directory = join(home, location);
  const isSessionPath = path.startsWith('sessions/') && path === getSessionDirectory(path);
  if (!isSessionPath || !lstatSync(directory, { throwIfNoEntry: false })?.isDirectory()) return [];
  const logs = readdirSync(directory).flatMap((name) => {
    const generation = parseGenerationName(name);
    const file = join(directory, name);
    const stats = generation && lstatSync(file);
    if (!generation || !stats?.isFile()) return [];
    const { size, mtimeMs: modifiedAt, ctimeMs: changedAt } = stats;
    const revision = getRevision(stats);
    return { id, path: `${path}/${name}`, file, ...generation, size, modifiedAt, changedAt, revision };
  });
  const newestVersion = Math.max(...logs.map(({ version }) => version));
  return logs.map((log) => ({ ...log, newestVersion, hasPluginOriginal: false }));
}

/** The facts are not cached, because the catalog keeps no title of a deleted session. */
async function readStoredFacts(
  { home, signal }: ReadContext,
  { location }: StoredItem,
  log: LogEntry,
): Promise<LogFacts> {
  if (signal?.aborted) throw new CancelledError();
  try {
    using file = openLogFile(log);
    return readLogFacts(await indexSpans({ ...log, ...file, home, path: location, inode: 0 }));
  } catch (error) {
    return createErrorFacts(toFailure(error).message);
  }
}
