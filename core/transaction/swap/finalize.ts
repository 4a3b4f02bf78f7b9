import { statSync } from 'node:fs';
import { stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { removeWithRetry, renameWithRetry, syncDirectory } from '../../base/fs/durable.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { retryOnSharingViolation } from '../../base/fs/retry.ts';
import { hashPrefix, linkOrCopyFile } from '../../base/fs/link-or-copy.ts';
import {
  getParityPath,
  getOriginalPath,
  getRecordPath,
  type RecordLocation,
} from '../../store/history/entries.ts';
import type { History } from '../../store/history/history.ts';
import {
  UnsupportedRecordVersionError,
  type OperationRecord,
  readRecord,
} from '../../store/history/undo-record.ts';
import { LogError } from '../../base/errors/failure.ts';

/** A hard link to the old file during the swap. Not a temporary name: it may hold the only copy of an append. */
export const getBackupLinkPath = (logFile: string): string => `${logFile}.dshv-held`;

/**
 * Completes an operation whose swap has happened and is durable. Idempotent. If another process appended to the
 * old file during the swap, keeps that file and returns its path.
 */
export async function finalizeSwap(
  history: History,
  logPath: string,
  recordLocation: RecordLocation,
  operation: OperationRecord,
): Promise<string | undefined> {
  const logFile = join(history.home, logPath);
  const backupLink = getBackupLinkPath(logFile);
  const backupStats = statSync(backupLink, { throwIfNoEntry: false });
  const hasGrown = (backupStats?.size ?? 0) > operation.fileBytesBefore;
  if (hasGrown) {
    await linkOrCopyFile(backupLink, getOriginalPath(recordLocation));
    await syncDirectory(dirname(recordLocation.base));
  }
  if (backupStats) await retryOnSharingViolation(() => unlink(backupLink));

  if (operation.undone?.length || operation.obsoleteParity?.length)
    await removeUndoneRecords(history, logPath, recordLocation, operation);
  await renameWithRetry(getRecordPath(recordLocation, 'pending'), getRecordPath(recordLocation, 'undo'));
  return hasGrown ? getOriginalPath(recordLocation) : undefined;
}

/** Deletes undone records and obsolete parity. A record with an original becomes `spent` and remains until `forget`. */
async function removeUndoneRecords(
  history: History,
  logPath: string,
  recordLocation: RecordLocation,
  { undone, obsoleteParity }: OperationRecord,
): Promise<void> {
  // Entry numbers are unique only within one directory.
  for (const entry of history
    .listEntries(logPath)
    .filter(({ base }) => dirname(base) === dirname(recordLocation.base))) {
    if (obsoleteParity?.includes(entry.number)) await removeWithRetry(getParityPath(entry), { force: true });
    if (entry.state !== 'undo' || !undone?.includes(entry.number)) continue;
    const record = getRecordPath(entry, 'undo');
    await ignoreNotFound(
      entry.hasOriginal ? renameWithRetry(record, getRecordPath(entry, 'spent')) : removeWithRetry(record),
    );
  }
  await syncDirectory(dirname(recordLocation.base));
}

/**
 * Completes or rolls back an interrupted operation, depending on the log's content. True if its swap had happened.
 * `knownLogPath` is undefined for a legacy record whose log is gone.
 */
export async function recoverPendingOperation(
  history: History,
  knownLogPath: string | undefined,
  recordLocation: RecordLocation,
): Promise<boolean> {
  const pendingPath = getRecordPath(recordLocation, 'pending');
  const operation = await readCompleteRecord(pendingPath);
  const logPath = knownLogPath ?? operation?.path ?? '';
  const logFile = join(history.home, logPath);
  if (operation && (await wasSwapped(logFile, recordLocation, operation))) {
    await ignoreNotFound(syncDirectory(dirname(logFile)));
    await finalizeSwap(history, logPath, recordLocation, operation);
    return true;
  }
  await removeWithRetry(getParityPath(recordLocation), { force: true });
  if (operation) {
    await removeWithRetry(getBackupLinkPath(logFile), { force: true });
    if ((await startsWithOriginal(logFile, recordLocation)) === false) {
      await renameWithRetry(pendingPath, getRecordPath(recordLocation, 'spent'));
      return false;
    }
  }
  await removeWithRetry(getOriginalPath(recordLocation), { force: true });
  await removeWithRetry(pendingPath, { force: true });
  return false;
}

/** Undefined for a missing or incomplete record: a swap starts only after its record is complete. */
async function readCompleteRecord(path: string): Promise<OperationRecord | undefined> {
  try {
    return (await ignoreNotFound(readRecord(path)))?.operation;
  } catch (error) {
    if (error instanceof LogError && !(error instanceof UnsupportedRecordVersionError)) return undefined;
    throw error;
  }
}

async function wasSwapped(
  logFile: string,
  recordLocation: RecordLocation,
  { fileAfter, fileBytesBefore }: OperationRecord,
): Promise<boolean> {
  const prefixHash = await ignoreNotFound(hashPrefix(logFile, fileAfter.bytes));
  // `logFile` does not exist, so `fileAfter.sha256` cannot be compared. Return true to retain the undo record.
  if (prefixHash === undefined) return true;
  if (prefixHash !== fileAfter.sha256) return false;
  // If the operation only truncated the log, the old file has the same prefix hash.
  return !(fileBytesBefore > fileAfter.bytes && (await startsWithOriginal(logFile, recordLocation)));
}

/** Whether the log still starts with the kept original; undefined if none is kept. */
async function startsWithOriginal(
  logFile: string,
  recordLocation: RecordLocation,
): Promise<boolean | undefined> {
  const original = await ignoreNotFound(stat(getOriginalPath(recordLocation)));
  if (!original) return undefined;
  return (
    (await hashPrefix(getOriginalPath(recordLocation), original.size)) ===
    (await hashPrefix(logFile, original.size))
  );
}
