import { randomBytes } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { runWithRetryGuard } from '../../base/fs/retry.ts';
import { evictDeletedLogs } from '../../store/catalog/catalog.ts';
import { assertHome, isHomeInUse } from '../../dsh/home/directory-checks.ts';
import { findLogs } from '../../dsh/home/logs.ts';
import { DshDetector } from '../../transaction/guard/dsh-detector.ts';
import { isProtectedByLock } from '../../transaction/guard/eligibility.ts';
import { tryLockHome } from '../../transaction/guard/home-lock.ts';
import { expireTrash } from '../../transaction/trash/expiry.ts';
import { waitForDshExit } from './wait-for-dsh.ts';
import { getRunLogPath } from '../../store/settings/locations.ts';
import { hasInterruptedMove, readHomeState, recoverHome } from './recover-home.ts';
import { CancelledError } from '../../base/workers/control.ts';
import { sortWithYield } from '../../base/workers/sort-with-yield.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { toFailure, UsageError } from '../../base/errors/failure.ts';
import { ProgressTracker } from './progress.ts';
import type { FileResult, OperationName, RunRecord, RunReport } from '../../base/errors/records.ts';
import { computeTotals, isSkippedForDsh } from '../../store/run-log/results.ts';
import { getJournalPath, isJournaled, RunLog } from '../../store/run-log/run-log.ts';
import { RunStoppedError, type Run } from '../../transaction/guard/run.ts';

const PROGRESS_INTERVAL_MS = 100;

export interface RunPlan {
  readonly operation: OperationName;
  readonly shouldApply: boolean;
  /** The run changes no log and is not written to the run log. */
  readonly isMaintenance?: boolean;
  /**
   * What an applying run requires of DSH. A scheduled run always requires `stopped`, which is also the default.
   * - `session-lock`: changes that DSH's lock protects go ahead while DSH runs, and the others are skipped.
   * - `none`: the run changes only files that DSH ignores.
   */
  readonly dshRequirement?: 'stopped' | 'session-lock' | 'none';
}

/**
 * Runs `body` with the DSH check, home lock, crash recovery, progress reporting and run log. If a
 * precondition fails, returns a report without calling `body` or writing. Rejects only with `UsageError`.
 */
