import './search.css';
import { SearchX, TextSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SessionMatches } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { getProjectName } from '../service/logs.ts';
import { openReader } from '../state/navigation.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { Detail } from '../ui/Detail.tsx';
import { EmptyState, ErrorState } from '../ui/EmptyState.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { Page } from '../ui/Page.tsx';
import { SearchBox } from '../ui/SearchBox.tsx';
import { SessionLink } from '../ui/SessionLink.tsx';
import { loadResults, startSearch, useSearchStore } from './search-state.ts';

function SessionResult({ result, query }: { result: SessionMatches; query: string }): ReactNode {
  const { t, formatDay } = useFormatters();
  const { matches, matchCount, modifiedAt, error } = result;
  const [firstMatch] = matches;
  return (
    <Item
      title={
        <>
          <SessionLink session={{ ...result, hit: firstMatch && { query, cursor: firstMatch.cursor } }} />
          {error !== undefined && <Badge tone="warning">{t('search.unreadable')}</Badge>}
        </>
      }
    >
      <Facts>
        {[
          getProjectName(result),
          formatDay(modifiedAt),
          matchCount > 0 && t('search.messages', { count: matchCount }),
        ]}
      </Facts>
      <Detail>{error}</Detail>
      {matches.map(({ cursor, before, match, after }) => (
        <button
          key={cursor}
          type="button"
          className="search-hit"
          onClick={() => openReader({ ...result, hit: { query, cursor } })}
        >
          {before}
          <mark>{match}</mark>
          {after}
        </button>
      ))}
    </Item>
  );
}

function SearchResults(): ReactNode {
  const { t } = useFormatters();
  const { query, results, isSearching, continuation, error } = useSearchStore();
  if (query === '') {
    return (
      <EmptyState icon={TextSearch} title={t('search.hint')}>
        {t('search.hintBody')}
      </EmptyState>
    );
  }
  if (error !== undefined)
    return <ErrorState title={t('search.failed')} message={error} onRetry={() => startSearch(query)} />;
  if (results.length === 0) return !isSearching && <EmptyState icon={SearchX} title={t('search.noMatch')} />;
  const loadMore = continuation === undefined || isSearching ? undefined : () => void loadResults();
  return (
    <ItemList items={results} paging={{ loadMore }} getKey={getLogKey}>
      {(result) => <SessionResult result={result} query={query} />}
    </ItemList>
  );
}

function SearchStatus(): ReactNode {
  const { t, joinSentences } = useFormatters();
  const { results, isSearching, continuation, error } = useSearchStore();
  const count = results.filter(({ matchCount }) => matchCount > 0).length;
  return (
    <p className="muted facts" role="status">
      {joinSentences([
        results.length > 0 && error === undefined && t('search.found', { count }),
        isSearching ? t('search.searching') : continuation !== undefined && t('search.incomplete'),
      ])}
    </p>
  );
}

export function SearchPage(): ReactNode {
  const { t } = useFormatters();
  const [inputText, setInputText] = useState(() => useSearchStore.getState().query);
  const isBlank = inputText.trim() === '';
  return (
    <Page title={t('pages.search')} subtitle={t('search.subtitle')}>
      <div className="section">
        <form
          className="actions message-search"
          onSubmit={(event) => {
            event.preventDefault();
            if (!isBlank) startSearch(inputText);
          }}
        >
          <SearchBox
            label={t('search.label')}
            maxLength={200}
            value={inputText}
            onChange={(event) => setInputText(event.target.value)}
          />
          <Button type="submit" variant="primary" disabled={isBlank}>
            {t('search.submit')}
          </Button>
        </form>
        <SearchStatus />
      </div>
      <SearchResults />
    </Page>
  );
}
