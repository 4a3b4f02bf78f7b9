import { existsSync } from 'node:fs';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import type { FileResult, RunOutcome } from '../../base/errors/records.ts';
import {
  filterWithYield,
  forEachWithYield,
  groupWithYield,
  mapWithYield,
} from '../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { isShallowEqual } from '../../dsh/home/reuse-if-equal.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { isProtectedByLock } from '../../transaction/guard/eligibility.ts';
import type { NotificationEvent } from '../presentation/notifications.ts';
import type { ApproveRequest, JobResult, LogRef, Queue } from '../protocol/api.ts';
import { getLogKey } from '../protocol/log-refs.ts';
import { selectOfferedItems } from '../schedule/offers.ts';
import {
  applyAttempt,
  type AttemptResult,
  enqueueItems,
  getItemWait,
  getQueue,
  listQueuedItems,
  type QueueConditions,
} from '../schedule/queue.ts';
import { createWorkItem, type HomeWorkItem } from '../schedule/workload.ts';
import type { DiskSync } from './disk-sync.ts';
import type { DshMonitor } from './dsh-monitor.ts';
import { isNotable, type ServiceStores } from './job-results.ts';
import { type JobRunner, summarizeJob } from './job-runner.ts';
import type { Operations } from './operations.ts';
import { getLiveUntil } from './session-rows.ts';

export interface JobDependencies extends ServiceStores {
  readonly operations: Operations;
  readonly runner: JobRunner;
  readonly dsh: DshMonitor;
  readonly diskSync: DiskSync;
  createContext(home: string): RunContext;
  now(): number;
  showNotification(event: NotificationEvent): void;
  wakeScheduler(): void;
}

/** Runs approved work: at once as far as possible, and the rest when its reason to wait has ended. */
export class QueueRunner {
  readonly #dependencies: JobDependencies;
  #activeRequestCount = 0;
  #isRunning = false;
  #queueDuringJob: { readonly inputs: readonly unknown[]; readonly queue: Queue | null } | undefined;

  constructor(dependencies: JobDependencies) {
    this.#dependencies = dependencies;
  }

  /** Every progress report of a job calls this, so it then visits the items only if a wait may have changed. */
  getQueue(): Queue | null {
    const { stateFile, preferences, resultCache, runner, dsh, now } = this.#dependencies;
    const inputs = [
      stateFile.current,
      preferences.settings,
      preferences.problem,
      this.#isRunning,
      ...preferences.existingHomes.flatMap((home) => [
        home,
        dsh.getStatus(home),
        resultCache.getIndex(home).inventory?.logs,
      ]),
    ];
    const cached = runner.running ? this.#queueDuringJob : undefined;
    const haveWaitsEnded = cached?.queue?.waits.some(({ until = Infinity }) => until <= now());
    if (cached && !haveWaitsEnded && isShallowEqual(cached.inputs, inputs)) return cached.queue;
    const queue = getQueue(stateFile.current, preferences.homePaths, this.#createConditions());
    this.#queueDuringJob = runner.running ? { inputs, queue } : undefined;
    return queue;
  }

  /** Resolves to null if all of `logs` have to wait. */
  async vacuum(logs: readonly LogRef[]): Promise<JobResult | null> {
    const { resultCache, preferences, diskSync } = this.#dependencies;
    await diskSync.readHomes();
    const items = await mapWithYield(logs, ({ home, path }) => {
      const row = resultCache.getIndex(home).rows.get(path);
      return { ...createWorkItem(row?.status === 'vacuumed' ? { path } : (row ?? { path })), home };
    });
    // The queue drops these, but the user who chose them must be told why they are not vacuumed.
    const { existingHomes } = preferences;
    const hasNothingToQueue = ({ home, path }: LogRef): boolean =>
      existingHomes.includes(home) &&
      (resultCache.getIndex(home).rows.get(path)?.status ?? 'vacuumed') === 'vacuumed';
    const itemsByIsQueued = await groupWithYield(items, (item) => !hasNothingToQueue(item));
    return this.#runRequest(itemsByIsQueued.get(true) ?? [], itemsByIsQueued.get(false) ?? []);
  }

  /** Resolves to null if all of `items` have to wait. */
  clean(items: readonly HomeWorkItem[]): Promise<JobResult | null> {
    return this.#runRequest(items, []);
  }

  /** Resolves to null if all of it has to wait, and to undefined if `request.id` is stale. */
  async approve(request: ApproveRequest): Promise<JobResult | null | undefined> {
    const { stateFile, preferences, diskSync } = this.#dependencies;
    await diskSync.readHomes();
    const items = selectOfferedItems(stateFile.current, preferences.homePaths, request);
    return items && this.#runRequest(items, []);
  }

  /** Does nothing during a call of `vacuum` or `approve`, which runs the items itself to return the result. */
  async runReadyItems(): Promise<void> {
    const { stateFile, showNotification } = this.#dependencies;
    const findReadyItems = async (): Promise<HomeWorkItem[]> =>
      this.#activeRequestCount > 0 ? [] : this.#findReadyItems();
    if ((await findReadyItems()).length === 0) return;
    // Listed again under the lock: another process may have just run them.
    const result = await stateFile.runExclusive(async () => this.#runItems(await findReadyItems()));
    if (result && isNotable(result)) showNotification({ of: 'result', job: summarizeJob(result) });
  }

  async #runRequest(
    items: readonly HomeWorkItem[],
    unqueuedItems: readonly HomeWorkItem[],
  ): Promise<JobResult | null> {
    const { stateFile, wakeScheduler } = this.#dependencies;
    this.#activeRequestCount++;
    using cleanup = new DisposableStack();
    cleanup.defer(() => {
      this.#activeRequestCount--;
      wakeScheduler();
    });
    await stateFile.update((state) => enqueueItems({ ...state, started: true }, items));
    const readyItems = await this.#findReadyItems();
    const isIdle = this.#dependencies.runner.running === null;
    return this.#runItems([...readyItems, ...(isIdle ? unqueuedItems : [])]);
  }

  async #findReadyItems(): Promise<HomeWorkItem[]> {
    const { stateFile, preferences, dsh, diskSync, runner } = this.#dependencies;
    const listItems = (): readonly HomeWorkItem[] =>
      listQueuedItems(stateFile.current, preferences.homePaths);
    if (listItems().length === 0 || stateFile.current.paused || preferences.problem || runner.running)
      return [];
    await dsh.poll();
    // While DSH runs for days, the home is not listed at every poll.
    const conditions = this.#createConditions();
    if (listItems().every((item) => getItemWait(item, conditions)?.reason.startsWith('dsh-'))) return [];
    await diskSync.readHomes();
    const currentConditions = this.#createConditions();
    const items = listItems();
    const readyItems = await filterWithYield(items, (item) => getItemWait(item, currentConditions) === null);
    // The queue may have been cancelled or paused meanwhile.
    if (listItems() !== items) return this.#findReadyItems();
    return runner.running ? [] : readyItems;
  }

