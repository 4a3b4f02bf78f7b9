import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { forEachWithYield, iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { sortWithYield } from '../../base/workers/sort-with-yield.ts';
import { findLogs, type HomeListing, type LogEntry } from '../../dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../dsh/home/plugin-files.ts';
import { decodeSessionDirectoryName } from '../../dsh/format/directory-names.ts';
import type { UndoableOperation } from '../../base/errors/records.ts';
import { getParityPath, type HistoryEntry, getOriginalPath, getRecordPath } from './entries.ts';
import { filterUndoable, History } from './history.ts';
import { describeOperation } from './operation-id.ts';
import { type OperationRecord, readRecord } from './undo-record.ts';

/** What is stored for one log, by us and by the dsh-session-vacuum plugin. */
export interface BackupSummary {
  readonly id: string;
  readonly path: string;
  /** False once the log is deleted. Release 0.1.0 also left records behind when a session was moved. */
  readonly logExists: boolean;
  /** There is something to undo. Whether it can be undone safely is known only by trying. */
  readonly restorable: boolean;
  /** Newest first. */
  readonly operations: readonly UndoableOperation[];
  /** The bytes that the undoable vacuums saved, minus the log's records, originals and parity. */
  readonly savedBytes: number;
  readonly recordBytes: number;
  readonly originalBytes: number;
  readonly parityBytes: number;
  readonly pluginOriginalBytes: number;
  /** An original may be the only copy of some turns. `forget` then needs `force`. */
  readonly holdsOnlyCopy: boolean;
}

export interface BackupFiles {
  readonly summary: BackupSummary;
  readonly entries: readonly HistoryEntry[];
}

const getFileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

const getTotalBytes = (summary: BackupSummary): number =>
  summary.recordBytes + summary.originalBytes + summary.pluginOriginalBytes;

export const compareBackupSizes = (a: BackupSummary, b: BackupSummary): number =>
  getTotalBytes(b) - getTotalBytes(a);

/** Largest first. Reads no log. */
export async function listBackups(home: string, knownListing?: HomeListing): Promise<BackupSummary[]> {
  const listing = knownListing ?? (await findLogs(home));
  const backups = await findBackups(listing, await History.read(home, listing));
  return backups
    .map(({ summary }) => summary)
    .filter(
      (summary) =>
        summary.restorable || !summary.logExists || summary.originalBytes + summary.parityBytes > 0,
    );
}

export async function findBackups({ logs }: HomeListing, history: History): Promise<BackupFiles[]> {
  const logsByPath = new Map<string, LogEntry>();
  await forEachWithYield(logs, (log) => logsByPath.set(log.path, log));
  const pluginPaths = logs.filter(({ hasPluginOriginal }) => hasPluginOriginal).map(({ path }) => path);
  const backups: BackupFiles[] = [];
  for await (const path of iterateWithYield(new Set([...history.entriesByLog.keys(), ...pluginPaths])))
    backups.push(await describeEntries(history.listEntries(path), path, logsByPath.get(path)));
  for (const entries of history.legacyOrphans)
    backups.push(await describeEntries(entries, undefined, undefined));
  return sortWithYield(backups, (a, b) => compareBackupSizes(a.summary, b.summary));
}

interface MeasuredEntry {
  readonly entry: HistoryEntry;
  /** Undefined if the record is missing or damaged. */
  readonly operation: OperationRecord | undefined;
  readonly recordBytes: number;
  readonly originalBytes: number;
  readonly parityBytes: number;
}

async function measureEntry(entry: HistoryEntry): Promise<MeasuredEntry> {
  const record = entry.state && getRecordPath(entry, entry.state);
  const contents = record ? await readRecord(record).catch(() => undefined) : undefined;
  return {
    entry,
    operation: contents?.operation,
    recordBytes: record ? (contents?.recordBytes ?? getFileSize(record)) : 0,
    originalBytes: entry.hasOriginal ? getFileSize(getOriginalPath(entry)) : 0,
    parityBytes: entry.hasParity ? getFileSize(getParityPath(entry)) : 0,
  };
}

/** An original has turns of its own if a restore discarded them, or if DSH appended to it during the swap. */
function holdsOnlyCopy({ entry, operation, originalBytes }: MeasuredEntry): boolean {
  if (!entry.hasOriginal) return false;
  const hasGrown = originalBytes > (operation?.fileBytesBefore ?? Infinity);
  return hasGrown || (entry.kind === 'restore' && operation?.discardedTurns !== 0);
}

async function describeEntries(
  entries: readonly HistoryEntry[],
  logPath: string | undefined,
  log: LogEntry | undefined,
): Promise<BackupFiles> {
  const measured = await Promise.all(entries.map(measureEntry));
  const sumBytes = (key: `${'record' | 'original' | 'parity'}Bytes`): number =>
    measured.reduce((sum, sizes) => sum + sizes[key], 0);
  const sizes = {
    recordBytes: sumBytes('recordBytes'),
    originalBytes: sumBytes('originalBytes'),
    parityBytes: sumBytes('parityBytes'),
  };
  const undoableEntries = new Set(filterUndoable(entries));
  const undoable = measured.filter(({ entry }) => undoableEntries.has(entry));
  const shrunkBytes = undoable.reduce(
    (sum, { entry, operation }) =>
      operation && entry.kind === 'vacuum'
        ? sum + operation.fileBytesBefore - operation.fileAfter.bytes
        : sum,
    0,
  );
  // Without a readable record, only the file name identifies the log.
  const path =
    logPath ??
    measured.find(({ operation }) => operation)?.operation?.path ??
    `dsh-vacuum/history/${basename(entries[0]?.base ?? '')}`;
  const pluginOriginalBytes = log?.hasPluginOriginal ? getFileSize(log.file + PLUGIN_ORIGINAL_SUFFIX) : 0;
  const summary = {
    id: decodeSessionDirectoryName(
      path.startsWith('sessions/') ? (path.split('/')[2] ?? path) : basename(path),
    ),
    path,
    logExists: log !== undefined,
    restorable: log !== undefined && (undoable.length > 0 || pluginOriginalBytes > 0),
    operations: undoable.map(({ entry, operation }) => describeOperation(path, entry, operation)),
    savedBytes:
      log && shrunkBytes > 0 ? shrunkBytes - sizes.recordBytes - sizes.originalBytes - sizes.parityBytes : 0,
    ...sizes,
    pluginOriginalBytes,
    holdsOnlyCopy: measured.some(holdsOnlyCopy) || (!log && sizes.originalBytes > 0),
  };
  return { summary, entries };
}
