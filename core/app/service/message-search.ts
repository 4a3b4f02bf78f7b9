import { randomUUID } from 'node:crypto';
import { searchSessions } from '../../engine/conversation/sessions/search-sessions.ts';
import type { SearchPage, SearchRequest, SessionMatches } from '../protocol/api.ts';
import { BadRequestError } from '../protocol/requests.ts';

const MAX_MATCHES_PER_SESSION = 3;
const MAX_PAGE_RESULTS = 20;
/** A page that has a result is returned after this time, so that the window can show it. */
const PAGE_TIMEOUT_MS = 150;

interface Search {
  readonly id: string;
  readonly controller: AbortController;
  readonly results: AsyncGenerator<SessionMatches, void>;
  /** A read that was pending when the previous page was returned. */
  pendingResult?: Promise<IteratorResult<SessionMatches, void>>;
}

async function* searchHomes(
  homes: readonly string[],
  query: string,
  signal: AbortSignal,
): AsyncGenerator<SessionMatches, void> {
  for (const home of homes) {
    for await (const { session, ...matches } of searchSessions(
      { home, signal },
      { query, maxMatches: MAX_MATCHES_PER_SESSION },
    )) {
      const { path, id, title, cwd, lastUsedAt, error } = session;
      yield { home, path, id, title, cwd, modifiedAt: lastUsedAt, error, ...matches };
    }
  }
}

/** The one search across sessions. It reads ahead of the window by only a few batches of logs. */
export class MessageSearch {
  #search: Search | undefined;

  async readPage({ query, continuation }: SearchRequest, homes: readonly string[]): Promise<SearchPage> {
    if (continuation === undefined) {
      void this.stop();
      const controller = new AbortController();
      this.#search = { id: randomUUID(), controller, results: searchHomes(homes, query, controller.signal) };
    }
    const search = this.#search;
    if (!search || (continuation ?? search.id) !== search.id)
      throw new BadRequestError(`Search ${continuation} has been stopped or replaced.`);

    const timeout = Promise.withResolvers<undefined>();
    using _timer = setTimeout(() => timeout.resolve(undefined), PAGE_TIMEOUT_MS);
    const results: SessionMatches[] = [];
    while (results.length < MAX_PAGE_RESULTS) {
      const pendingResult = (search.pendingResult ??= search.results.next());
      const next = await (results.length > 0
        ? Promise.race([pendingResult, timeout.promise])
        : pendingResult);
      if (!next) break;
      search.pendingResult = undefined;
      if (next.done) return { results, continuation: null };
      results.push(next.value);
    }
    return { results, continuation: search.id };
  }

  /** Resolves when the search has closed every log. Never rejects. */
  async stop(): Promise<void> {
    const search = this.#search;
    this.#search = undefined;
    search?.controller.abort();
    await search?.results.return().catch(() => undefined);
  }
}
