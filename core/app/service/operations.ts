import { forEachWithYield, iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { runClean } from '../../operations/cleanup/run-clean.ts';
import { runDelete } from '../../operations/delete/run-delete.ts';
import { runEmpty } from '../../operations/delete/run-empty.ts';
import { runMove } from '../../operations/move/run-move.ts';
import { runForget } from '../../operations/cleanup/run-forget.ts';
import { runMaintenance } from '../../operations/runner/run-maintenance.ts';
import { runQuarantine } from '../../operations/repair/run-quarantine.ts';
import { runRepair } from '../../operations/repair/run-repair.ts';
import { type RestoreRequest, runRestore } from '../../operations/restore/run-restore.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type {
  FileResult,
  RunOutcome,
  RunReport,
  Trigger,
  UndoableOperation,
} from '../../base/errors/records.ts';
import { isChange } from '../../store/run-log/results.ts';
import { runPrune } from '../../operations/cleanup/run-prune.ts';
import { runVacuum } from '../../operations/vacuum/run-vacuum.ts';
import type {
  ChangeRequest,
  DeletePermanentlyRequest,
  Diagnosis,
  MoveSessionsRequest,
  ForgetChangeRequest,
  JobKind,
  JobResult,
  RestoreRunsRequest,
  RunRef,
  UndoRequest,
  UndoResult,
} from '../protocol/api.ts';
import type { HomeWorkItem } from '../schedule/workload.ts';
import type { DiskSync } from './disk-sync.ts';
import { applyJobResult, type ServiceStores } from './job-results.ts';
import { scanHome } from './scan-home.ts';
import type { Job, JobRunner } from './job-runner.ts';
import { listHomes, listPathsInHome } from '../protocol/log-refs.ts';
import { resolveTarget } from '../../store/settings/schema.ts';

type RunOperation<Result extends FileResult> = (
  context: RunContext,
  selection: { shouldApply: boolean; paths: string[] },
) => Promise<RunReport<Result>>;

async function addLaterVacuumCount(
  result: JobResult,
  isRequested: (operation: UndoableOperation, home: string) => boolean,
): Promise<UndoResult> {
  let laterVacuumCount = 0;
  await forEachWithYield(result.files, (file) => {
    for (const undone of (isChange(file) && file.undoes) || [])
      if (undone.operation === 'vacuum' && !isRequested(undone, file.home)) laterVacuumCount++;
  });
  return { ...result, laterVacuumCount };
}

/** Runs operations as jobs, and records each result in the stores. */
export class Operations {
  readonly #runner: JobRunner;
  readonly #stores: ServiceStores;
  readonly #diskSync: DiskSync;

  constructor(runner: JobRunner, stores: ServiceStores, diskSync: DiskSync) {
    this.#runner = runner;
    this.#stores = stores;
    this.#diskSync = diskSync;
  }

