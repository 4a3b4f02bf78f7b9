import { create } from 'zustand';
import type { LogRef, Offer } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import type { SessionFilter } from '../../core/app/protocol/session-filter.ts';
import { navigateTo } from '../state/navigation.ts';
import type { FILTERS, SortOrder } from './rows.ts';

export type Filter = keyof typeof FILTERS | 'offered';

export interface ListView {
  readonly query: string;
  readonly filter: Filter;
  /** Null while their controls are hidden. */
  readonly selectors: SessionFilter | null;
  readonly order: SortOrder;
  readonly selected: ReadonlySet<string>;
  /** The key of the row that has the keyboard focus. Undefined means the first row. */
  readonly activeKey?: string;
}

export const UNFILTERED = { query: '', filter: 'all', selectors: null } as const;

/** Search, filter, sort order and selection of the session list. Persists across page changes. */
export const useListView = create<ListView>(() => ({
  ...UNFILTERED,
  order: { column: 'bytes', descending: true },
  selected: new Set(),
}));

/** The table scrolls to the top when its rows are sorted or filtered, so the first row becomes active. */
export const updateListView = (changes: Partial<ListView>): void =>
  useListView.setState({ ...changes, activeKey: undefined });

export const clearSelection = (): void => useListView.setState({ selected: new Set() });

export function setSelected(logs: readonly LogRef[], isSelected: boolean): void {
  const selected = new Set(useListView.getState().selected);
  for (const log of logs) selected[isSelected ? 'add' : 'delete'](getLogKey(log));
  useListView.setState({ selected });
}

export function reviewOffer(offer: Offer): void {
  updateListView({ ...UNFILTERED, filter: 'offered', selected: new Set(offer.logs.map(getLogKey)) });
  navigateTo('sessions');
}
