import type { LogEntry } from '../../dsh/home/logs.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { CancelledError } from '../../base/workers/control.ts';
import { isTimeSliceOver, yieldToEventLoop } from '../../base/workers/iterate-with-yield.ts';
import { POOL_THREADS } from '../../base/workers/pool.ts';
import { type Failure, toFailure } from '../../base/errors/failure.ts';
import type { Run } from '../../transaction/guard/run.ts';

/** Exceeds the thread count, so that each thread always has a task queued. */
const CONCURRENCY = 2 * POOL_THREADS;
const MIN_BYTES_FOR_TWO_THREADS = MiB;
const MAX_BYTES_WITHOUT_WORKERS = MiB;

/** Where the work on one log should run. */
export interface ExecutionMode {
  /** As a producer and a consumer joined by a pipe, because the other logs would not keep the pool busy. */
  readonly usePipeline: boolean;
  /** Runs the task, or with `usePipeline` the producer, on the calling thread. */
  readonly runInline: boolean;
}

export interface LogProcessor {
  /** Resolves to whether the log counts against `maxLogCount`. */
  readonly processLog: (log: LogEntry, executionMode: ExecutionMode) => Promise<boolean>;
  readonly onFailure: (log: LogEntry, failure: Failure) => void;
  readonly maxLogCount?: number;
  /** The amount of work for `log`, in bytes. Defaults to its size. */
  readonly estimateBytes?: (log: LogEntry) => number;
}

/** Processes `logs` concurrently, in order, until the run stops or `maxLogCount` is reached. Returns those over that limit. */
export async function processLogs(
  run: Run,
  logs: readonly LogEntry[],
  { processLog, onFailure, maxLogCount = Infinity, estimateBytes = ({ size }) => size }: LogProcessor,
): Promise<LogEntry[]> {
  const totalBytes = logs.reduce((sum, log) => sum + estimateBytes(log), 0);
  let unfinishedBytes = totalBytes;
  const chooseExecutionMode = (log: LogEntry): ExecutionMode => {
    const size = estimateBytes(log);
    const usePipeline = size > MIN_BYTES_FOR_TWO_THREADS && size * POOL_THREADS > unfinishedBytes * 1.1;
    // With more work than this, worker threads start anyway, so running inline saves nothing.
    const isWorkloadSmall = totalBytes - (usePipeline ? size : 0) <= MAX_BYTES_WITHOUT_WORKERS;
    return { usePipeline, runInline: isWorkloadSmall && Boolean(run.context.mayBlock) };
  };
  let nextIndex = 0;
  let logCount = 0;
  const processRemainingLogs = async (): Promise<void> => {
    for (let log = logs[nextIndex]; log && logCount < maxLogCount && !run.isStopped; log = logs[nextIndex]) {
      nextIndex++;
      logCount++;
      try {
        if (!(await processLog(log, chooseExecutionMode(log)))) logCount--;
      } catch (error) {
        logCount--;
        if (!(error instanceof CancelledError)) onFailure(log, toFailure(error));
      }
      unfinishedBytes -= estimateBytes(log);
      // A log that the catalog answers awaits no I/O.
      if (isTimeSliceOver()) await yieldToEventLoop();
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, processRemainingLogs));
  return run.isStopped ? [] : logs.slice(nextIndex);
}
