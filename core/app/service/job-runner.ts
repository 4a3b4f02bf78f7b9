import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noop } from 'es-toolkit';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { iterateWithYield, mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { FileResult, RunOutcome, RunReport, RunTotals, Trigger } from '../../base/errors/records.ts';
import type { JobKind, JobResult, JobSummary, LogRef, RunningJob } from '../protocol/app-state.ts';
import { getLogKey } from '../protocol/log-refs.ts';
import type { AppLog } from './app-log.ts';
import { countResults } from './job-counts.ts';

/** One operation of the engine, over one or more homes. */
export interface Job<Result extends FileResult = FileResult> {
  readonly kind: JobKind;
  readonly trigger: Trigger;
  readonly dryRun: boolean;
  /** A home that is listed twice gets two runs. */
  readonly homes: readonly string[];
  /** The logs that the user named. The result lists those that no longer exist. */
  readonly requestedLogs?: readonly LogRef[];
  /** `index` is the index of `context.home` in `homes`. */
  runOnHome(context: RunContext, index: number): Promise<RunReport<Result>>;
}

export interface JobRunnerPorts {
  readonly appLog: AppLog;
  createContext(home: string, trigger: Trigger): RunContext;
  now(): number;
  /** Closes the reader's files in `home`, and keeps them closed until the result is disposed. */
  releaseLogs(home: string): Promise<Disposable | undefined>;
  onChange(): void;
  onStartOrEnd(): void;
  onRunLogProblem(message: string): void;
}

export type Interruption = 'cancelled' | 'dsh-running';

const NO_PROGRESS = { filesDone: 0, filesTotal: 0, bytesDone: 0, bytesTotal: 0 };
const NO_TOTALS: Required<RunTotals> = {
  files: 0,
  changed: 0,
  failed: 0,
  bytesBefore: 0,
  bytesAfter: 0,
  savedBytes: 0,
  eventsBefore: 0,
  eventsAfter: 0,
  loadedEventsBefore: 0,
  loadedEventsAfter: 0,
  streamFragmentsBefore: 0,
  streamFragmentsAfter: 0,
  skipped: 0,
  skippedBytes: 0,
  trashedBytes: 0,
};
const MESSAGES = {
  busy: 'Another operation is in progress.',
  cancelled: 'Cancelled.',
  'dsh-running': 'DSH has started.',
};

export const summarizeJob = ({ files, missingLogs, ...summary }: JobResult): JobSummary => summary;

async function findAbsentLogs(logs: readonly LogRef[]): Promise<LogRef[]> {
  const absentLogs: LogRef[] = [];
  for await (const { home, path } of iterateWithYield(logs))
    if (!existsSync(join(home, path))) absentLogs.push({ home, path });
  return absentLogs;
}

/** Runs one job at a time, over its homes in sequence. A failure in one home does not stop the next. */
export class JobRunner {
  running: RunningJob | null = null;
  readonly #ports: JobRunnerPorts;
  #controller = new AbortController();
  #finished: Promise<unknown> = Promise.resolve();
  #maintenance: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(ports: JobRunnerPorts) {
    this.#ports = ports;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Why the latest job was interrupted, even if the interruption came too late to stop it. */
  get interruption(): Interruption | undefined {
    return this.#controller.signal.reason as Interruption | undefined;
  }

  /** `running` stays set until `recordResult` resolves, so listeners never see a finished job with stale state. */
  run<Result extends FileResult>(
    job: Job<Result>,
    recordResult: (result: JobResult<Result>) => Promise<void>,
  ): Promise<JobResult<Result>> {
    if (this.running || this.#isClosed) {
      return this.#createResult(job, [], { outcome: 'busy', message: MESSAGES.busy });
    }
    const { kind, trigger, homes } = job;
    this.#controller = new AbortController();
    this.running = { kind, trigger, home: homes[0] ?? '', progress: NO_PROGRESS, cancelling: false };
    this.#ports.onStartOrEnd();
    const finished = this.#runJob(job)
      .then(async (result) => {
        this.#ports.appLog.writeJob(result);
        await recordResult(result);
        return result;
      })
      .finally(() => {
        this.running = null;
        this.#ports.onStartOrEnd();
      });
    // Resolves to nothing, because a result may list every log.
    this.#finished = finished.then(noop, noop);
    return finished;
  }

  /** Runs a short `task` that takes a home's lock, unless a job is running. A job that starts meanwhile waits for it. */
  async runIfIdle(task: () => Promise<void>): Promise<void> {
    if (!this.running && !this.#isClosed) await (this.#maintenance = task());
  }

  interrupt(reason: Interruption): void {
    this.#controller.abort(reason);
    this.#updateRunningJob({ cancelling: true });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.interrupt('cancelled');
    await this.#finished;
  }

  async #runJob<Result extends FileResult>(job: Job<Result>): Promise<JobResult<Result>> {
    const { signal } = this.#controller;
    await this.#maintenance;
    const absentLogs = await findAbsentLogs(job.requestedLogs ?? []);
    const reports: RunReport<Result>[] = [];
    let firstFailure: { outcome: RunOutcome; message?: string } | undefined;
    for (const [index, home] of job.homes.entries()) {
      const report = signal.aborted
        ? { outcome: 'cancelled' as const }
        : await this.#runOnHome(home, index, job);
      if ('files' in report) reports.push(report);
      if ('files' in report && report.runLogProblem) this.#ports.onRunLogProblem(report.runLogProblem);
      if (report.outcome === 'cancelled') {
        const outcome = signal.reason as Interruption;
        return this.#createResult(job, reports, { outcome, message: MESSAGES[outcome] });
      }
      if (report.outcome !== 'done') firstFailure ??= report;
    }
    return this.#createResult(job, reports, firstFailure ?? { outcome: 'done' }, absentLogs);
  }

  async #runOnHome<Result extends FileResult>(
    home: string,
    index: number,
    job: Job<Result>,
  ): Promise<RunReport<Result> | { outcome: 'error'; message: string }> {
    this.#updateRunningJob({ home, progress: NO_PROGRESS });
    try {
      using _release = job.dryRun ? undefined : await this.#ports.releaseLogs(home);
      return await job.runOnHome(
        {
          ...this.#ports.createContext(home, job.trigger),
          // Opening the window starts a scan, and logging each one would flood the run log.
          skipRunLog: job.trigger === 'user' && job.kind !== 'doctor',
          signal: this.#controller.signal,
          onProgress: (progress) => this.#updateRunningJob({ progress }),
        },
        index,
      );
    } catch (error) {
      this.#ports.appLog.writeError('job', error);
      return { outcome: 'error', message: getErrorMessage(error) };
    }
  }

  #updateRunningJob(changes: Partial<RunningJob>): void {
    this.running &&= { ...this.running, ...changes };
    this.#ports.onChange();
  }

  async #createResult<Result extends FileResult>(
    { kind, trigger, dryRun }: Job<Result>,
    reports: readonly RunReport<Result>[],
    { outcome, message }: { outcome: RunOutcome; message?: string },
    absentLogs: readonly LogRef[] = [],
  ): Promise<JobResult<Result>> {
    const totals = { ...NO_TOTALS };
    for (const key of Object.keys(totals) as (keyof RunTotals)[]) {
      totals[key] = reports.reduce((sum, report) => sum + (report.totals[key] ?? 0), 0);
    }
    const reportsWithChanges = reports.filter((report) => !dryRun && report.totals.changed > 0);
    const filesByReport = reports.map(({ files, home }) =>
      mapWithYield(files, (file) => ({ ...file, home })),
    );
    const files = (await Promise.all(filesByReport)).flat();
    const reportedKeys = new Set(absentLogs.length > 0 ? files.map(getLogKey) : []);
    const missingLogs = absentLogs.filter((log) => !reportedKeys.has(getLogKey(log)));
    return {
      kind,
      trigger,
      dryRun,
      finishedAt: this.#ports.now(),
      outcome,
      message,
      totals,
      runs: reportsWithChanges.map(({ home, run }) => ({ home, run })),
      ...countResults(files, missingLogs.length),
      files,
      missingLogs,
    };
  }
}
