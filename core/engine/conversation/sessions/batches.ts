/** Distributes logs to the worker threads in batches, because one message per small log costs more than reading it. */
import { addAbortListener } from 'node:events';
import { MiB } from '../../../base/bytes/limits.ts';
import { createTaskControl, stopTask, type TaskControl } from '../../../base/workers/control.ts';
import type { TaskRunner } from '../../../base/workers/pool.ts';
import type { SessionLogs } from './session-logs.ts';
import type * as tasks from './sessions.worker.ts';

const MAX_BATCH_LOGS = 64;
const MAX_BATCH_BYTES = MiB;
/** Bounds the results that wait for an earlier batch or for the consumer. */
const MAX_PENDING_BATCHES = 12;
const MAX_BYTES_WITHOUT_WORKERS = 2 * MiB;

export interface LogBatch {
  readonly home: string;
  readonly paths: readonly string[];
  readonly control: TaskControl;
}

export interface ReadContext {
  readonly home: string;
  /** Aborting it rejects the call with `CancelledError`. */
  readonly signal?: AbortSignal;
  /** The calling thread may read a small home itself, which is faster than starting a worker. */
  readonly mayBlock?: boolean;
  /** Called after each batch. */
  readonly onProgress?: (progress: ReadProgress) => void;
}

export type ReadProgress = Record<'filesDone' | 'filesTotal' | 'bytesDone' | 'bytesTotal', number>;

const sumBytes = (sessions: readonly SessionLogs[]): number =>
  sessions.reduce((sum, [{ size }]) => sum + size, 0);

function* iterateBatches(sessions: readonly SessionLogs[]): Generator<SessionLogs[], void> {
  let batch: SessionLogs[] = [];
  let batchBytes = 0;
  for (const session of sessions) {
    batch.push(session);
    batchBytes += session[0].size;
    if (batch.length < MAX_BATCH_LOGS && batchBytes < MAX_BATCH_BYTES) continue;
    yield batch;
    [batch, batchBytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Yields each session with its result, in order. When the iteration ends, however it ends, every log is closed. */
export async function* mapSessions<Result>(
  { home, signal, mayBlock, onProgress }: ReadContext,
  sessions: readonly SessionLogs[],
  readBatch: (runTask: TaskRunner<typeof tasks>, batch: LogBatch, runInline?: boolean) => Promise<Result[]>,
): AsyncGenerator<[SessionLogs, Result], void> {
  if (sessions.length === 0) return;
  // Imported on demand: a `list` that the catalog answers needs no pool.
  const { createTaskRunner } = await import('../../../base/workers/pool.ts');
  const runTask = createTaskRunner<typeof tasks>('sessions', import.meta.url);
  const progress = {
    filesDone: 0,
    filesTotal: sessions.length,
    bytesDone: 0,
    bytesTotal: sumBytes(sessions),
  };
  const runInline = mayBlock && progress.bytesTotal <= MAX_BYTES_WITHOUT_WORKERS;
  const control = createTaskControl();
  using _abortListener = signal && addAbortListener(signal, () => stopTask(control));
  const tasksToStart = iterateBatches(sessions).map((batch) => {
    const results = readBatch(runTask, { home, paths: batch.map(([{ path }]) => path), control }, runInline);
    // The rejection is handled when the batch's turn comes.
    results.catch(() => undefined);
    return { batch, results };
  });
  const pendingTasks = Array.from({ length: MAX_PENDING_BATCHES }).flatMap(
    () => tasksToStart.next().value ?? [],
  );
  try {
    for (let task = pendingTasks.shift(); task; task = pendingTasks.shift()) {
      const results = await task.results;
      const nextTask = tasksToStart.next().value;
      if (nextTask) pendingTasks.push(nextTask);
      progress.filesDone += task.batch.length;
      progress.bytesDone += sumBytes(task.batch);
      onProgress?.({ ...progress });
      for (const [index, session] of task.batch.entries()) yield [session, results[index] as Result];
    }
  } finally {
    stopTask(control);
    await Promise.allSettled(pendingTasks.map(({ results }) => results));
  }
}
