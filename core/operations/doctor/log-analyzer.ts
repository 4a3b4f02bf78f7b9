import type { Failure } from '../../base/errors/failure.ts';
import type { TaskControl } from '../../base/workers/control.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { runPipedTask } from '../../base/workers/piped-task.ts';
import { createFutureVersionError, NEWEST_VERSION } from '../../dsh/format/versions.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { DEFAULT_TARGET, type ReleaseId } from '../../dsh/releases/index.ts';
import type { LogAnalysis } from '../../engine/diagnosis/analyze-log.ts';
import { type ExecutionMode, processLogs } from '../runner/process-logs.ts';
import {
  type CacheEntry,
  type CacheNamespace,
  readCacheEntries,
  writeCacheEntries,
} from '../../store/catalog/catalog.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { runTask } from './tasks.ts';

const CONTAINMENT: CacheNamespace = 'contained';

export interface AnalyzedLog extends LogAnalysis {
  readonly log: LogEntry;
  readonly remembered: boolean;
}

async function runAnalysis(
  { usePipeline, runInline }: ExecutionMode,
  job: { log: LogEntry; control: TaskControl; release: ReleaseId },
): Promise<LogAnalysis> {
  const [, analysis] = await runPipedTask(
    runTask,
    { whole: 'decodeAndAnalyzeTask', producer: 'runDecodeProducer', consumer: 'runAnalyzeConsumer' },
    job,
    usePipeline && job.log.encoding !== 'plain' ? { usePipeline, runInline } : { usePipeline: false },
  );
  return analysis;
}

/** Analyzes logs in the worker pool, and caches the results in the catalog. */
export class LogAnalyzer {
  readonly #run: Run;
  readonly #release: ReleaseId;
  readonly failures = new Map<LogEntry, Failure>();

  constructor(run: Run, target = DEFAULT_TARGET) {
    this.#release = target;
    this.#run = run;
  }

  /** `canUseCached` decides whether a cached result suffices. Unreadable logs are added to `failures`. */
  async analyzeLogs(
    logs: readonly LogEntry[],
    canUseCached: (cached: AnalyzedLog) => boolean,
  ): Promise<AnalyzedLog[]> {
    const run = this.#run;
    const release = this.#release;
    const namespace: CacheNamespace = `doctor-${release}@${process.platform}`;
    const cached = await readCacheEntries<LogAnalysis | Failure>(run.context.home, namespace, logs);
    const parityFailures = new Map<LogEntry, Failure>();
    const analyzedLogs = await this.#analyzeWithParity(logs, parityFailures);
    const rebuildable = new Set(analyzedLogs.map(({ log }) => log));
    const uncachedLogs: LogEntry[] = [];
    for await (const log of iterateWithYield(logs)) {
      if (rebuildable.has(log)) continue;
      const value = cached.get(log.path);
      if (value && 'reason' in value) this.failures.set(log, value);
      else if (value && canUseCached({ ...value, log, remembered: true }))
        analyzedLogs.push({ ...value, log, remembered: true });
      else uncachedLogs.push(log);
    }

    const newEntries: CacheEntry[] = [];
    run.addLogs(uncachedLogs);
    await processLogs(run, uncachedLogs, {
      async processLog(log, executionMode) {
        if (log.newestVersion > NEWEST_VERSION) throw createFutureVersionError(log.newestVersion);
        const value = await runAnalysis(executionMode, { log, release, control: run.createTaskControl(log) });
        newEntries.push({ log, value: { ...value, readHints: undefined } });
        analyzedLogs.push({ ...value, log, remembered: false });
        return true;
      },
      onFailure: (log, failure) => {
        this.failures.set(log, failure);
        if (failure.reason === 'over-limit') newEntries.push({ log, value: failure });
      },
    });
    await writeCacheEntries(run.context.home, namespace, newEntries);
    // A salvage must not drop rows that parity may rebuild once it can be read.
    for (const { log, findings } of analyzedLogs) {
      const failure = findings.some(({ severity }) => severity === 'damage') && parityFailures.get(log);
      if (failure) this.failures.set(log, failure);
    }
    return analyzedLogs.filter(({ log }) => !this.failures.has(log));
  }

  /** The logs that parity can rebuild. Never cached, since a media fault changes no file's size or times. */
  async #analyzeWithParity(
    logs: readonly LogEntry[],
    failures: Map<LogEntry, Failure>,
  ): Promise<AnalyzedLog[]> {
    const run = this.#run;
    const release = this.#release;
    const analyzedLogs: AnalyzedLog[] = [];
    await processLogs(
      run,
      logs.filter(({ path }) => run.history.findParityEntry(path)),
      {
        async processLog(log, { runInline }) {
          const parityPath = run.history.findParityPath(log.path) as string;
          const value = await runTask(
            'analyzeWithParityTask',
            { log, parityPath, release, control: run.createTaskControl(log) },
            runInline,
          );
          if (value) analyzedLogs.push({ ...value, log, remembered: false });
          return true;
        },
        onFailure: (log, failure) => failures.set(log, failure),
      },
    );
    return analyzedLogs;
  }

  /** Whether `outer` contains the whole conversation of `log`. A run that applies changes bypasses the cache. */
  async isContained(log: LogEntry, outer: LogEntry): Promise<boolean> {
    const run = this.#run;
    const pair = { path: log.path, revision: `${log.revision} ${outer.revision}` };
    const cached = run.shouldApply
      ? undefined
      : (await readCacheEntries<boolean>(run.context.home, CONTAINMENT, [pair])).get(log.path);
    if (cached !== undefined) return cached;
    const value = await runTask('checkContainmentTask', { log, outer, control: run.createTaskControl(log) });
    await writeCacheEntries(run.context.home, CONTAINMENT, [{ log: pair, value }]);
    return value;
  }
}
