/** Moves a log's undo records, originals and parity to another log path. */
import { rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { removeWithRetry, ensureDirectory, syncDirectory } from '../../base/fs/durable.ts';
import { areFilesEqual, linkOrCopyFile } from '../../base/fs/link-or-copy.ts';
import {
  createRecordLocation,
  getDataDirectory,
  type HistoryEntry,
  listEntryFiles,
  readEntries,
  type RecordLocation,
} from './entries.ts';

/**
 * Appends `entries`, which are newest first, to those of `logFile`. Each is complete and durable at the
 * destination before it is deleted at the source, and a call after a crash continues where that one stopped.
 */
export async function transferEntries(entries: readonly HistoryEntry[], logFile: string): Promise<void> {
  const directory = getDataDirectory(logFile);
  for (const entry of entries.toReversed()) {
    await ensureDirectory(directory);
    const sources = listEntryFiles(entry);
    const targets = listEntryFiles(entry, await chooseRecordLocation(entry, logFile));
    for (const [index, source] of sources.entries()) await linkOrCopyFile(source, targets[index] as string);
    await syncDirectory(directory);
    for (const source of sources) await removeWithRetry(source);
    await syncDirectory(dirname(entry.base));
  }
  if (entries[0]) await removeIfEmpty(dirname(entries[0].base));
}

/** The location that an interrupted transfer used for `entry`, else one newer than all entries of `logFile`. */
async function chooseRecordLocation(entry: HistoryEntry, logFile: string): Promise<RecordLocation> {
  const existing = readEntries(logFile);
  const getIdentifyingFile = (recordLocation: RecordLocation): string =>
    listEntryFiles(entry, recordLocation).at(-1) as string;
  for (const other of existing.filter(({ kind }) => kind === entry.kind)) {
    if (await areFilesEqual(getIdentifyingFile(entry), getIdentifyingFile(other))) return other;
    if (other === existing[0] && !other.state && (await isPartialCopy(entry, other))) return other;
  }
  return createRecordLocation(logFile, Math.max(entry.number, (existing[0]?.number ?? 0) + 1), entry.kind);
}

function isPartialCopy(entry: HistoryEntry, other: HistoryEntry): Promise<boolean> {
  const getFirstFile = (recordLocation: RecordLocation): string =>
    listEntryFiles(entry, recordLocation)[0] as string;
  return areFilesEqual(getFirstFile(entry), getFirstFile(other));
}

/** `rmdir` fails on a directory that has content, which is not an error here. */
export async function removeIfEmpty(directory: string): Promise<void> {
  await rmdir(directory).catch(() => undefined);
}