  async #runItems(items: readonly HomeWorkItem[]): Promise<JobResult | null> {
    const { stateFile, operations, dsh, runner, now } = this.#dependencies;
    if (items.length === 0 || runner.isClosed || runner.running) return null;
    this.#isRunning = true;
    using cleanup = new DisposableStack();
    cleanup.defer(() => (this.#isRunning = false));
    const result = await operations.runWorkItems(items, async ({ files }, outcomes) => {
      const filesByKey = new Map<string, FileResult>();
      await forEachWithYield(files, (file) => filesByKey.set(getLogKey(file), file));
      if (outcomes.values().some((outcome) => outcome !== 'done')) await dsh.poll();
      const attempts = await mapWithYield(items, (item) => ({
        ...item,
        result: this.#classifyAttempt(
          item,
          filesByKey.get(getLogKey(item)),
          outcomes.get(item) ?? 'cancelled',
        ),
      }));
      await stateFile.update((state) => applyAttempt(state, attempts, now()));
    });
    const isRefused = result.outcome === 'dsh-running' || result.outcome === 'busy';
    return isRefused && !isNotable(result) && result.missingLogs.length === 0 && this.getQueue()
      ? null
      : result;
  }

  /** `outcome` is that of the run that `item` belonged to. `file` is absent if that run did not reach `item`. */
  #classifyAttempt({ home }: HomeWorkItem, file: FileResult | undefined, outcome: RunOutcome): AttemptResult {
    const { dsh, runner } = this.#dependencies;
    const blocked = dsh.getStatus(home) === 'stopped' ? 'blocked-by-lock' : 'blocked-by-dsh';
    if (file?.status === 'skipped-live')
      return file.reason === 'dsh-running' || file.reason === 'session-locked' ? blocked : 'blocked-by-lock';
    if (file) return 'finished';
    if (outcome === 'dsh-running') return blocked;
    if (outcome === 'busy') return 'blocked-by-lock';
    // Cancel withdraws the approval; Quit and an unmounted home do not.
    const isInterrupted =
      outcome === 'cancelled' ? runner.isClosed : !existsSync(getHomePaths(home).sessions);
    return isInterrupted && outcome !== 'done' ? 'pending' : 'finished';
  }

  #createConditions(): QueueConditions {
    const { stateFile, preferences, resultCache, runner, dsh, createContext, now } = this.#dependencies;
    const contexts = new Map(preferences.existingHomes.map((home) => [home, createContext(home)]));
    const findLog = ({ home, path }: LogRef): LogEntry | undefined =>
      resultCache.getIndex(home).inventory?.logs.get(path);
    return {
      now: now(),
      isPaused: stateFile.current.paused,
      areSettingsInvalid: preferences.problem !== undefined,
      isBusy: runner.running !== null && !this.#isRunning,
      isHomeAvailable: (home) => contexts.has(home),
      getDshStatus: (home) => dsh.getStatus(home),
      canRunBesideDsh: (item) => item.task === undefined && isProtectedByLock(findLog(item)?.version ?? 0),
      getLiveUntil(item) {
        const [log, context] = [findLog(item), contexts.get(item.home)];
        return log && context && getLiveUntil(context, log);
      },
    };
  }
}
