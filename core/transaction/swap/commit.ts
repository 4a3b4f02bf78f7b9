import { lstatSync, type Stats } from 'node:fs';
import { lstat, open, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import {
  removeTemporaryFile,
  ensureDirectory,
  inheritOwner,
  renameWithRetry,
  syncFile,
  syncDirectory,
} from '../../base/fs/durable.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { linkOrCopyFile, tryLink } from '../../base/fs/link-or-copy.ts';
import { retryOnSharingViolation } from '../../base/fs/retry.ts';
import {
  type CacheInvalidation,
  invalidateProjectionCaches,
} from '../../dsh/projection-cache/projection-cache.ts';
import { type LogEntry, getRevision } from '../../dsh/home/logs.ts';
import { getParityPath, getOriginalPath, getRecordPath } from '../../store/history/entries.ts';
import type { History } from '../../store/history/history.ts';
import { removeIfEmpty } from '../../store/history/transfer-entries.ts';
import { encodeTrailer, type OperationRecord } from '../../store/history/undo-record.ts';
import { type Failure, toFailure, LogError } from '../../base/errors/failure.ts';
import type { Run } from '../guard/run.ts';
import {
  createLogChangedError,
  guardSessions,
  type GuardTarget,
  lockSessionOfLog,
} from '../guard/session-guard.ts';
import { removeStagedFiles, type StagedFiles } from './staging.ts';
import { getBackupLinkPath, recoverPendingOperation, finalizeSwap } from './finalize.ts';
import { getStagedPath } from '../../engine/verification/staged-paths.ts';

/** A verified file that is ready to replace `log`. */
export interface Swap extends StagedFiles {
  readonly log: LogEntry;
  readonly operation: OperationRecord;
  readonly keepOriginal: boolean;
  readonly cacheInvalidation?: CacheInvalidation;
  /** The swap changes no event and every writer of the log takes the session lock, so DSH may be running. */
  readonly isLockSufficient?: boolean;
}

export interface SwapOutcome {
  readonly swapped: boolean;
  /** Why the log was not replaced, or which step failed after it was. */
  readonly failure?: Failure;
}

interface SwapState extends Swap {
  stats?: Stats;
  hasBackupLink?: boolean;
  swapped: boolean;
  failure?: Failure;
}

/**
 * Replaces logs in the order that is safe against a crash at any step (docs/safety.md). The DSH check and
 * the cache invalidation are shared by the batch. A failure affects only its own log. Never rejects.
 */
export async function commitSwaps(run: Run, swaps: readonly Swap[]): Promise<SwapOutcome[]> {
  const states: SwapState[] = swaps.map((swap) => ({ ...swap, swapped: false }));
  await runPerLog(states, makeDurable);
  await swapWithDshStopped(
    run,
    states.filter(({ isLockSufficient }) => !isLockSufficient),
  );
  await swapUnderLock(
    run,
    states.filter(({ isLockSufficient }) => isLockSufficient),
  );
  await Promise.all(states.map((state) => rollBackSwap(run.history, state)));
  return states.map(({ swapped, failure }) => ({ swapped, failure }));
}

async function swapWithDshStopped(run: Run, states: readonly SwapState[]): Promise<void> {
  await using _guard = await runPerBatch(states, () =>
    guardSessions(run, listActive(states).map(toGuardTarget)),
  );
  if (listActive(states).some(({ cacheInvalidation }) => cacheInvalidation)) {
    await invalidateCaches(run.context.home, listActive(states));
    await runPerBatch(states, () => run.assertDshStopped());
  }
  await runPerLog(states, (state) => retryOnSharingViolation(() => renameOverLog(state)));
  await runPerLog(states, ({ log }) => syncDirectory(dirname(log.file)));
  await runPerLog(states, (state) => completeSwap(run.history, state));
}

/** DSH fails to open a session whose lock is held, so each lock covers only the final check and the rename. */
async function swapUnderLock(run: Run, states: readonly SwapState[]): Promise<void> {
  await runPerBatch(states, () => run.dsh.checkProcesses());
  // Beside DSH, no lock is held while waiting for the I/O of other logs.
  const groups = run.dsh.description === undefined ? [states] : states.map((state) => [state]);
  for (const group of groups) {
    await runPerLog(group, (state) =>
      // The lock is released between attempts.
      retryOnSharingViolation(async () => {
        await using _lock = await lockSessionOfLog(run, state.log);
        await renameOverLog(state);
        // Otherwise a power cut could undo the rename, and with it what DSH appends to the new file.
        await syncDirectory(dirname(state.log.file));
      }),
    );
  }
  await runPerLog(states, (state) => completeSwap(run.history, state));
}

const listActive = (states: readonly SwapState[]): SwapState[] => states.filter(({ failure }) => !failure);

async function runPerLog(
  states: readonly SwapState[],
  step: (state: SwapState) => Promise<void>,
): Promise<void> {
  await Promise.all(
    listActive(states).map((state) => step(state).catch((error: unknown) => markFailed([state], error))),
  );
}

async function runPerBatch<Result>(
  states: readonly SwapState[],
  step: () => Promise<Result>,
): Promise<Result | undefined> {
  if (listActive(states).length === 0) return undefined;
  return step().catch((error: unknown) => void markFailed(listActive(states), error));
}

function markFailed(states: readonly SwapState[], error: unknown): void {
  for (const state of states) state.failure = toFailure(error);
}

const toGuardTarget = (state: SwapState): GuardTarget => ({
  path: state.log.path,
  onLockError: (error) => markFailed([state], error),
});

async function makeDurable(state: SwapState): Promise<void> {
  const stats = await lstat(state.log.file);
  if (getRevision(stats) !== state.log.revision) throw createLogChangedError(state.log.file);
  state.stats = stats;
  // Wait for both, so that the rollback after one fails does not race with the other.
  for (const result of await Promise.allSettled([
    finishRecord(state),
    finishStagedFile(state.stagedPath, stats),
  ])) {
    if (result.status === 'rejected') throw result.reason;
  }
}

async function finishRecord({
  log,
  stagedPath,
  recordLocation,
  operation,
  keepOriginal,
}: SwapState): Promise<void> {
  const [directory, path] = [dirname(recordLocation.base), getRecordPath(recordLocation, 'pending')];
  await ensureDirectory(directory);
  // Only a vacuum has staged undo blocks.
  if (recordLocation.kind === 'vacuum') await renameWithRetry(getStagedPath(stagedPath, 'record'), path);
  await using record = await open(path, 'a', 0o600);
  await inheritOwner(path);
  await ignoreNotFound(storeParity(getStagedPath(stagedPath, 'parity'), getParityPath(recordLocation)));
  // Must precede the trailer: recovery assumes that a complete record's original exists.
  if (keepOriginal) await linkOrCopyFile(log.file, getOriginalPath(recordLocation));
  await record.writeFile(encodeTrailer(operation));
  await record.sync();
  await syncDirectory(directory);
}

async function storeParity(stagedPath: string, path: string): Promise<void> {
  await syncFile(stagedPath);
  await inheritOwner(stagedPath);
  await renameWithRetry(stagedPath, path);
}

/** Gives the staged file the log's owner, mode and times, and flushes it. */
async function finishStagedFile(path: string, logStats: Stats): Promise<void> {
  await using file = await open(path, 'r+');
  const { uid, gid, mode } = await file.stat();
  if (uid !== logStats.uid || gid !== logStats.gid) await file.chown(logStats.uid, logStats.gid);
  if (mode !== logStats.mode) await file.chmod(logStats.mode & 0o7777);
  await file.utimes(logStats.atimeMs / 1000, logStats.mtimeMs / 1000);
  await file.sync();
}

/** If the batch fails, retries each log alone to find the ones that cause the failure. */
async function invalidateCaches(home: string, states: readonly SwapState[]): Promise<void> {
  const affectedStates = states.filter(({ cacheInvalidation }) => cacheInvalidation);
  try {
    await invalidateProjectionCaches(
      home,
      affectedStates.map(({ cacheInvalidation }) => cacheInvalidation as CacheInvalidation),
    );
  } catch (error) {
    if (affectedStates.length === 1) return markFailed(affectedStates, error);
    for (const state of affectedStates) await invalidateCaches(home, [state]);
  }
}

/** One attempt, which may be repeated after a failure. */
async function renameOverLog(state: SwapState): Promise<void> {
  if (state.swapped) return;
  const { log, stagedPath, stats: expected } = state;
  const backupLink = getBackupLinkPath(log.file);
  // A link changes the ctime. DSH's reader cuts a log that changes twice during one read to its previous size.
  const mayLink = !state.isLockSufficient || state.operation.fileAfter.bytes <= log.size;
  if (!state.hasBackupLink) {
    await removeTemporaryFile(backupLink);
    state.hasBackupLink = mayLink && (await tryLink(log.file, backupLink));
  }
  // Without a link, an open descriptor preserves the old file. Windows cannot replace a file that is open.
  const needsDescriptor = !state.hasBackupLink && process.platform !== 'win32';
  await using oldFile = needsDescriptor ? await open(log.file) : undefined;
  // The revision cannot be compared, because the hard link changed the ctime.
  const { ino, size, mtimeMs } = lstatSync(log.file);
  if (ino !== expected?.ino || size !== expected.size || mtimeMs !== expected.mtimeMs)
    throw createLogChangedError(log.file);
  await rename(stagedPath, log.file);
  state.swapped = true;
  if (oldFile && (await oldFile.stat()).size > log.size)
    await writeFile(backupLink, oldFile.createReadStream({ autoClose: false }), { mode: 0o600, flush: true });
}

async function completeSwap(history: History, state: SwapState): Promise<void> {
  const grownFile = await finalizeSwap(history, state.log.path, state.recordLocation, state.operation);
  if (grownFile === undefined) return;
  const message = `another process appended to the log during the swap; the old file is kept as ${grownFile}`;
  throw new LogError('changed-meanwhile', message, 'error');
}

/** Does nothing for a log that was replaced. */
async function rollBackSwap(history: History, state: SwapState): Promise<void> {
  if (state.swapped) return;
  await removeStagedFiles(state);
  // A rename that reports an error may still have happened.
  state.swapped = await recoverPendingOperation(history, state.log.path, state.recordLocation).catch(
    () => false,
  );
  await removeIfEmpty(dirname(state.recordLocation.base));
}
