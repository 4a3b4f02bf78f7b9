import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { FindResult, LogRef } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { getErrorMessage, setFeedback } from '../state/feedback.ts';
import type { SearchHit } from '../state/navigation.ts';
import { IconButton } from '../ui/Button.tsx';
import { SearchBox } from '../ui/SearchBox.tsx';
import type { CurrentMatch } from './highlight.ts';

/** A search reads the whole log, so input is debounced. */
const SEARCH_DEBOUNCE_MS = 200;

interface SearchState extends FindResult {
  readonly query: string;
  /** Index of the current match among all `total` occurrences. */
  readonly matchIndex: number;
}

const NO_MATCHES: FindResult = { matches: [], firstIndex: 0, total: 0 };

const describeSearch = ({ t }: Formatters, { total, matchIndex }: SearchState): string =>
  total === 0 ? t('reader.noMatch') : t('reader.matchPosition', { position: matchIndex + 1, count: total });

const MATCH_PAGE_SIZE = 500;

/** Pages forward to the first match in the message of `hit`. If that is gone, returns the last match. */
async function locateHit(
  log: LogRef,
  { query, cursor }: SearchHit,
): Promise<FindResult & { matchIndex: number }> {
  for (let endIndex = MATCH_PAGE_SIZE; ;) {
    const result = await api.findInSession({ ...log, query, endIndex });
    const index = result.matches.findIndex((match) => match.cursor === cursor);
    if (index >= 0) return { ...result, matchIndex: result.firstIndex + index };
    if (endIndex >= result.total) return { ...result, matchIndex: result.total - 1 };
    endIndex += MATCH_PAGE_SIZE;
  }
}

interface FindBarProps {
  readonly log: LogRef;
  readonly hit?: SearchHit;
  readonly onShow: (match: CurrentMatch | undefined) => void;
}

/** Starts at `hit`, or else at the newest match. Enter moves to the previous match, Shift+Enter to the next. */
export function FindBar({ log: { home, path }, hit, onShow }: FindBarProps): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const [query, setQuery] = useState(hit?.query ?? '');
  const [lastSearch, setLastSearch] = useState<SearchState>();
  const search = lastSearch?.query === query ? lastSearch : undefined;

  const latestRequestId = useRef(0);

  function showSearch(next: SearchState): void {
    latestRequestId.current++;
    setLastSearch(next);
    const match = next.matches[next.matchIndex - next.firstIndex];
    // A new object, so that selecting the same match again scrolls back to it.
    onShow(match && { ...match, query: next.query });
  }

  /** Shows the match that the response names, else `matchIndex`, or the last one if there are fewer. */
  async function showResponse(request: Promise<FindResult>, matchIndex = Infinity): Promise<void> {
    const requestId = ++latestRequestId.current;
    const response = await request.catch(getErrorMessage);
    if (requestId !== latestRequestId.current) return;
    if (typeof response === 'string') setFeedback({ kind: 'error', message: response });
    const result = typeof response === 'string' ? NO_MATCHES : response;
    showSearch({ matchIndex: Math.min(matchIndex, result.total - 1), ...result, query });
  }

  const loadMatches = (matchIndex?: number, endIndex?: number): Promise<void> =>
    showResponse(api.findInSession({ home, path, query, endIndex }), matchIndex);

  const startSearch = useEffectEvent(() => {
    void (hit?.query === query ? showResponse(locateHit({ home, path }, hit)) : loadMatches());
  });
  useEffect(() => {
    if (query.trim() === '') return;
    const requestIds = latestRequestId;
    const timer = setTimeout(() => startSearch(), SEARCH_DEBOUNCE_MS);
    return () => {
      requestIds.current++;
      clearTimeout(timer);
    };
  }, [home, path, query]);

  function moveMatchIndex(delta: number): void {
    if (!search?.total) return;
    const { matches, firstIndex, total } = search;
    const matchIndex = (search.matchIndex + delta + total) % total;
    if (matches[matchIndex - firstIndex]) showSearch({ ...search, matchIndex });
    else void loadMatches(matchIndex, matchIndex + (delta < 0 ? 1 : matches.length));
  }

  function updateQuery(text: string): void {
    setQuery(text);
    if (text.trim() === '') onShow(undefined);
  }

  return (
    <div className="find-bar" role="search">
      <span className="muted facts" role="status">
        {query.trim() !== '' && (search ? describeSearch(formatters, search) : t('reader.searching'))}
      </span>
      {search && search.total > 0 && (
        <>
          <IconButton icon={ChevronUp} label={t('reader.earlierMatch')} onClick={() => moveMatchIndex(-1)} />
          <IconButton icon={ChevronDown} label={t('reader.laterMatch')} onClick={() => moveMatchIndex(1)} />
        </>
      )}
      <SearchBox
        label={t('reader.find')}
        value={query}
        maxLength={200}
        onChange={(event) => updateQuery(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === 'Enter') moveMatchIndex(event.shiftKey ? 1 : -1);
          if (event.key === 'Escape' && query !== '') {
            event.preventDefault();
            updateQuery('');
          }
        }}
      />
    </div>
  );
}