  scan(homes: readonly string[], trigger: Trigger): Promise<JobResult> {
    return this.#runJob({
      kind: 'scan',
      trigger,
      dryRun: true,
      homes,
      runOnHome: async (context, index) => {
        if (index === 0) await this.#diskSync.readHomes();
        const homeIndex = this.#stores.resultCache.getIndex(context.home);
        return scanHome(context, homeIndex, () => this.#diskSync.publishPartialResults());
      },
    });
  }

  /** The weekly vacuum without approval: the logs that pass the thresholds, up to `maxFilesPerRun`. */
  vacuumHomes(homes: readonly string[]): Promise<JobResult> {
    return this.#runJob({
      kind: 'vacuum',
      trigger: 'schedule',
      dryRun: false,
      homes,
      runOnHome: (context) => this.#vacuumHome(context, {}),
    });
  }

  previewCleanup(homes: readonly string[], trigger: Trigger): Promise<JobResult> {
    return this.#runJob({
      kind: 'clean',
      trigger,
      dryRun: true,
      homes,
      runOnHome: async (context) => {
        const report = await runClean(context, { shouldApply: false });
        if (report.outcome === 'done') this.#stores.resultCache.cleanPreviews.set(context.home, report.files);
        return report;
      },
    });
  }

  /**
   * Runs approved `items` as one job: in each home the cleanup, then the vacuum. `onEnd` is called before the job's
   * end is published, with the outcome of the run of each item that was reached.
   */
  runWorkItems(
    items: readonly HomeWorkItem[],
    onEnd: (result: JobResult, outcomes: ReadonlyMap<HomeWorkItem, RunOutcome>) => Promise<void>,
  ): Promise<JobResult> {
    const { logs = [], cleanup = [] } = Object.groupBy(items, ({ task }) =>
      task === undefined ? 'logs' : 'cleanup',
    );
    const batches = [cleanup, logs].flatMap((part) => [...Map.groupBy(part, ({ home }) => home)]);
    const outcomes = new Map<HomeWorkItem, RunOutcome>();
    const job: Job = {
      kind: logs.length > 0 ? 'vacuum' : 'clean',
      trigger: 'user',
      dryRun: false,
      homes: batches.map(([home]) => home),
      requestedLogs: logs,
      runOnHome: async (context, index) => {
        const [, batch = []] = batches[index] ?? [];
        const paths = batch.map(({ path }) => path);
        const tasks = [...new Set(batch.flatMap(({ task }) => task ?? []))];
        for (const item of batch) outcomes.set(item, 'error');
        const report = await (tasks.length > 0
          ? runClean(context, { shouldApply: true, tasks, paths })
          : this.#vacuumHome(context, { paths }));
        for (const item of batch) outcomes.set(item, report.outcome);
        return report;
      },
    };
    return this.#runJob(job, (result) => onEnd(result, outcomes));
  }

  async undo({ operations, discardLaterTurns, preview = false }: UndoRequest): Promise<UndoResult> {
    const getIds = (home: string): string[] =>
      operations.filter((requested) => requested.home === home).map(({ id }) => id);
    const result = await this.#runRestoreJob(listHomes(operations), preview, (home) => ({
      operations: getIds(home),
      discardLaterTurns,
    }));
    return addLaterVacuumCount(result, ({ id }, home) =>
      operations.some((requested) => requested.id === id && requested.home === home),
    );
  }

  async restoreRuns({ runs, preview = false }: RestoreRunsRequest): Promise<UndoResult> {
    const newestFirst = runs.toReversed();
    const homes = newestFirst.map(({ home }) => home);
    const result = await this.#runRestoreJob(homes, preview, (_home, index) => ({
      run: (newestFirst[index] as RunRef).run,
    }));
    return addLaterVacuumCount(result, ({ run }, home) =>
      runs.some((requested) => requested.run === run && requested.home === home),
    );
  }

  forget(request: ForgetChangeRequest): Promise<JobResult> {
    const { what, force } = request;
    return this.#runChangeJob('forget', request, (context, selection) =>
      runForget(context, { ...selection, what, force }),
    );
  }

  checkHealth(homes: readonly string[], trigger: Trigger): Promise<JobResult<Diagnosis>> {
    return this.#runJob({
      kind: 'doctor',
      trigger,
      dryRun: true,
      homes,
      runOnHome: async (context) => {
        // Maintenance runs here because the rest of the weekly run is a dry run by default, which skips it.
        if (trigger === 'schedule') await runMaintenance(context);
        return this.#diskSync.health.checkHome(context);
      },
    });
  }

  repair(request: ChangeRequest & { compat?: boolean }): Promise<JobResult<Diagnosis>> {
    const { compat } = request;
    return this.#runChangeJob('repair', request, (context, selection) =>
      this.#diagnoseAfterChange(context, () =>
        runRepair(context, { ...selection, compat, target: resolveTarget(context.settings) }),
      ),
    );
  }

  quarantine(request: ChangeRequest): Promise<JobResult> {
    return this.#runChangeJob('quarantine', request, (context, selection) =>
      this.#diagnoseAfterChange(context, () => runQuarantine(context, selection)),
    );
  }

  deleteSessions(request: ChangeRequest): Promise<JobResult> {
    return this.#runChangeJob('delete', request, runDelete);
  }

  moveSessions(request: MoveSessionsRequest): Promise<JobResult> {
    return this.#runChangeJob('move', request, (context, selection) =>
      runMove(context, { ...selection, to: request.to }),
    );
  }

  deletePermanently({ what, entries, preview = false }: DeletePermanentlyRequest): Promise<JobResult> {
    return this.#runJob({
      kind: 'empty',
      trigger: 'user',
      dryRun: preview,
      homes: listHomes(entries),
      runOnHome: (context) => {
        const keys = entries.filter(({ home }) => home === context.home).map(({ id }) => id);
        return runEmpty(context, { what, keys, shouldApply: !preview });
      },
    });
  }

  removeSuperseded(request: ChangeRequest): Promise<JobResult> {
    return this.#runChangeJob('remove-superseded', request, runPrune);
  }

  /** A skip says nothing about the log, so only a vacuum is recorded as its measurement. */
  async #vacuumHome(context: RunContext, selection: { paths?: string[] }): Promise<RunReport> {
    const report = await runVacuum(context, { ...selection, shouldApply: true });
    const index = this.#stores.resultCache.getIndex(context.home);
    for await (const file of iterateWithYield(report.files))
      if (file.status === 'vacuumed') index.recordMeasurement(file, context);
    return report;
  }

  /** Refreshes the findings after a change, so that the tray status reflects a repair immediately. */
  async #diagnoseAfterChange<Report extends RunReport>(
    context: RunContext,
    runOperation: () => Promise<Report>,
    affectsHealth: (report: Report) => boolean = () => true,
  ): Promise<Report> {
    const { inventory } = this.#stores.resultCache.getIndex(context.home);
    const report = await runOperation();
    if (!report.dryRun && report.totals.changed > 0 && affectsHealth(report))
      await this.#diskSync.health.checkChanges(context, inventory);
    return report;
  }

  #runChangeJob<Result extends FileResult>(
    kind: JobKind,
    { logs, preview = false }: ChangeRequest,
    runOperation: RunOperation<Result>,
  ): Promise<JobResult<Result>> {
    return this.#runJob({
      kind,
      trigger: 'user',
      dryRun: preview,
      homes: listHomes(logs),
      requestedLogs: logs,
      runOnHome: (context) =>
        runOperation(context, { shouldApply: !preview, paths: listPathsInHome(logs, context.home) }),
    });
  }

  #runRestoreJob(
    homes: readonly string[],
    preview: boolean,
    getRequest: (home: string, index: number) => Omit<RestoreRequest, 'shouldApply'>,
  ): Promise<JobResult> {
    return this.#runJob({
      kind: 'restore',
      trigger: 'user',
      dryRun: preview,
      homes,
      runOnHome: (context, index) =>
        this.#diagnoseAfterChange(
          context,
          () => runRestore(context, { ...getRequest(context.home, index), shouldApply: !preview }),
          // Undoing anything but a vacuum can bring damage back.
          ({ files }) =>
            files.some(({ undoes = [] }) => undoes.some(({ operation }) => operation !== 'vacuum')),
        ),
    });
  }

  async #runJob<Result extends FileResult>(
    job: Job<Result>,
    onEnd?: (result: JobResult) => Promise<void>,
  ): Promise<JobResult<Result>> {
    const { preferences, stateFile, resultCache } = this.#stores;
    preferences.assertKnownHomes(job.homes);
    return this.#runner.run(job, async (result) => {
      await onEnd?.(result);
      await stateFile.update((state) => applyJobResult(state, result));
      await this.#diskSync.readHomes();
      resultCache.recordJob(result);
    });
  }
}
