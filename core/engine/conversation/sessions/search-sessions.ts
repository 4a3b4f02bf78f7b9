import { UsageError } from '../../../base/errors/failure.ts';
import { sortWithYield } from '../../../base/workers/sort-with-yield.ts';
import type { InaccessibleEntry } from '../../../dsh/home/logs.ts';
import { type Selection, selectLogs } from '../../../dsh/home/select.ts';
import type { SessionInfo } from '../../../dsh/home/session-filter.ts';
import { readWorkspaceState } from '../../../dsh/home/workspace-file.ts';
import { mapSessions, type ReadContext } from './batches.ts';
import { readListing } from './list-sessions.ts';
import type { LogMatches } from './search-log.ts';
import { createSessionInfo, getNewestMtime, groupSessionLogs } from './session-logs.ts';

const MAX_QUERY_LENGTH = 1000;

export interface SearchRequest extends Selection {
  /** Matched literally and case-insensitively. */
  readonly query: string;
  /** The maximum length of each result's `matches`. */
  readonly maxMatches: number;
  /** Called for each entry under `sessions/` that cannot be searched. */
  readonly onInaccessible?: (entry: InaccessibleEntry) => void;
}

export interface SearchResult extends LogMatches {
  readonly session: SessionInfo;
}

/**
 * Yields each session whose messages contain the query, most recently modified first. A log that cannot be read
 * is yielded too, with `session.error` and no matches. Ending the iteration stops the search.
 */
export async function* searchSessions(
  context: ReadContext,
  request: SearchRequest,
): AsyncGenerator<SearchResult, void> {
  const { query, maxMatches } = request;
  if (query.trim() === '') throw new UsageError('The search text is empty.');
  if (query.length > MAX_QUERY_LENGTH)
    throw new UsageError(`The search text has ${query.length} characters; the limit is ${MAX_QUERY_LENGTH}.`);
  const { logs, inaccessibleEntries } = selectLogs(await readListing(context.home), request);
  for (const entry of inaccessibleEntries) request.onInaccessible?.(entry);
  const { archivedIds } = await readWorkspaceState(context.home);
  const groups = await sortWithYield(
    [...(await groupSessionLogs(logs)).values()].filter(([{ size }]) => size > 0),
    (a, b) => getNewestMtime(b) - getNewestMtime(a),
  );
  const results = mapSessions(context, groups, (runTask, batch, runInline) =>
    runTask('searchLogs', { ...batch, query, maxMatches }, runInline),
  );
  for await (const [group, result] of results) {
    if (!result) continue;
    const { facts, ...matches } = result;
    yield { session: createSessionInfo(group, facts, archivedIds), ...matches };
  }
}
