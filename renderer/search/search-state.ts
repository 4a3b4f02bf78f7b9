import { create } from 'zustand';
import type { SessionMatches } from '../../core/app/protocol/api.ts';
import { api } from '../service/connection.ts';
import { getErrorMessage } from '../state/feedback.ts';

/** The search pauses after this many further results, which bounds the page's size. */
const RESULTS_PER_BATCH = 50;

interface SearchState {
  /** The submitted text. Empty before the first search. */
  readonly query: string;
  readonly results: readonly SessionMatches[];
  readonly isSearching: boolean;
  /** Set while the service has more to search. */
  readonly continuation: string | undefined;
  readonly error: string | undefined;
}

const INITIAL_STATE: SearchState = {
  query: '',
  results: [],
  isSearching: false,
  continuation: undefined,
  error: undefined,
};

/** Persists across page changes. */
export const useSearchStore = create<SearchState>(() => INITIAL_STATE);

let latestSearchId = 0;

/** Appends each page of results as it arrives. Ignores a response once a newer search has started. */
export async function loadResults(): Promise<void> {
  const searchId = ++latestSearchId;
  const resultLimit = useSearchStore.getState().results.length + RESULTS_PER_BATCH;
  useSearchStore.setState({ isSearching: true });
  while (useSearchStore.getState().isSearching) {
    const { query, continuation, results } = useSearchStore.getState();
    const page = await api.searchMessages({ query, continuation }).catch(getErrorMessage);
    if (searchId !== latestSearchId) return;
    if (typeof page === 'string')
      return useSearchStore.setState({ error: page, isSearching: false, continuation: undefined });
    useSearchStore.setState({
      results: [...results, ...page.results],
      continuation: page.continuation ?? undefined,
      isSearching: page.continuation !== null && results.length + page.results.length < resultLimit,
    });
  }
}

export function startSearch(query: string): void {
  useSearchStore.setState({ ...INITIAL_STATE, query });
  void loadResults();
}
