import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { isExplicitSelection } from '../../dsh/home/select.ts';
import { getOriginalPath } from '../../store/history/entries.ts';
import { encodeTrailer, type OperationRecord } from '../../store/history/undo-record.ts';
import { undoMoves } from './undo-moves.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { processLogs, type ExecutionMode } from '../runner/process-logs.ts';
import { type Failure, toFailure, createFailure, UsageError } from '../../base/errors/failure.ts';
import type { RunReport } from '../../base/errors/records.ts';
import { isFailure, createEventFields, createFileResult } from '../../store/run-log/results.ts';
import { attributeFailure, isProtectedByLock } from '../../transaction/guard/eligibility.ts';
import { createSwapResult } from '../../transaction/swap/swap-result.ts';
import { performRun } from '../runner/perform-run.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { beginStaging, measureParity, createOperationRecord } from '../../transaction/swap/staging.ts';
import { SwapQueue } from '../../transaction/swap/swap-queue.ts';
import {
  restoreWithFallback,
  estimateRestoredBytes,
  describePlan,
  listPlanSteps,
  type RestorePlan,
} from './plan.ts';
import { findLaterTurns, stageRestore } from './stage-restore.ts';
import { resolveUndoTargets, type UndoSelection, type UndoTargets } from './undo-targets.ts';
import { writeOriginal } from './write-original.ts';

export interface RestoreRequest extends UndoSelection {
  readonly shouldApply: boolean;
  /** Undo a repair although the turns added since then leave the log. */
  readonly discardLaterTurns?: boolean;
  /** Write one session's original to this new file, and leave the home as it is. */
  readonly to?: string;
}

export function runRestore(context: RunContext, request: RestoreRequest): Promise<RunReport> {
  const { to } = request;
  return performRun(
    context,
    {
      operation: 'restore',
      shouldApply: request.shouldApply && to === undefined,
      dshRequirement: 'session-lock',
    },
    async (run) => {
      const restore = new Restore(run, request, await resolveUndoTargets(run, request, to !== undefined));
      await (to === undefined ? restore.undoTargets() : restore.exportOriginal(to));
    },
  );
}

class Restore {
  readonly #run: Run;
  readonly #request: RestoreRequest;
  readonly #targets: UndoTargets;
  readonly #swaps: SwapQueue;
  /** Sessions whose log was not restored as planned: their moves are not undone either. */
  readonly #failedIds: Set<string>;

  constructor(run: Run, request: RestoreRequest, targets: UndoTargets) {
    this.#run = run;
    this.#request = request;
    this.#targets = targets;
    this.#swaps = new SwapQueue(run);
    this.#failedIds = new Set(targets.excluded.filter(isFailure).map(({ id }) => id));
  }

  async undoTargets(): Promise<void> {
    const run = this.#run;
    const { plans, excluded } = this.#targets;
    const getPlan = (log: LogEntry): RestorePlan => plans.get(log) as RestorePlan;
    for (const result of excluded) run.reportResult(result);
    const bytesByLog = new Map<LogEntry, number>();
    await forEachWithYield(plans, ([log, plan]) => bytesByLog.set(log, estimateRestoredBytes(log, plan)));
    run.addLogs([...plans.keys()]);
    await processLogs(run, [...plans.keys()], {
      estimateBytes: (log) => bytesByLog.get(log) as number,
      processLog: async (log, executionMode) => {
        const isStaged = await restoreWithFallback(getPlan(log), (plan, note) =>
          this.#restoreLog(log, executionMode, plan, note),
        );
        plans.delete(log);
        return isStaged;
      },
      onFailure: (log, failure) => this.#reportFailure(log, attributeFailure(log, failure)),
    });
    await this.#swaps.finish();
    const { discardLaterTurns } = this.#request;
    await undoMoves(run, this.#targets, { failedIds: this.#failedIds, discardLaterTurns });
  }

  #reportFailure(log: LogEntry, failure: Failure & { readonly laterTurns?: number }): void {
    this.#failedIds.add(log.id);
    const plan = this.#targets.plans.get(log) as RestorePlan;
    // An unusable plugin original is a failure only if the request named it.
    const isImplicit =
      plan.kind === 'plugin' &&
      !isExplicitSelection(this.#request) &&
      !this.#request.operations &&
      failure.status !== 'error' &&
      failure.status !== 'skipped-live';
    this.#run.reportResult(
      createFileResult(log, isImplicit ? { ...failure, status: 'nothing-to-restore' } : failure),
    );
  }

