import { sumBy } from 'es-toolkit';
import type { CategoryUsage, HomeUsage, SessionRow, UsageCategory } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { USAGE_CATEGORIES } from '../../core/app/protocol/usage.ts';
import { computeSavings, meetsVacuumThresholds } from '../sessions/rows.ts';

/** One category, summed over the homes. The three freeable sizes are disjoint. */
export interface CategoryTotals extends Omit<CategoryUsage, 'freeableBytes' | 'command'> {
  readonly freeableNowBytes: number;
  readonly inTrashBytes: number;
}

/** Omits superseded generations and orphan sessions, whose bytes belong to other categories. */
export function listCurrentLogs(usages: readonly HomeUsage[], rows: readonly SessionRow[]): SessionRow[] {
  const orphanKeys = new Set(
    usages.flatMap(({ home, orphanDirectories }) =>
      orphanDirectories.map((path) => getLogKey({ home, path })),
    ),
  );
  return rows.filter(
    ({ home, path, superseded }) =>
      !superseded && !orphanKeys.has(getLogKey({ home, path: path.slice(0, path.lastIndexOf('/')) })),
  );
}

function sumCategory(usages: readonly HomeUsage[], category: UsageCategory): CategoryTotals {
  const entries = usages.flatMap(({ categories }) =>
    categories.filter((entry) => entry.category === category),
  );
  const viaTrashBytes = sumBy(entries, (entry) => entry.viaTrashBytes);
  const directBytes = sumBy(entries, (entry) => entry.freeableBytes) - viaTrashBytes;
  const isOwnData = category === 'own-data';
  return {
    category,
    bytes: sumBy(entries, (entry) => entry.bytes),
    fileCount: sumBy(entries, (entry) => entry.fileCount),
    freeableNowBytes: isOwnData ? 0 : directBytes,
    viaTrashBytes,
    inTrashBytes: isOwnData ? directBytes : 0,
    unmeasuredBytes: sumBy(entries, (entry) => entry.unmeasuredBytes),
    largestParts: usages
      .flatMap(({ home, categories }) =>
        categories
          .filter((entry) => entry.category === category)
          .flatMap((entry) => entry.largestParts)
          .map(({ path, bytes }) => ({ path: usages.length > 1 ? `${home}/${path}` : path, bytes })),
      )
      .sort((a, b) => b.bytes - a.bytes),
  };
}

/** After a scan, the saving of `current-logs` comes from its `rows`, which reflect the user's thresholds. */
export function sumCategories(usages: readonly HomeUsage[], rows: readonly SessionRow[]): CategoryTotals[] {
  return USAGE_CATEGORIES.map((category) => {
    const totals = sumCategory(usages, category);
    if (category !== 'current-logs' || rows.length === 0) return totals;
    return {
      ...totals,
      freeableNowBytes: Math.max(0, computeSavings(rows.filter(meetsVacuumThresholds)).savedBytes),
      unmeasuredBytes: sumBy(rows, (row) => (row.isMeasured ? 0 : row.bytes)),
    };
  });
}
