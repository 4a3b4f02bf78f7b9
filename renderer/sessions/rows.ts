import { sumBy } from 'es-toolkit';
import type { FileStatus, SessionRow, Workload } from '../../core/app/protocol/api.ts';
import { matchesFilter, type SessionFilter } from '../../core/app/protocol/session-filter.ts';
import { isProblem } from '../results/describe.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';

/** The rows of `AppState.reclaimableBytes`. A restore excludes a log only from scheduled runs. */
export const meetsVacuumThresholds = ({ status, inDatabase }: SessionRow): boolean =>
  !inDatabase && (status === 'would-vacuum' || status === 'skipped-restored');

/** A manual selection overrides the thresholds. A log that is in use is queued. */
export const isSelectable = (row: SessionRow): boolean =>
  !row.inDatabase &&
  (meetsVacuumThresholds(row) ||
    !row.isMeasured ||
    (getDisplayStatus(row) === 'below-threshold' && row.reason !== 'no-saving'));

/** What a vacuum would free now, where the scan has measured it. Negative if originals are kept. */
export const getPotentialSaving = (row: SessionRow): number => (isSelectable(row) ? row.savedBytes : 0);

export function computeSavings(rows: readonly SessionRow[]): Workload['vacuum'] {
  return {
    savedBytes: sumBy(rows, getPotentialSaving),
    loadedEventsBefore: sumBy(rows, (row) => row.loadedEventsBefore ?? 0),
    loadedEventsAfter: sumBy(rows, (row) => row.loadedEventsAfter ?? 0),
    streamFragmentsBefore: sumBy(rows, (row) => row.streamFragmentsBefore ?? 0),
    streamFragmentsAfter: sumBy(rows, (row) => row.streamFragmentsAfter ?? 0),
  };
}

/** A scan reports a vacuumed log as `below-threshold`; the list shows it as `vacuumed`. */
export const getDisplayStatus = (row: SessionRow): FileStatus =>
  row.isVacuumed && row.status === 'below-threshold' ? 'vacuumed' : row.status;

/** The time of the last event, which the age selector compares. The mtime until the session has been read. */
export const getLastUsedAt = (row: SessionRow): number => row.session?.lastUsedAt ?? row.modifiedAt;

export const FILTERS = {
  all: () => true,
  shrinkable: meetsVacuumThresholds,
  vacuumed: (row) => row.isVacuumed,
  problems: (row) => isProblem(row.status),
} satisfies Record<string, (row: SessionRow) => boolean>;

/** A row whose session has not been read yet matches no selector. */
export function applySelectors(
  rows: readonly SessionRow[],
  selectors: SessionFilter | null,
): readonly SessionRow[] {
  if (!selectors || Object.keys(selectors).length === 0) return rows;
  const now = Date.now();
  return rows.filter(({ session }) => session && matchesFilter(session, selectors, now));
}

const SORT_VALUES = {
  title: getDisplayName,
  project: getProjectName,
  modifiedAt: getLastUsedAt,
  bytes: (row) => row.bytes,
  saving: getPotentialSaving,
  status: (row) => `${isProblem(row.status) ? 0 : 1}${getDisplayStatus(row)}`,
} satisfies Record<string, (row: SessionRow) => string | number>;

export type Column = keyof typeof SORT_VALUES;

export interface SortOrder {
  readonly column: Column;
  readonly descending: boolean;
}

/** Reverses the order of the current column. A new column sorts text ascending and numbers descending. */
export function getNextSortOrder(order: SortOrder, column: Column): SortOrder {
  const isText = column === 'title' || column === 'project' || column === 'status';
  return { column, descending: order.column === column ? !order.descending : !isText };
}

export function sortRows(rows: readonly SessionRow[], order: SortOrder, language: string): SessionRow[] {
  const collator = new Intl.Collator(language, { numeric: true });
  const compare = (a: string | number, b: string | number): number =>
    typeof a === 'number' ? a - (b as number) : collator.compare(a, b as string);
  const direction = order.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, value: SORT_VALUES[order.column](row) }))
    .sort((a, b) => direction * compare(a.value, b.value) || b.row.modifiedAt - a.row.modifiedAt)
    .map(({ row }) => row);
}
