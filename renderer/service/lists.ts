import { delay } from 'es-toolkit';
import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { AppState, PageRequest, SessionRow } from '../../core/app/protocol/api.ts';
import { getAppState, useAppState } from '../state/app-state.ts';
import { getErrorMessage } from '../state/feedback.ts';
import { api } from './connection.ts';
import { getSessionKey } from './logs.ts';

/** A job or a measurement changes the revision many times a second, and a list may be megabytes. */
const JOB_REFRESH_INTERVAL_MS = 400;
const PAGE_SIZE = 50;

export interface QueryState<Value> {
  /** Null until the first response. */
  readonly value: Value | null;
  readonly error?: string;
  retry(): void;
}

export interface ListState<Item> extends Omit<QueryState<unknown>, 'value'> {
  /** Null until the first response. */
  readonly items: readonly Item[] | null;
}

export interface PagedListState<Item> extends ListState<Item> {
  /** Undefined if `items` is the whole list. */
  readonly loadMore: (() => void) | undefined;
}

const isWorking = (state: AppState | null): boolean => Boolean(state?.job ?? state?.isMeasuring);

/**
 * Creates a hook that caches a response and, while mounted, refetches it when `revision` changes. With
 * `waitsForIdle`, a refetch is deferred until no job or measurement is running.
 */
export function createQueryHook<Value>(
  fetchValue: () => Promise<Value>,
  { waitsForIdle = false } = {},
): () => QueryState<Value> {
  const useQueryStore = create<QueryState<Value>>(() => ({ value: null, retry }));
  let fetchedRevision: number | undefined;
  let isFetching = false;

  const isDeferred = (state: AppState | null): boolean =>
    waitsForIdle && fetchedRevision !== undefined && isWorking(state);

  async function refreshValue(): Promise<void> {
    if (isFetching) return;
    isFetching = true;
    while (fetchedRevision !== getAppState()?.revision && !isDeferred(getAppState())) {
      fetchedRevision = getAppState()?.revision;
      try {
        useQueryStore.setState({ value: await fetchValue(), error: undefined });
      } catch (error) {
        useQueryStore.setState({ value: null, error: getErrorMessage(error) });
      }
      if (isWorking(getAppState())) await delay(JOB_REFRESH_INTERVAL_MS);
    }
    isFetching = false;
  }

  function retry(): void {
    fetchedRevision = undefined;
    void refreshValue();
  }

  return function useQuery() {
    const revision = useAppState((state) => (waitsForIdle && isWorking(state) ? null : state.revision));
    useEffect(() => void refreshValue(), [revision]);
    return useQueryStore();
  };
}

function createListHook<Item>(fetchItems: () => Promise<readonly Item[]>): () => ListState<Item> {
  const useQuery = createQueryHook(fetchItems);
  return function useList() {
    const { value, ...rest } = useQuery();
    return { ...rest, items: value };
  };
}

/** Fetches only as many pages as are needed to show `PAGE_SIZE` matching items, and more on `loadMore`. */
export function createPagedListHook<Item>(
  fetchPage: (page: PageRequest) => Promise<readonly Item[]>,
  matches: (item: Item) => boolean = () => true,
): () => PagedListState<Item> {
  let itemLimit = PAGE_SIZE;
  const useQuery = createQueryHook(async () => {
    const items: Item[] = [];
    // One extra item tells whether there are more.
    const limit = itemLimit + 1;
    for (let offset = 0; items.length < limit; offset += PAGE_SIZE + 1) {
      const page = await fetchPage({ offset, limit: PAGE_SIZE + 1 });
      items.push(...page.filter(matches));
      if (page.length <= PAGE_SIZE) break;
    }
    return { items: items.slice(0, limit - 1), hasMore: items.length >= limit };
  });
  return function usePagedList() {
    const { value, error, retry } = useQuery();
    function loadMore(): void {
      itemLimit += PAGE_SIZE;
      retry();
    }
    return { items: value?.items ?? null, error, retry, loadMore: value?.hasMore ? loadMore : undefined };
  };
}

/** A scan reports no title for a damaged log, whereas the session listing reads past the damage. */
export const useSessions = createListHook<SessionRow>(async () =>
  (await api.listSessions()).map((row) => ({
    ...row,
    title: row.title ?? row.session?.title,
    cwd: row.cwd ?? row.session?.cwd,
  })),
);
export const useBackups = createListHook(() => api.listBackups());
export const useFindings = createListHook(() => api.listFindings());
export const useQuarantined = createListHook(() => api.listQuarantined());
/** Each fetch traverses every home. */
export const useUsage = createQueryHook(() => api.getUsage(), { waitsForIdle: true });

type AddSessionName = <Log extends { home: string; id: string; title?: string; cwd?: string }>(
  log: Log,
) => Log & { title?: string; cwd?: string };

/** Stored records contain no titles, so other lists take `title` and `cwd` from the last scan. */
export function useSessionNames(): AddSessionName {
  const { items } = useSessions();
  return useMemo(() => {
    const rowsBySessionKey = new Map(
      items?.filter((row) => row.title ?? row.cwd).map((row) => [getSessionKey(row), row]),
    );
    return (log) => {
      const row = rowsBySessionKey.get(getSessionKey(log));
      return { ...log, title: log.title ?? row?.title, cwd: log.cwd ?? row?.cwd };
    };
  }, [items]);
}
