/** Resolves a restore request to the exact operations that it undoes. Reads no log. */
import { forEachWithYield, iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import {
  isExplicitSelection,
  isRestrictedSelection,
  createItemFilter,
  type Selection,
} from '../../dsh/home/select.ts';
import { NEWEST_VERSION, createFutureVersionError } from '../../dsh/format/versions.ts';
import { describePluginOperation, getOperationIdPrefix } from '../../store/history/operation-id.ts';
import { listSessionMoves, type SessionMove } from '../../store/history/move-records.ts';
import { listTrashEntries, type TrashEntry } from '../../transaction/trash/list.ts';
import type { QuarantineEntry } from '../../transaction/quarantine/entry.ts';
import { listQuarantineEntries } from '../../transaction/quarantine/list.ts';
import { type Failure, toFailure, createFailure, UsageError } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { createInaccessibleResult, createFileResult } from '../../store/run-log/results.ts';
import { readRuns } from '../../store/run-log/run-log.ts';
import type { Run } from '../../transaction/guard/run.ts';
import {
  planUndo,
  planUndoOfVacuums,
  readSteps,
  type RestorePlan,
  type UndoStep,
  type UnreadableUndoStep,
  excludeRebuilds,
} from './plan.ts';

export interface UndoSelection extends Selection {
  /** Undo this run, and any later vacuum of the logs it changed. */
  readonly run?: string;
  /** Undo exactly these: ids of `UndoableOperation`s, which include the keys of quarantine and trash entries. */
  readonly operations?: readonly string[];
}

export interface UndoTargets {
  /** A restore removes each plan once it has staged the log, since a large home's plans take much memory. */
  readonly plans: Map<LogEntry, RestorePlan>;
  /** The moves to undo after the plans, newest first. */
  readonly moves: readonly QuarantineEntry[];
  readonly sessionMoves: readonly SessionMove[];
  readonly trashEntries: readonly TrashEntry[];
  /** What the request covers and is not undone, with the reason. */
  readonly excluded: readonly FileResult[];
}

type PathChanges = Pick<UndoTargets, 'moves' | 'sessionMoves' | 'trashEntries'>;
type PathChange = PathChanges[keyof PathChanges][number];
type Steps = readonly (UndoStep | UnreadableUndoStep)[];

/** With `ignoresMoves`, only changes to a log's content count. */
export async function resolveUndoTargets(
  run: Run,
  selection: UndoSelection,
  ignoresMoves: boolean,
): Promise<UndoTargets> {
  const { logs, inaccessibleEntries } = run.listing;
  const { operations, run: runId } = selection;
  const isSpecific = isExplicitSelection(selection) || runId !== undefined || operations !== undefined;
  const { home } = run.context;
  const [moves, sessionMoves, trashEntries] =
    isSpecific && !ignoresMoves
      ? await Promise.all([
          listQuarantineEntries(home),
          listSessionMoves(home, run.listing),
          listTrashEntries(home),
        ])
      : [[], [], []];
  const changes: PathChange[] = [...moves, ...sessionMoves, ...trashEntries];
  const isSelected = createItemFilter(selection, logs, inaccessibleEntries, changes);
  const resolver = new UndoTargetResolver(
    run,
    logs.filter(isSelected),
    { moves, sessionMoves, trashEntries },
    isSelected,
  );

  if (operations) await resolver.addOperations(operations);
  else if (runId !== undefined) await resolver.addRun(runId, selection);
  else if (isExplicitSelection(selection)) {
    resolver.excluded.push(...inaccessibleEntries.filter(isSelected).map(createInaccessibleResult));
    await resolver.addNewestChanges();
  } else await resolver.addAllVacuums();
  return resolver.getTargets();
}

const isAtOrBelow = (path: string, location: string): boolean => `${path}/`.startsWith(`${location}/`);

class UndoTargetResolver {
  readonly excluded: FileResult[] = [];
  readonly #run: Run;
  readonly #logs: readonly LogEntry[];
  readonly #entries: readonly QuarantineEntry[];
  readonly #allChanges: PathChanges;
  /** The selected changes of all kinds. */
  readonly #changes: readonly PathChange[];
  readonly #plans = new Map<LogEntry, RestorePlan>();
  readonly #moves = new Set<PathChange>();

  constructor(
    run: Run,
    logs: readonly LogEntry[],
    changes: PathChanges,
    isSelected: (change: PathChange) => boolean,
  ) {
    this.#run = run;
    this.#logs = logs;
    this.#allChanges = changes;
    this.#entries = changes.moves.filter(isSelected);
    this.#changes = [...changes.moves, ...changes.sessionMoves, ...changes.trashEntries].filter(isSelected);
  }

  getTargets(): UndoTargets {
    const { moves, sessionMoves, trashEntries } = this.#allChanges;
    const isTarget = (change: PathChange): boolean => this.#moves.has(change);
    // A session and the descendants that were deleted with it are one change. Iterating a set visits what is added.
    const childrenByParent = Map.groupBy(trashEntries, ({ batchKey, parentId }) => `${batchKey} ${parentId}`);
    for (const change of this.#moves) {
      const children =
        'batchKey' in change ? childrenByParent.get(`${change.batchKey} ${change.id}`) : undefined;
      for (const child of children ?? []) this.#moves.add(child);
    }
    return {
      plans: this.#plans,
      moves: moves.filter(isTarget),
      sessionMoves: sessionMoves.filter(isTarget),
      trashEntries: trashEntries.filter(isTarget),
      excluded: this.excluded,
    };
  }

  async addAllVacuums(): Promise<void> {
    for await (const log of iterateWithYield(this.#logs))
      await this.#addPlan(log, (steps) => planUndoOfVacuums(log, steps));
  }

  /** A repair's rewrite of a log and its rename of that log are one change, so either id names both. */
  async addOperations(ids: readonly string[]): Promise<void> {
    const unresolvedIds = new Set(ids);
    const takeId = (id: string): boolean => unresolvedIds.delete(id);
    for (const entry of this.#changes) if (takeId(entry.key)) this.#moves.add(entry);
    const prefixes = new Set(ids.map((id) => id.slice(0, getOperationIdPrefix('').length)));
    const allRenames = this.#entries.filter(({ isQuarantined }) => !isQuarantined);
    for await (const log of iterateWithYield(this.#logs)) {
      const renames = allRenames.filter(({ location }) => isAtOrBelow(log.path, location));
      const renameRuns = renames.filter((entry) => this.#moves.has(entry)).map(({ run }) => run);
      if (renameRuns.length === 0 && !prefixes.has(getOperationIdPrefix(log.path))) continue;
      await this.#addPlan(log, (steps) => {
        const oldest = steps
          .filter(({ description: { id, run } }) => takeId(id) || renameRuns.includes(run))
          .at(-1);
        for (const entry of renames) if (entry.run === oldest?.description.run) this.#moves.add(entry);
        if (oldest) return planUndo(oldest, steps);
        const isPluginNamed =
          excludeRebuilds(steps).length === 0 && takeId(describePluginOperation(log.path).id);
        return isPluginNamed ? planUndoOfVacuums(log, steps) : undefined;
      });
    }
    for (const id of unresolvedIds) {
      const message = `no operation ${id} can be undone: it was undone or forgotten, or its session was moved or deleted`;
      this.excluded.push(
        createFileResult({ id, path: '' }, { status: 'restore-refused', reason: 'no-record', message }),
      );
    }
  }

  async addRun(runId: string, selection: Selection): Promise<void> {
    const { home, settings, env } = this.#run.context;
    const loggedRun = (await readRuns(home, settings, env).catch(() => [])).find(({ run }) => run === runId);
    const loggedPaths = loggedRun?.outcome && new Set(loggedRun.files.map(({ path }) => path));
    for (const entry of this.#changes) if (entry.run === runId) this.#moves.add(entry);
    for await (const log of iterateWithYield(this.#logs)) {
      await this.#addPlan(log, (steps) => {
        const target = steps.find(({ description }) => description.run === runId);
        if (target) return planUndo(target, steps);
        const unreadable = steps.find((step) => 'error' in step);
        if (unreadable && (loggedPaths?.has(log.path) ?? true)) throw unreadable.error;
        return undefined;
      });
    }

    const [coveredIds, coveredPaths, existingPaths] = [
      new Set<string>(),
      new Set<string>(),
      new Set<string>(),
    ];
    await forEachWithYield([...this.#plans.keys(), ...this.#moves, ...this.excluded], ({ id, path }) => {
      coveredIds.add(id);
      coveredPaths.add(path);
    });
    await forEachWithYield(this.#run.listing.logs, ({ path }) => existingPaths.add(path));
    const changed =
      loggedRun && !loggedRun.dryRun && !isRestrictedSelection(selection) ? loggedRun.files : [];
    for await (const { id, path, status } of iterateWithYield(changed)) {
      const isCovered =
        existingPaths.has(path) || status === 'trashed' ? coveredPaths.has(path) : coveredIds.has(id);
      if (!isCovered && ['vacuumed', 'repaired', 'quarantined', 'trashed', 'moved'].includes(status))
        this.excluded.push(
          createFileResult(
            { id, path },
            status === 'trashed' || status === 'moved'
              ? createFailure('no-record', 'it was already restored, or is permanently deleted')
              : this.#explainMissingRecord(path, existingPaths.has(path)),
          ),
        );
    }
    if (coveredPaths.size === 0 && this.excluded.every(({ reason }) => reason === 'no-record'))
      throw new UsageError(`Nothing is left to undo of a run "${runId}".`);
  }

  #explainMissingRecord(path: string, logExists: boolean): Failure {
    const entry = this.#entries.find((other) => other.isQuarantined && isAtOrBelow(path, other.path));
    if (entry && !logExists)
      return createFailure(
        'in-quarantine',
        `it is in the quarantine; "restore --operation ${entry.key}" restores it`,
      );
    const trashEntry = this.#allChanges.trashEntries.find((other) => isAtOrBelow(path, other.path));
    if (trashEntry && !logExists)
      return createFailure(
        'in-trash',
        `it is in the trash; "restore --operation ${trashEntry.key}" restores it`,
      );
    return createFailure(
      'no-record',
      logExists ? 'its change was already undone or forgotten' : 'the log no longer exists',
    );
  }

  /** For each session: its vacuums, unless a repair, move or deletion is newer than all of them. Then that run's changes. */
  async addNewestChanges(): Promise<void> {
    const logsById = Map.groupBy(this.#logs, ({ id }) => id);
    const entriesById = Map.groupBy(
      this.#changes
        .filter((change) => !('kind' in change) || change.kind === 'session')
        .sort((a, b) => b.movedAt - a.movedAt),
      ({ id }) => id,
    );
    for (const id of new Set([...logsById.keys(), ...entriesById.keys()])) {
      const [logs, entries] = [logsById.get(id) ?? [], entriesById.get(id) ?? []];
      const countBefore = this.#plans.size + this.#moves.size + this.excluded.length;
      const runId = await this.#findNewestRepairRun(logs, entries);
      for (const entry of entries) if (entry.run === runId) this.#moves.add(entry);
      for (const log of logs) {
        await this.#addPlan(log, (steps) => {
          if (runId === undefined) return planUndoOfVacuums(log, steps);
          const [newest] = excludeRebuilds(steps);
          return newest?.kind === 'repair' && newest.description.run === runId
            ? planUndo(newest, steps)
            : undefined;
        });
      }
      if (logs[0] && this.#plans.size + this.#moves.size + this.excluded.length === countBefore)
        this.excluded.push(
          createFileResult(logs[0], createFailure('no-record', 'there is no undo record for it')),
        );
    }
  }

  /** Undefined if the session's newest change is a vacuum, or if it has none. */
  async #findNewestRepairRun(
    logs: readonly LogEntry[],
    entries: readonly PathChange[],
  ): Promise<string | undefined> {
    let newest: { time: number; runId?: string } | undefined = entries[0] && {
      time: entries[0].movedAt,
      runId: entries[0].run,
    };
    for (const log of logs) {
      const [step] = excludeRebuilds(await this.#readSteps(log).catch(() => []));
      // A damaged record has no time. Treat it as the newest, so that it is reported rather than skipped.
      const time = step && (Date.parse(step.description.at) || Infinity);
      if (step && time && time > (newest?.time ?? -Infinity))
        newest = { time, runId: step.kind === 'repair' ? step.description.run : undefined };
    }
    return newest?.runId;
  }

  async #readSteps(log: LogEntry): Promise<Steps> {
    return readSteps(this.#run.history, log);
  }

  async #addPlan(log: LogEntry, createPlan: (steps: Steps) => RestorePlan | undefined): Promise<void> {
    try {
      const plan = createPlan(await this.#readSteps(log));
      if (plan && log.newestVersion > NEWEST_VERSION) throw createFutureVersionError(log.newestVersion);
      if (plan) this.#plans.set(log, plan);
    } catch (error) {
      this.excluded.push(createFileResult(log, toFailure(error)));
    }
  }
}
