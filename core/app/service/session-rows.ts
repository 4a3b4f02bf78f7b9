/** Derives a row of the session list from a log on disk and its latest measurement. */
import type { FileResult } from '../../base/errors/records.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Settings } from '../../store/settings/schema.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { checkLiveWindow } from '../../transaction/guard/eligibility.ts';
import type { BackupSummary, SessionRow } from '../protocol/api.ts';
import type { SessionInfo } from '../protocol/session-filter.ts';
import type { HomeInventory } from './home-inventory.ts';

export interface LogMeasurement {
  result: FileResult;
  readonly measurementKey: string;
  /** The revision of the log that `result` describes. Set by the first listing that matches `result`. */
  revision?: string;
}

const measurementKeys = new WeakMap<Settings, string>();

/** Equal for settings under which a scan has the same results. Memoized, because every log's measurement has one. */
export const getMeasurementKey = (settings: Settings): string =>
  measurementKeys.getOrInsertComputed(settings, ({ minChunkRows, minRatio, minSavingBytes, keepOriginal }) =>
    [minChunkRows, minRatio, minSavingBytes, keepOriginal].join(' '),
  );

/** Returns when the live window of `log` ends, or undefined if `log` is outside it. */
export function getLiveUntil(context: RunContext, log: LogEntry): number | undefined {
  const reason = checkLiveWindow(context, log)?.reason;
  if (!reason) return undefined;
  return (
    Math.ceil(reason === 'future-mtime' ? log.changedAt : log.modifiedAt) + context.settings.liveWindowMs
  );
}

function describesLog(measurement: LogMeasurement, log: LogEntry): boolean {
  const { status, bytesBefore, bytesAfter, modifiedAt, inDatabase = false } = measurement.result;
  const size = status === 'vacuumed' ? bytesAfter : bytesBefore;
  if (size === log.size && modifiedAt === Math.round(log.modifiedAt)) measurement.revision ??= log.revision;
  return measurement.revision === log.revision && inDatabase === (log.inDatabase ?? false);
}

/** Stops at a repair: undoing that would bring the damage back, and is requested separately. */
function findUndoId({ restorable, operations }: BackupSummary): string | undefined {
  if (!restorable) return undefined;
  const repairIndex = operations.findIndex(({ operation }) => operation === 'repair');
  const sinceRepair = repairIndex < 0 ? operations : operations.slice(0, repairIndex);
  return sinceRepair.findLast(({ operation }) => operation === 'vacuum')?.id;
}

function getCurrentResult(context: RunContext, log: LogEntry, measurement?: LogMeasurement): FileResult {
  const { title, cwd, status } = measurement?.result ?? {};
  const isCurrent =
    measurement &&
    describesLog(measurement, log) &&
    measurement.measurementKey === getMeasurementKey(context.settings);
  if (isCurrent && status === 'unsupported') return measurement.result;
  const liveFailure = checkLiveWindow(context, log);
  if (liveFailure) return createFileResult(log, { ...liveFailure, title, cwd });
  if (isCurrent && status !== 'skipped-live') return measurement.result;
  return createFileResult(log, { status: 'deferred', title, cwd });
}

export function createSessionRow(
  context: RunContext,
  { backups }: HomeInventory,
  log: LogEntry,
  measurement: LogMeasurement | undefined,
  session: SessionInfo | undefined,
): SessionRow {
  const result = getCurrentResult(context, log, measurement);
  const backup = backups.summaries.get(log.path);
  const netSavedBytes = backups.savedBytesByPath.get(log.path);
  const isVacuumed = netSavedBytes !== undefined;
  return {
    ...result,
    // A scan finds nothing to save in a vacuumed log.
    ...(isVacuumed &&
      result.reason === 'no-saving' && { status: 'vacuumed', reason: undefined, message: undefined }),
    home: context.home,
    bytes: log.size,
    superseded: log.newestVersion > log.version || undefined,
    isMeasured: result.status !== 'deferred' && result.status !== 'skipped-live',
    liveUntil: result.status === 'skipped-live' ? getLiveUntil(context, log) : undefined,
    isVacuumed,
    undoId: backup && findUndoId(backup),
    netSavedBytes: netSavedBytes ?? 0,
    session,
  };
}

/** Updates the fields of `scanned` that change without a new scan: a session in use is not read again. */
export function updateSessionInfo(
  context: RunContext,
  { archivedIds }: HomeInventory,
  scanned: SessionInfo,
  logs: readonly LogEntry[],
): SessionInfo {
  const bytes = logs.reduce((sum, { size }) => sum + size, 0);
  const liveLog = logs.find((log) => checkLiveWindow(context, log)?.reason === 'recently-written');
  return {
    ...scanned,
    bytes,
    isArchived: archivedIds.has(scanned.id),
    ...(liveLog && bytes > scanned.bytes && { isBlank: false, lastUsedAt: Math.round(liveLog.modifiedAt) }),
  };
}