export async function performRun<Result extends FileResult = FileResult>(
  context: RunContext,
  { operation, shouldApply, isMaintenance, dshRequirement = 'stopped' }: RunPlan,
  body: (run: Run<Result>) => Promise<void>,
): Promise<RunReport<Result>> {
  const { home, trigger, now, signal } = context;
  await assertHome(home);

  const id = randomBytes(6).toString('hex');
  const startedAt = now();
  const files: Result[] = [];
  const progress = new ProgressTracker();
  let runLog: RunLog | undefined;
  let journal: RunLog | undefined;
  let usageError: UsageError | undefined;
  // Disposed last: the next run must not append to the run log before this one has flushed it.
  await using homeLock = new AsyncDisposableStack();
  let stopCause: RunStoppedError | undefined;
  const stopController = new AbortController();

  const emitRecord = <Body extends object>(fields: Body): RunRecord => {
    const record = { t: new Date(now()).toISOString(), run: id, ...fields } as unknown as RunRecord;
    runLog?.append(record);
    if (isJournaled(record)) journal?.append(record);
    context.onRecord?.(record);
    return record;
  };
  const stop = (cause: RunStoppedError): RunStoppedError => {
    stopCause ??= cause;
    stopController.abort(stopCause);
    progress.stopAll();
    return cause;
  };
  const reportProgress = (): void => context.onProgress?.(progress.getProgress());
  const cancelRun = (): void => void stop(new RunStoppedError('cancelled', 'Cancelled.'));
  const requirement = trigger === 'schedule' ? 'stopped' : dshRequirement;
  const dsh = new DshDetector(context, requirement !== 'stopped', stop);
  const assertDshStopped = async (): Promise<void> => {
    await dsh.checkProcesses();
    const conflict = dsh.getConflict();
    if (conflict) throw conflict;
  };
  const refuseIfDshDetected = (): void => {
    if (dsh.description !== undefined) throw new RunStoppedError('dsh-running', dsh.description);
  };

  const startRecord = emitRecord({ mark: 'run-start', operation, trigger, home, dryRun: !shouldApply });
  // `addAbortListener` reports an earlier abort only in a microtask.
  if (signal?.aborted) cancelRun();
  try {
    using _abortListener = signal && addAbortListener(signal, cancelRun);
    if (shouldApply && context.shouldWaitForDsh) await waitForDshExit(context);
    using _progressTimer = context.onProgress && setInterval(reportProgress, PROGRESS_INTERVAL_MS);
    if (shouldApply) await (requirement === 'none' ? dsh.checkSystem() : dsh.checkProcesses());
    const listing = await findLogs(home);
    // A directory without sessions may not be a DSH home, so create nothing in it.
    const isInUse = isHomeInUse(home);
    const mayWrite = shouldApply && isInUse;
    if (mayWrite && requirement !== 'none') {
      await dsh.checkLocks(listing.lockableDirectories);
      if (!listing.logs.some(({ version }) => isProtectedByLock(version))) refuseIfDshDetected();
    }
    if (mayWrite && !homeLock.use(await tryLockHome(home)))
      throw new RunStoppedError('busy', `Another DSH Vacuum operation is working on ${home}.`);
    if (mayWrite && requirement !== 'stopped' && (await hasInterruptedMove(home))) {
      await dsh.checkProcesses();
      await dsh.checkLocks(listing.lockableDirectories);
      refuseIfDshDetected();
    }
    if (mayWrite ? !isMaintenance : isInUse && !context.skipRunLog) {
      runLog = new RunLog(getRunLogPath(home, context.settings, context.env));
      journal = new RunLog(getJournalPath(home));
      for (const log of [runLog, journal]) log.append(startRecord);
    }
    // A retried rename may be seconds after the last check. A DSH that has started since then ends the retries.
    const checkDsh = dsh.description === undefined ? assertDshStopped : () => dsh.checkProcesses();
    const retryGuard = {
      signal: stopController.signal,
      beforeRetry: async () => (mayWrite && requirement !== 'none' ? checkDsh() : undefined),
    };
    const state = await runWithRetryGuard(retryGuard, () =>
      mayWrite ? recoverHome(home, listing) : readHomeState(home, listing),
    );
    await evictDeletedLogs(home, state.listing.logs);
    const run: Run<Result> = {
      id,
      context,
      shouldApply: mayWrite,
      ...state,
      async refresh() {
        Object.assign(this, await readHomeState(home));
      },
      get isStopped() {
        return stopCause !== undefined;
      },
      addLogs(logs) {
        progress.addLogs(logs);
        reportProgress();
      },
      createTaskControl: (log) => progress.createTaskControl(log),
      reportResult(result) {
        files.push(result);
        progress.finishLog(result.path);
        emitRecord({ mark: 'file', ...result });
      },
      dsh,
      assertDshStopped,
    };
    await runWithRetryGuard(retryGuard, async () => {
      await body(run);
      // A restore that was refused must leave its entries for the next attempt.
      if (mayWrite && !stopCause && operation !== 'restore') await expireTrash(context);
    });
    const skippedCount = files.filter(isSkippedForDsh).length;
    if (dsh.description !== undefined && skippedCount > 0) {
      const subject = skippedCount === 1 ? '1 log was' : `${skippedCount} logs were`;
      throw new RunStoppedError('dsh-running', `${subject} left unchanged. ${dsh.description}`);
    }
  } catch (error) {
    if (error instanceof CancelledError) cancelRun();
    else
      stop(error instanceof RunStoppedError ? error : new RunStoppedError('error', toFailure(error).message));
    if (error instanceof UsageError) usageError = error;
  }

  reportProgress();
  const { outcome = 'done', message } = stopCause ?? {};
  const totals = computeTotals(files);
  if (message !== undefined) emitRecord({ mark: 'run-error', outcome, message });
  emitRecord({ mark: 'run-end', outcome, durationMs: now() - startedAt, ...totals });
  const [runLogProblem] = await Promise.all([runLog?.close(), journal?.close()]);
  if (usageError) throw usageError;
  const sortedFiles = await sortWithYield(
    files,
    (a, b) => b.bytesBefore - a.bytesBefore || (a.path < b.path ? -1 : 1),
  );
  return {
    run: id,
    operation,
    home,
    dryRun: !shouldApply,
    outcome,
    message,
    runLogProblem,
    files: sortedFiles,
    totals,
  };
}
