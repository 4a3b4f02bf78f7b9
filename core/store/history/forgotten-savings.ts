/**
 * `forget` deletes the record that says how much a vacuum shrank a log. It leaves that figure in the name of an
 * empty file, `<stem>.saved-<run>-<bytes>`, so that the space saved can still be derived from the disk.
 */
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { writeFileDurably } from '../../base/fs/durable.ts';
import { getDataDirectory, getRecordPath, getStem, type HistoryEntry } from './entries.ts';
import { readRecord } from './undo-record.ts';

const MARKER_NAME = /^(.+)\.saved-([0-9a-f]+)-(\d+)$/;

/** Call before deleting `pathsToDelete`. A damaged record has no figure to preserve. */
export async function recordForgottenSavings(
  entries: readonly HistoryEntry[],
  pathsToDelete: readonly string[],
): Promise<void> {
  for (const entry of entries) {
    const recordPath = getRecordPath(entry, 'undo');
    if (entry.kind !== 'vacuum' || entry.isLegacy || !pathsToDelete.includes(recordPath)) continue;
    const operation = (await readRecord(recordPath).catch(() => undefined))?.operation;
    if (!operation) continue;
    const [stem] = basename(entry.base).split('.');
    const name = `${stem}.saved-${operation.run}-${operation.fileBytesBefore - operation.fileAfter.bytes}`;
    if (MARKER_NAME.test(name)) await writeFileDurably(join(dirname(entry.base), name), '');
  }
}

/** Returns the bytes by which forgotten vacuums shrank `logFile`, by run id. After a crash, a run may still have its record. */
export async function readForgottenSavings(logFile: string): Promise<Map<string, number>> {
  const names = (await ignoreNotFound(readdir(getDataDirectory(logFile)))) ?? [];
  return new Map(
    names.flatMap((name) => {
      const [, stem, run = '', bytes] = MARKER_NAME.exec(name) ?? [];
      return stem === getStem(logFile) ? [[run, Number(bytes)] as const] : [];
    }),
  );
}
