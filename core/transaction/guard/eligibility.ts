/** Checks, shared by the operations, of whether a log may be changed. */
import { lstatSync } from 'node:fs';
import { getFormat, NEWEST_VERSION } from '../../dsh/format/versions.ts';
import { getRevision, type LogEntry } from '../../dsh/home/logs.ts';
import type { RunContext } from './context.ts';
import { type Failure, createFailure } from '../../base/errors/failure.ts';

/** File systems round timestamps, FAT to 2 s, and a file server's clock may be a little ahead. */
const CLOCK_TOLERANCE_MS = 60_000;

/** Whether every DSH that writes format `version` takes the session lock, and a vacuum of it changes no seq. */
export const isProtectedByLock = (version: number): boolean =>
  version <= NEWEST_VERSION && getFormat(version).fragments === 'streams';

/** A log that is appended to or deleted while it is read can fail in any way. Such a failure is not damage. */
export function attributeFailure({ file, revision }: LogEntry, failure: Failure): Failure {
  if (failure.status === 'skipped-live') return failure;
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && getRevision(stats) === revision) return failure;
  } catch {
    return failure;
  }
  return createFailure('changed-meanwhile', `${file} was modified while this run read it`);
}

/** The only protection against a DSH whose process and locks are both invisible, as on another machine. */
export function checkLiveWindow(
  { now, settings: { liveWindowMs } }: RunContext,
  { modifiedAt, changedAt = modifiedAt }: Pick<LogEntry, 'modifiedAt'> & Partial<LogEntry>,
): Failure | undefined {
  const isInFuture = modifiedAt > now() + CLOCK_TOLERANCE_MS;
  // A future mtime does not date the last write, so use the ctime, which is never earlier than that write.
  if (liveWindowMs === 0 || now() - (isInFuture ? changedAt : modifiedAt) >= liveWindowMs) return undefined;
  if (isInFuture) {
    const time = new Date(modifiedAt).toISOString();
    return createFailure(
      'future-mtime',
      `its modification time ${time} is in the future, so it may be in use; check the clock`,
    );
  }
  const minutes = Math.ceil(liveWindowMs / 60_000);
  return createFailure('recently-written', `it was written in the last ${minutes} min, so it may be in use`);
}

export function checkNotInDatabase({
  id,
  inDatabase,
}: Pick<LogEntry, 'id' | 'inDatabase'>): Failure | undefined {
  if (!inDatabase) return undefined;
  return createFailure('in-database', `DSH keeps ${id} in its SQLite store and no longer uses this file`);
}
