import { readdir, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import {
  removeWithRetry,
  createTemporaryPath,
  renameWithRetry,
  syncDirectory,
  TEMPORARY_NAME_PATTERN,
} from '../../base/fs/durable.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { readEntries } from '../../store/history/entries.ts';
import { transferEntries } from '../../store/history/transfer-entries.ts';
import { listQuarantineKeys } from './list.ts';
import { type EntryPaths, getEntryPaths, readManifest } from './manifest.ts';
import { doesPathExist, removeSiblingTemporaryFiles, removeDuplicateFiles } from './file-trees.ts';

/** Completes or rolls back each interrupted move. Requires the home lock. True if there was any. */
export async function recoverQuarantine(home: string): Promise<boolean> {
  let hasRecovered = false;
  for (const key of await listQuarantineKeys(home).catch(() => [])) {
    const files = getEntryPaths(home, key);
    const isPurged =
      TEMPORARY_NAME_PATTERN.test(key) && ENTRY_KEY_PATTERN.test(key.replace(TEMPORARY_NAME_PATTERN, ''));
    if (isPurged) await rm(files.directory, { recursive: true }).catch(() => undefined);
    // An entry that cannot be recovered now is retried by the next run.
    if (await recoverEntry(home, files).catch(() => true)) hasRecovered = true;
  }
  return hasRecovered;
}

/**
 * Completes or rolls back a move from any intermediate state, leaving one complete copy of the item. Deletes
 * only files that have an identical copy. Returns whether the move was pending.
 */
export async function recoverEntry(home: string, files: EntryPaths): Promise<boolean> {
  if (doesPathExist(files.manifest) && !doesPathExist(files.pendingMarker)) return false;
  const manifest = await readManifest(files);
  if (!manifest) {
    const itemCount = (await ignoreNotFound(readdir(files.item)))?.length;
    if (!doesPathExist(files.manifest) && !itemCount && ENTRY_KEY_PATTERN.test(files.directory))
      await removeEntry(files);
    return false;
  }
  const originalPath = join(home, manifest.path);
  const item = join(files.item, posix.basename(manifest.path));
  const isMoved = manifest.renamedTo === undefined ? doesPathExist(item) : !doesPathExist(originalPath);
  const location = manifest.renamedTo === undefined ? item : join(home, manifest.renamedTo);
  if (!isMoved) {
    if (!manifest.isFolder) await moveUndoData(location, originalPath);
    await removeEntry(files);
    return true;
  }
  if (manifest.renamedTo === undefined) {
    await removeSiblingTemporaryFiles(originalPath);
    await removeDuplicateFiles(originalPath, item);
  }
  if (!manifest.isFolder) await moveUndoData(originalPath, location);
  await removeWithRetry(files.pendingMarker);
  await syncDirectory(files.directory);
  return true;
}

/** A session's directory contains its undo data. If only a log is moved, its entries must be moved separately. */
async function moveUndoData(oldLogFile: string, logFile: string): Promise<void> {
  if (!doesPathExist(oldLogFile) && doesPathExist(logFile))
    await transferEntries(readEntries(oldLogFile), logFile);
}

/** Recovery deletes only directories with such a name, never those that the user put in the quarantine. */
export const ENTRY_KEY_PATTERN = /\d{8}T\d{6}-[0-9a-f]{12}-\d+$/;

export const createEntryKey = (movedAt: number, run: string, order: number): string =>
  `${new Date(movedAt).toISOString().replace(/[-:]|\..*/g, '')}-${run}-${order}`;

/** Permanently deletes an entry with its item. Renames it first, so that a partly deleted one is never listed. */
export async function purgeQuarantineEntry(home: string, key: string): Promise<void> {
  const { directory } = getEntryPaths(home, key);
  const temporaryPath = createTemporaryPath(directory);
  await renameWithRetry(directory, temporaryPath);
  await removeWithRetry(temporaryPath, { recursive: true });
}

/** Deletes the manifest first, so that recovery after a crash removes the rest. */
async function removeEntry(files: EntryPaths): Promise<void> {
  await removeWithRetry(files.manifest, { force: true });
  await removeWithRetry(files.directory, { recursive: true, force: true });
}
