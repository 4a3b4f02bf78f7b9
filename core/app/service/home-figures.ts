import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { BackupSummary, BackupTotals, RunRef, SessionRow } from '../protocol/api.ts';
import type { HomeBackups } from './home-backups.ts';

export interface RowTotals {
  savedBytes: number;
  reclaimableBytes: number;
  unmeasuredCount: number;
  /** When the first live window ends. */
  expireAt: number;
}

export interface UndoableVacuums {
  /** The runs with a vacuum that can still be undone. */
  readonly runIds: ReadonlySet<string>;
  readonly newest?: RunRef & { readonly at: string };
}

export const EMPTY_TOTALS: Readonly<RowTotals> = {
  savedBytes: 0,
  reclaimableBytes: 0,
  unmeasuredCount: 0,
  expireAt: Infinity,
};

export async function computeRowTotals(rows: Iterable<SessionRow>): Promise<RowTotals> {
  const totals = { ...EMPTY_TOTALS };
  await forEachWithYield(rows, ({ status, savedBytes, netSavedBytes, isMeasured, liveUntil = Infinity }) => {
    totals.savedBytes += netSavedBytes;
    if (status === 'would-vacuum' || status === 'skipped-restored') totals.reclaimableBytes += savedBytes;
    if (!isMeasured) totals.unmeasuredCount++;
    totals.expireAt = Math.min(totals.expireAt, liveUntil);
  });
  return totals;
}

export async function findUndoableVacuums(
  home: string,
  { summaries }: HomeBackups,
): Promise<UndoableVacuums> {
  const runIds = new Set<string>();
  let newest: UndoableVacuums['newest'];
  await forEachWithYield(summaries.values(), ({ restorable, operations }) => {
    for (const { operation, run, at } of restorable ? operations : []) {
      if (operation !== 'vacuum' || run === '') continue;
      runIds.add(run);
      if (at > (newest?.at ?? '')) newest = { home, run, at };
    }
  });
  return { runIds, newest };
}

export async function computeBackupTotals(summaries: Iterable<BackupSummary>): Promise<BackupTotals> {
  const bytes = { recordBytes: 0, originalBytes: 0, parityBytes: 0, pluginOriginalBytes: 0 };
  const byteKeys = Object.keys(bytes) as (keyof typeof bytes)[];
  const counts = { logCount: 0, orphanCount: 0, onlyCopyCount: 0 };
  await forEachWithYield(summaries, (log) => {
    counts.logCount++;
    if (!log.logExists && log.recordBytes + log.originalBytes + log.parityBytes > 0) counts.orphanCount++;
    if (log.holdsOnlyCopy) counts.onlyCopyCount++;
    for (const key of byteKeys) bytes[key] += log[key];
  });
  return { ...counts, ...bytes };
}