  async #restoreLog(
    log: LogEntry,
    executionMode: ExecutionMode,
    plan: RestorePlan,
    note: string | undefined,
  ): Promise<boolean> {
    const run = this.#run;
    const isLockSufficient = plan.kind === 'vacuums' && isProtectedByLock(log.version);
    const change = plan.kind === 'repair' ? 'undoing a repair' : `restoring a v${log.version} log`;
    const conflict = isLockSufficient ? undefined : run.dsh.getConflict(change);
    if (conflict) throw conflict;
    const laterTurns = plan.kind === 'repair' ? await findLaterTurns(run, log, plan) : undefined;
    if (laterTurns && !this.#request.discardLaterTurns) {
      const message = `undoing the repair would remove ${laterTurns.description}. Add --discard-later-turns to proceed; the file with them is then kept`;
      this.#reportFailure(log, { ...createFailure('later-turns', message), laterTurns: laterTurns.count });
      return false;
    }
    await using staging = run.shouldApply ? beginStaging(run, log, 'restore') : undefined;
    const staged = await stageRestore({ run, log, target: staging?.stagedPath, executionMode }, plan);
    const { digest, parityBytes, keepReplaced, cacheInvalidation, metadata } = staged;
    const undone = listPlanSteps(plan);
    const operation: OperationRecord = {
      ...createOperationRecord(run, log, digest),
      undone: undone.map(({ number }) => number),
      discardedTurns: keepReplaced ? (laterTurns?.count ?? 0) : undefined,
      obsoleteParity: this.#listObsoleteParity(log, plan),
    };
    const freedBytes = undone.reduce(
      (sum, step) => sum + (step.hasOriginal ? 0 : step.recordBytes),
      await measureParity(run, log, operation),
    );
    const notes = [
      note,
      plan.kind !== 'plugin' && undone.length > 1 && `${undone.length} operations are undone together`,
      laterTurns && `it removes ${laterTurns.description}`,
      log.newestVersion > log.version &&
        `DSH has since migrated this session and uses its v${log.newestVersion} file`,
      keepReplaced &&
        `the file it replaces is kept${staging ? ` as ${getOriginalPath(staging.recordLocation)}` : ''}`,
    ];
    const result = createFileResult(log, {
      status: staging ? 'restored' : 'would-restore',
      message: notes.filter(Boolean).join('; ') || undefined,
      title: metadata?.title ?? undefined,
      cwd: metadata?.header.cwd,
      bytesAfter: digest.bytes,
      keptBytes: encodeTrailer(operation).length + parityBytes + (keepReplaced ? log.size : 0) - freedBytes,
      ...createEventFields(staged.countsBefore, staged.countsAfter),
      undoes: describePlan(log, plan),
      laterTurns: laterTurns?.count,
    });
    if (!staging) run.reportResult(result);
    else {
      this.#swaps.add(
        {
          log,
          ...staging.transfer(),
          operation,
          keepOriginal: keepReplaced,
          cacheInvalidation,
          isLockSufficient,
        },
        (outcome) => {
          if (!outcome.swapped) this.#failedIds.add(log.id);
          run.reportResult(createSwapResult(log, result, outcome));
        },
      );
    }
    return true;
  }

  /** The original of a repair keeps the parity that it had, so that it can be repaired in the same way again. */
  #listObsoleteParity(log: LogEntry, plan: RestorePlan): number[] {
    const withParity = this.#run.history.listEntries(log.path).filter(({ hasParity }) => hasParity);
    const obsolete =
      plan.kind === 'repair'
        ? withParity.filter(({ number }) => number >= plan.step.number)
        : withParity.slice(0, 1);
    return obsolete.map(({ number }) => number);
  }

  async exportOriginal(to: string): Promise<void> {
    const failures = this.#targets.excluded.filter(isFailure);
    if (failures.length > 0) return failures.forEach((result) => this.#run.reportResult(result));
    const plans = [...this.#targets.plans].sort(([a], [b]) => b.version - a.version);
    const [log, plan] = plans[0] ?? [];
    if (!log || !plan)
      throw new UsageError('--to has no original to write: the selected session has no operation to undo.');
    if (plans.some(([other]) => other.id !== log.id))
      throw new UsageError('--to takes exactly one --session.');
    this.#run.addLogs([log]);
    try {
      await restoreWithFallback(plan, async (fallbackPlan, note) => {
        const result = await writeOriginal(this.#run, log, fallbackPlan, to);
        this.#run.reportResult(note ? { ...result, message: `${result.message}; ${note}` } : result);
      });
    } catch (error) {
      if (error instanceof UsageError || this.#run.isStopped) throw error;
      this.#reportFailure(log, toFailure(error));
    }
  }
}
