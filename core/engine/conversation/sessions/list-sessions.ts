import { UsageError } from '../../../base/errors/failure.ts';
import { filterWithYield, mapWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { sortWithYield } from '../../../base/workers/sort-with-yield.ts';
import { assertHome } from '../../../dsh/home/directory-checks.ts';
import { findLogs, type HomeListing, type InaccessibleEntry } from '../../../dsh/home/logs.ts';
import { type Selection, selectLogs } from '../../../dsh/home/select.ts';
import { matchesFilter, type SessionFilter, type SessionInfo } from '../../../dsh/home/session-filter.ts';
import { readWorkspaceState } from '../../../dsh/home/workspace-file.ts';
import {
  type CacheEntry,
  evictDeletedLogs,
  readCacheEntries,
  writeCacheEntries,
} from '../../../store/catalog/catalog.ts';
import { mapSessions, type ReadContext } from './batches.ts';
import type { LogFacts } from './log-facts.ts';
import { createSessionInfo, groupSessionLogs, type SessionLogs } from './session-logs.ts';

const CACHE_NAMESPACE = 'list';

export interface ListRequest extends Selection {
  readonly filter?: SessionFilter;
  /** The reference time for `filter.olderThanMs`. Defaults to the current time. */
  readonly now?: number;
}

export interface SessionList {
  /** Most recently used first. */
  readonly sessions: readonly SessionInfo[];
  /** Entries that may contain further sessions. The filter does not apply to them. */
  readonly inaccessibleEntries: readonly InaccessibleEntry[];
}

/** Lists the logs of `home`, and erases the catalog rows of those that no longer exist. */
export async function readListing(home: string): Promise<HomeListing> {
  await assertHome(home);
  const listing = await findLogs(home);
  await evictDeletedLogs(home, listing.logs);
  return listing;
}

/** `workspaceError` is `WorkspaceState.error`. */
export function assertFilterIsDecidable({ isArchived }: SessionFilter, workspaceError?: string): void {
  if (isArchived && workspaceError !== undefined)
    throw new UsageError(`Archived sessions cannot be selected: ${workspaceError}`);
}

/** Reads only the logs that have changed since the last call. Writes nothing but the catalog. */
export async function listSessions(context: ReadContext, request: ListRequest = {}): Promise<SessionList> {
  const { filter = {}, now = Date.now() } = request;
  const { logs, inaccessibleEntries } = selectLogs(await readListing(context.home), request);
  const { archivedIds, error } = await readWorkspaceState(context.home);
  assertFilterIsDecidable(filter, error);
  const groups = [...(await groupSessionLogs(logs)).values()];
  const factsByPath = await readAllFacts(context, groups);
  const allSessions = await mapWithYield(groups, (group) =>
    createSessionInfo(group, factsByPath.get(group[0].path) as LogFacts, archivedIds),
  );
  const sessions = await sortWithYield(
    allSessions.filter((session) => matchesFilter(session, filter, now)),
    (a, b) => b.lastUsedAt - a.lastUsedAt || (a.path < b.path ? -1 : 1),
  );
  return { sessions, inaccessibleEntries };
}

async function readAllFacts(context: ReadContext, groups: SessionLogs[]): Promise<Map<string, LogFacts>> {
  const logs = groups.map(([log]) => log);
  const factsByPath = await readCacheEntries<LogFacts>(context.home, CACHE_NAMESPACE, logs);
  const newEntries: CacheEntry[] = [];
  const results = mapSessions(
    context,
    await filterWithYield(groups, ([{ path }]) => !factsByPath.has(path)),
    (runTask, batch, runInline) => runTask('readFacts', batch, runInline),
  );
  try {
    for await (const [[log], facts] of results) {
      factsByPath.set(log.path, facts);
      // An error may be transient.
      if (facts.error === undefined) newEntries.push({ log, value: facts });
    }
  } finally {
    await writeCacheEntries(context.home, CACHE_NAMESPACE, newEntries);
  }
  return factsByPath;
}
