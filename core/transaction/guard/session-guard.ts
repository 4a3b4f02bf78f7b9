/** The guard around every change under `sessions/`: lock the sessions, then check that DSH is not running. */
import { lstat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { type LogEntry, getRevision } from '../../dsh/home/logs.ts';
import { createSessionLockFile, tryLockSession } from '../../dsh/process/session-lock.ts';
import { LogError } from '../../base/errors/failure.ts';
import { type Run, RunStoppedError } from './run.ts';

/** The batch size for callers of `guardSessions`: each lock is an open file descriptor. */
export const MAX_GUARD_TARGETS = 64;

export interface GuardTarget {
  /** Relative to the home. The session directory is its first three segments, and need not exist. */
  readonly path: string;
  /** Receives an I/O error from locking this target, which then does not fail the other targets. */
  readonly onLockError?: (error: unknown) => void;
}

/**
 * Takes DSH's lock on the session of each target, then checks the process list. If DSH holds a lock or is
 * running, rejects as `run.assertDshStopped` does. Disposing the result releases the locks.
 */
export async function guardSessions(run: Run, targets: readonly GuardTarget[]): Promise<AsyncDisposable> {
  await using locks = new AsyncDisposableStack();
  const lockedDirectories = new Set<string>();
  for (const { path, onLockError } of targets) {
    const directory = join(run.context.home, ...path.split('/').slice(0, 3));
    try {
      if (lockedDirectories.has(directory)) continue;
      if (!(await ignoreNotFound(lstat(directory)))?.isDirectory()) continue;
      locks.use(await lockSession(run, directory));
      lockedDirectories.add(directory);
    } catch (error) {
      if (!onLockError || error instanceof RunStoppedError) throw error;
      onLockError(error);
    }
  }
  await run.assertDshStopped();
  return locks.move();
}

/** Takes the lock of `log`'s session such that it also excludes a DSH that has never opened the session. */
export async function lockSessionOfLog(run: Run, { file }: Pick<LogEntry, 'file'>): Promise<AsyncDisposable> {
  await createSessionLockFile(dirname(file));
  return lockSession(run, dirname(file));
}

async function lockSession(run: Run, directory: string): Promise<AsyncDisposable> {
  const lock = await tryLockSession(directory);
  if (!lock) throw run.dsh.recordHeldLock(directory);
  // A failed release must not turn a completed change into a failure.
  return { [Symbol.asyncDispose]: () => lock.release().catch(() => undefined) };
}

export const createLogChangedError = (file: string): LogError =>
  new LogError('changed-meanwhile', `${file} was modified after this run read it`);

/** Rejects if the revision on disk of any of `logs` differs from the one that was read. */
export async function assertLogsUnchanged(
  logs: readonly Pick<LogEntry, 'file' | 'revision'>[],
): Promise<void> {
  for (const { file, revision } of logs)
    if (getRevision(await lstat(file)) !== revision) throw createLogChangedError(file);
}
