import { useMemo } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useLanguage } from '../i18n/use-formatters.ts';
import { useAppState } from '../state/app-state.ts';
import { type Filter, useListView } from './list-view.ts';
import { applySelectors, FILTERS, sortRows } from './rows.ts';
import { searchRows } from './search-rows.ts';

interface VisibleRows {
  readonly rows: readonly SessionRow[];
  readonly filter: Filter;
  readonly filters: readonly Filter[];
}

export function useVisibleRows(allRows: readonly SessionRow[]): VisibleRows {
  const { query, filter: requestedFilter, selectors, order } = useListView();
  const language = useLanguage();
  const offer = useAppState((state) => state.offer);
  const filter = requestedFilter === 'offered' && !offer ? 'all' : requestedFilter;

  const sorted = useMemo(() => sortRows(allRows, order, language), [allRows, order, language]);
  const rows = useMemo(() => {
    const offered = new Set(filter === 'offered' ? offer?.logs.map(getLogKey) : []);
    const matchesFilter =
      filter === 'offered' ? (row: SessionRow) => offered.has(getLogKey(row)) : FILTERS[filter];
    return searchRows(applySelectors(sorted.filter(matchesFilter), selectors), query);
  }, [sorted, filter, selectors, offer, query]);

  const filters = Object.keys(FILTERS) as Filter[];
  return { rows, filter, filters: offer ? [...filters, 'offered'] : filters };
}
