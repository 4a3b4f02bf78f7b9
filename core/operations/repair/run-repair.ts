import { type Failure, toFailure } from '../../base/errors/failure.ts';
import type { FileResult, RunReport } from '../../base/errors/records.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { isExplicitSelection } from '../../dsh/home/select.ts';
import type { StrayLog } from '../../dsh/home/stray-logs.ts';
import type { Diagnosis } from '../../engine/diagnosis/model/findings.ts';
import { checkHome, createStrayDiagnosis, type DiagnosedLog, toDiagnosis } from '../doctor/check-home.ts';
import { isUnrepairable } from '../doctor/path-checker.ts';
import { performRun } from '../runner/perform-run.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { checkLiveWindow, checkNotInDatabase } from '../../transaction/guard/eligibility.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { moveEntry } from '../../transaction/quarantine/move.ts';
import { needsMove, planMoves } from './plan-moves.ts';
import { isRequested, planRewrite, type RepairScope } from './plan-rewrite.ts';
import { rewriteLogs } from './rewrite-logs.ts';

export interface RepairRequest extends RepairScope {
  readonly shouldApply: boolean;
  /** Has no effect: a repair has no thresholds and no cap. */
  readonly all?: boolean;
}

export function runRepair(context: RunContext, request: RepairRequest): Promise<RunReport<Diagnosis>> {
  return performRun<Diagnosis>(context, { operation: 'repair', shouldApply: request.shouldApply }, (run) =>
    new Repair(run, request).perform(),
  );
}

class Repair {
  readonly #run: Run<Diagnosis>;
  readonly #request: RepairRequest;

  constructor(run: Run<Diagnosis>, request: RepairRequest) {
    this.#run = run;
    this.#request = request;
  }

  async perform(): Promise<void> {
    const run = this.#run;
    const { diagnosedLogs, strayLogs } = await checkHome(run, this.#request, (finding) =>
      isRequested(finding, this.#request),
    );
    for (const stray of strayLogs) if (!run.isStopped) await this.#quarantineStrayLog(stray);

    const admitted = diagnosedLogs.filter((item) => this.#admitLog(item));
    const ready = run.shouldApply ? await this.#moveLogs(admitted, diagnosedLogs) : admitted;
    const rewrites = ready.flatMap((diagnosed) => {
      const plan = planRewrite(diagnosed, this.#request);
      if (plan) return { diagnosed, plan };
      this.#reportResult(diagnosed, { status: this.#getSuccessStatus(diagnosed) });
      return [];
    });
    await rewriteLogs(run, rewrites, (diagnosed, outcome) =>
      this.#reportResult(diagnosed, { status: this.#getSuccessStatus(diagnosed), ...outcome }),
    );
  }

  #getSuccessStatus(diagnosed: DiagnosedLog): FileResult['status'] {
    if (isUnrepairable(diagnosed)) return this.#run.shouldApply ? 'quarantined' : 'would-quarantine';
    return this.#run.shouldApply ? 'repaired' : 'would-repair';
  }

  /** Renames or quarantines the `admitted` logs that need it. Returns `admitted` without those that were not moved. */
  async #moveLogs(
    admitted: readonly DiagnosedLog[],
    diagnosedLogs: readonly DiagnosedLog[],
  ): Promise<DiagnosedLog[]> {
    const run = this.#run;
    const pending = new Map(admitted.map((item) => [item.log, item]));
    const unmoved = diagnosedLogs.filter((item) => !pending.has(item.log) && !needsMove(item));
    const moved = new Set<LogEntry>();
    for (const item of planMoves(run.context.home, [...admitted, ...unmoved], run.listing.logs)) {
      if (run.isStopped) break;
      try {
        await moveEntry(run, item);
        for (const log of item.logs) moved.add(log);
      } catch (error) {
        for (const log of item.logs) this.#reportResult(pending.get(log) as DiagnosedLog, toFailure(error));
      }
    }
    if (moved.size > 0) await run.refresh();
    return admitted.filter((item) => !needsMove(item) || moved.has(item.log));
  }

  /** Returns true if this run changes the log, or would. Otherwise reports its result. */
  #admitLog(diagnosed: DiagnosedLog): boolean {
    const ineligible = checkNotInDatabase(diagnosed.log) ?? this.#checkLiveWindow(diagnosed.log);
    if (!this.#isRewritten(diagnosed) && !needsMove(diagnosed)) {
      if (diagnosed.isSelected) this.#run.reportResult(toDiagnosis(diagnosed));
    } else if (ineligible) this.#reportResult(diagnosed, ineligible);
    else return true;
    return false;
  }

  #checkLiveWindow(file: LogEntry | StrayLog): Failure | undefined {
    const failure = isExplicitSelection(this.#request) ? undefined : checkLiveWindow(this.#run.context, file);
    return failure && { ...failure, message: `${failure.message}; name it to repair it now` };
  }

  #isRewritten(diagnosed: DiagnosedLog): boolean {
    return planRewrite(diagnosed, this.#request) !== undefined;
  }

  async #quarantineStrayLog(stray: StrayLog): Promise<void> {
    const run = this.#run;
    const diagnosis = createStrayDiagnosis(stray, this.#request.target);
    const ineligible = this.#checkLiveWindow(stray);
    if (ineligible) return run.reportResult({ ...diagnosis, ...ineligible });
    try {
      if (run.shouldApply)
        await moveEntry(run, { id: stray.id, path: stray.path, why: 'stray-file', logs: [] });
      run.reportResult({ ...diagnosis, status: run.shouldApply ? 'quarantined' : 'would-quarantine' });
    } catch (error) {
      run.reportResult({ ...diagnosis, ...toFailure(error) });
    }
  }

  #reportResult(diagnosed: DiagnosedLog, outcome: Pick<FileResult, 'status'> & Partial<FileResult>): void {
    const { savedBytes, ...diagnosis } = toDiagnosis(diagnosed);
    // After a rename, `restore --session` identifies the session by the id in its header.
    const id =
      (diagnosed.renamedTo && outcome.status === 'repaired' && diagnosed.identity?.id) || diagnosed.log.id;
    this.#run.reportResult(createFileResult(diagnosed.log, { ...diagnosis, id, ...outcome }));
  }
}
