import { availableParallelism } from 'node:os';
import { extname } from 'node:path';
import { Tinypool } from 'tinypool';
import { toError, UsageError } from '../errors/failure.ts';
import { CancelledError } from './control.ts';
import type { Task, TaskOutcome } from './task.ts';

/** At least two, because a large log uses a producer and a consumer; each further thread costs about 60 MB. */
export const POOL_THREADS = Math.max(2, Math.min(availableParallelism(), 3));

const IDLE_TIMEOUT_MS = 10_000;

const startedPools = new Set<Tinypool>();
/** The function that ends each idle pool, least recently used first. */
const idlePoolDestructors = new Set<() => void>();

/** While all pools together have more than `POOL_THREADS` threads, idle pools end before their timeout. */
function destroyExcessPools(): void {
  for (const destroyPool of idlePoolDestructors) {
    const threadCount = startedPools.values().reduce((sum, { threads }) => sum + threads.length, 0);
    if (threadCount > POOL_THREADS) destroyPool();
  }
}

interface TaskAddress {
  readonly filename: string;
  readonly name: string;
}

export interface Pool {
  run(input: unknown, task: TaskAddress): Promise<unknown>;
  /** Starts the first thread, which loads the module of `task`. */
  warmUp(task: TaskAddress): void;
}

/** Threads start on demand and end when idle. They never keep the process alive by themselves. */
export function createPool(maxThreads: number): Pool {
  let pool: Tinypool | undefined;
  let runningCount = 0;
  let idleTimer: NodeJS.Timeout | undefined;
  const getPool = (preloadedTask?: TaskAddress): Tinypool => {
    pool ??= new Tinypool({
      ...preloadedTask,
      // The first thread takes its task without waiting for its ready message to reach this thread.
      minThreads: 1,
      maxThreads,
      idleTimeout: 2 * IDLE_TIMEOUT_MS,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    startedPools.add(pool);
    return pool;
  };
  const destroyPool = (): void => {
    idlePoolDestructors.delete(destroyPool);
    if (pool) startedPools.delete(pool);
    void pool?.destroy();
    pool = undefined;
  };
  return {
    warmUp: (task) => void getPool(task),
    async run(input, options) {
      clearTimeout(idleTimer);
      idlePoolDestructors.delete(destroyPool);
      runningCount++;
      try {
        const result: Promise<unknown> = getPool().run(input, options);
        destroyExcessPools();
        return await result;
      } finally {
        if (--runningCount === 0) {
          idlePoolDestructors.add(destroyPool);
          idleTimer = setTimeout(destroyPool, IDLE_TIMEOUT_MS).unref();
        }
      }
    },
  };
}

export const sharedPool = createPool(POOL_THREADS);

const inlinePool: Pick<Pool, 'run'> = {
  async run(input, { filename, name }) {
    const tasks = (await import(/* @vite-ignore */ filename)) as Record<string, Task<unknown, unknown>>;
    return tasks[name]?.(input);
  },
};

type TaskInput<T> = T extends Task<infer Input, unknown> ? Input : never;
type TaskOutput<T> = T extends Task<never, infer Output> ? Output : never;

export interface TaskRunner<Module> {
  <Name extends keyof Module & string>(
    name: Name,
    input: TaskInput<Module[Name]>,
    /** Run it on the calling thread: starting a worker takes longer than a small task. */
    runInline?: boolean,
  ): Promise<TaskOutput<Module[Name]>>;
  /** Prepares a thread for the task `name`. */
  warmUp(name: keyof Module & string): void;
}

/**
 * Runs the tasks of `<name>.worker.ts`, which is next to the calling module in the source and in
 * every bundle. Tasks start in the order they were given.
 */
export function createTaskRunner<Module>(
  name: string,
  callerUrl: string,
  pool: Pool = sharedPool,
): TaskRunner<Module> {
  const filename = new URL(`./${name}.worker${extname(callerUrl)}`, callerUrl).href;
  const runTask = async (taskName: string, input: unknown, runInline?: boolean): Promise<never> => {
    const outcome = (await (runInline ? inlinePool : pool).run(input, {
      filename,
      name: taskName,
    })) as TaskOutcome<never>;
    if ('value' in outcome) return outcome.value;
    if ('cancelled' in outcome) throw new CancelledError();
    if ('usage' in outcome) throw new UsageError(outcome.usage);
    throw toError(outcome.failure, outcome.cause);
  };
  return Object.assign(runTask, { warmUp: (taskName: string) => pool.warmUp({ filename, name: taskName }) });
}
