import { stat } from 'node:fs/promises';
import type { Digest } from '../../base/bytes/digest.ts';
import { removeTemporaryFile, createTemporaryPath } from '../../base/fs/durable.ts';
import type { CacheInvalidation } from '../../dsh/projection-cache/projection-cache.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { LogMetadata } from '../../dsh/validation/log-validator.ts';
import { getParityPath, getRecordPath, type RecordLocation } from '../../store/history/entries.ts';
import type { OperationRecord, OperationKind } from '../../store/history/undo-record.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { Run } from '../guard/run.ts';
import { getStagedPath } from '../../engine/verification/staged-paths.ts';

export interface StagedFiles {
  /** The replacement, beside the log. Its undo blocks and parity are at `getStagedPath(stagedPath, …)`. */
  readonly stagedPath: string;
  readonly recordLocation: RecordLocation;
}

/** Owns the temporary files of one replacement. Disposing it deletes them, unless `transfer` was called. */
export interface Staging extends StagedFiles, AsyncDisposable {
  /** Passes ownership of the files to `commitSwaps` or a `SwapQueue`. */
  transfer(): StagedFiles;
}

/** Chooses the paths for replacing `log`; creates no file. Throws if the log's history forbids a new entry. */
export function beginStaging(run: Run, log: LogEntry, kind: OperationKind): Staging {
  run.history.assertReadable(log.path);
  const entries = run.history.listEntries(log.path);
  const pendingEntry = entries.find(({ state }) => state === 'pending');
  if (pendingEntry) {
    throw new LogError(
      'io-error',
      `an interrupted operation could not be recovered: ${getRecordPath(pendingEntry, 'pending')}`,
    );
  }
  const legacyEntry = entries.find(({ isLegacy }) => isLegacy);
  if (legacyEntry)
    throw new LogError('io-error', `${legacyEntry.base}.* could not be moved into the session's directory`);

  const files = {
    stagedPath: createTemporaryPath(log.file),
    recordLocation: run.history.getNextLocation(log.path, kind),
  };
  let isTransferred = false;
  return {
    ...files,
    transfer() {
      isTransferred = true;
      return files;
    },
    async [Symbol.asyncDispose]() {
      if (!isTransferred) await removeStagedFiles(files);
    },
  };
}

export async function removeStagedFiles({ stagedPath }: StagedFiles): Promise<void> {
  const paths = [stagedPath, getStagedPath(stagedPath, 'record'), getStagedPath(stagedPath, 'parity')];
  await Promise.all(paths.map(removeTemporaryFile));
}

/** The size of the parity files that `operation` makes obsolete. */
export async function measureParity(
  run: Run,
  log: LogEntry,
  { obsoleteParity }: OperationRecord,
): Promise<number> {
  const entries = run.history
    .listEntries(log.path)
    .filter(({ hasParity, number }) => hasParity && obsoleteParity?.includes(number));
  const files = await Promise.all(entries.map((entry) => stat(getParityPath(entry))));
  return files.reduce((sum, { size }) => sum + size, 0);
}

export function createOperationRecord(run: Run, log: LogEntry, fileAfter: Digest): OperationRecord {
  const timestamp = new Date(run.context.now()).toISOString();
  return { run: run.id, at: timestamp, path: log.path, fileBytesBefore: log.size, fileAfter };
}

/** `sharedSeqCount` is the number of seqs that exist in both the old log and the new one. */
export function createCacheInvalidation(
  { header, title, turns, lastPromptAt }: LogMetadata,
  sharedSeqCount: number,
): CacheInvalidation {
  const { id, createdAt, version: formatVersion } = header;
  return {
    id,
    createdAt,
    formatVersion,
    lastSeq: sharedSeqCount - 1,
    title,
    blank: turns === 0,
    lastPromptAt,
  };
}
