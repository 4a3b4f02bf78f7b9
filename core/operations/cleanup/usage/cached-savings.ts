/** What earlier dry runs found out about the logs, from the catalog. Reads no log. */
import { iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import type { Failure } from '../../../base/errors/failure.ts';
import { type LogRevision, readCacheEntries } from '../../../store/catalog/catalog.ts';
import type { Measurement } from '../../vacuum/measurement.ts';
import { getVerdictKey, VERDICTS } from '../candidates/verdict-cache.ts';
import type { UsageCategory } from './types.ts';

export interface LogCopy extends LogRevision {
  readonly category: UsageCategory;
  readonly size: number;
  readonly currentLogPath: string | undefined;
}

/** Returns the freeable bytes by path, for the logs whose present revision has been measured. */
export async function readCachedSavings(
  home: string,
  logs: readonly LogCopy[],
): Promise<Map<string, number>> {
  const savingsByPath = new Map<string, number>();
  const currentLogs = logs.filter(({ category }) => category === 'current-logs');
  const measurements = await readCacheEntries<Measurement | Failure>(home, 'scan@join', currentLogs);
  for await (const log of iterateWithYield(currentLogs)) {
    const value = measurements.get(log.path);
    if (!value) continue;
    const isSkipped = 'reason' in value || (value.removed === 0 && !value.mergesFrames);
    savingsByPath.set(log.path, isSkipped ? 0 : Math.max(0, log.size - value.bytesAfter - value.recordBytes));
  }

  const oldLogs = logs.filter(({ category }) => category !== 'current-logs');
  if (oldLogs.length === 0) return savingsByPath;
  const currentLogsByPath = new Map(currentLogs.map((log) => [log.path, log]));
  const keys = oldLogs.map((log) =>
    getVerdictKey(log, currentLogsByPath.get(log.currentLogPath ?? '') ?? log),
  );
  const verdicts = await readCacheEntries<boolean>(home, VERDICTS, keys);
  for (const { path, size } of oldLogs)
    if (verdicts.has(path)) savingsByPath.set(path, verdicts.get(path) ? size : 0);
  return savingsByPath;
}
