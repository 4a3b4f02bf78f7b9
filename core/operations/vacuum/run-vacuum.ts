import { dirname } from 'node:path';
import { iterateWithYield, yieldToEventLoop } from '../../base/workers/iterate-with-yield.ts';
import { findLockedSession } from '../../dsh/process/session-lock.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { isExplicitSelection, selectLogs, type Selection } from '../../dsh/home/select.ts';
import { getFormat, NEWEST_VERSION, createFutureVersionError } from '../../dsh/format/versions.ts';
import { type OperationRecord, WRITTEN_BLOCK_FORMAT } from '../../store/history/undo-record.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { processLogs, type ExecutionMode } from '../runner/process-logs.ts';
import {
  attributeFailure,
  checkLiveWindow,
  checkNotInDatabase,
  isProtectedByLock,
} from '../../transaction/guard/eligibility.ts';
import { toError, type Failure, toFailure, createFailure } from '../../base/errors/failure.ts';
import type { FileResult, RunReport } from '../../base/errors/records.ts';
import { createInaccessibleResult, createFileResult } from '../../store/run-log/results.ts';
import { createSwapResult } from '../../transaction/swap/swap-result.ts';
import { performRun } from '../runner/perform-run.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { doesPluginRewriteLogs } from '../../store/settings/plugin-config.ts';
import {
  beginStaging,
  createCacheInvalidation,
  measureParity,
  createOperationRecord,
} from '../../transaction/swap/staging.ts';
import { SwapQueue } from '../../transaction/swap/swap-queue.ts';
import {
  createMeasurement,
  type Measurement,
  createSkippedResult,
  createVacuumedResult,
  checkSavingThresholds,
  predictNextMeasurement,
} from './measurement.ts';
import { type LosslessMode, rewriteLog, type RewriteResult } from './rewrite-log.ts';
import { runTask } from './tasks.ts';
import { interleaveBySize } from './interleave.ts';
import { ScanCache } from './scan-cache.ts';
import { createScanProof } from './scan-proof.ts';

export interface VacuumRequest extends Selection {
  /** False for a scan, which takes the same path and stops before the swap. */
  readonly shouldApply: boolean;
  /** Ignores the thresholds and `maxFilesPerRun`, as for named sessions. Never skips a safety check. */
  readonly all?: boolean;
  readonly lossless?: boolean;
  readonly keepOriginal?: boolean;
}

type Summary = Pick<FileResult, 'title' | 'cwd'>;

export function runVacuum(context: RunContext, request: VacuumRequest): Promise<RunReport> {
  const { shouldApply } = request;
  const operation = shouldApply ? 'vacuum' : 'scan';
  return performRun(context, { operation, shouldApply, dshRequirement: 'session-lock' }, async (run) => {
    await new Vacuum(run, request, await getLosslessMode(context.home, request)).vacuumLogs();
  });
}

async function getLosslessMode(home: string, { lossless }: VacuumRequest): Promise<LosslessMode | undefined> {
  if (lossless) return { lossless: 'requested' };
  if (!(await doesPluginRewriteLogs(home))) return undefined;
  const losslessDetail =
    'the dsh-session-vacuum plugin is set to rewrite logs, which would invalidate an undo record';
  return { lossless: 'old-plugin-active', losslessDetail };
}

class Vacuum {
  readonly #run: Run;
  readonly #request: VacuumRequest;
  readonly #mode: LosslessMode | undefined;
  readonly #cache: ScanCache;
  readonly #swaps: SwapQueue;
  /** The user selected the logs, so thresholds, `maxFilesPerRun` and earlier restores do not apply. */
  readonly #isUserSelected: boolean;
  readonly #keepOriginal: boolean;

  constructor(run: Run, request: VacuumRequest, mode: LosslessMode | undefined) {
    this.#run = run;
    this.#request = request;
    this.#mode = mode;
    this.#cache = new ScanCache(run, mode);
    this.#swaps = new SwapQueue(run);
    this.#isUserSelected = Boolean(request.all) || isExplicitSelection(request);
    this.#keepOriginal = request.keepOriginal ?? run.context.settings.keepOriginal;
  }

  async vacuumLogs(): Promise<void> {
    const run = this.#run;
    const { logs, inaccessibleEntries } = selectLogs(run.listing, this.#request);
    await yieldToEventLoop();
    run.addLogs(logs);
    await yieldToEventLoop();
    for (const entry of inaccessibleEntries) run.reportResult(createInaccessibleResult(entry));
    await this.#cache.load(logs);

    const skipReasons = new Map<LogEntry, Failure>();
    for await (const log of iterateWithYield(logs)) {
      const skipReason = this.#getSkipReason(log);
      if (skipReason) skipReasons.set(log, (await this.#findConflict(log, skipReason)) ?? skipReason);
    }
    const candidates = logs.filter((log) => !skipReasons.has(log));
    const maxLogCount = (!this.#isUserSelected && run.context.settings.maxFilesPerRun) || Infinity;
    // Under a limit, the largest logs must be the ones that are vacuumed.
    const orderedLogs = candidates.length <= maxLogCount ? interleaveBySize(candidates) : candidates;
    await yieldToEventLoop();
    const deferredLogs = await processLogs(run, orderedLogs, {
      maxLogCount,
      processLog: (log, executionMode) => this.#vacuumLog(log, executionMode),
      onFailure: (log, readFailure) => {
        const failure = attributeFailure(log, readFailure);
        this.#cache.add(log, failure);
        run.reportResult(createFileResult(log, failure));
      },
    });
    await this.#swaps.finish();
    for (const log of deferredLogs)
      skipReasons.set(log, createFailure('over-cap', `maxFilesPerRun limits a run to ${maxLogCount} logs`));
    const summaries = await this.#readSummaries([...skipReasons.keys()]);
    for await (const [log, skipReason] of iterateWithYield(skipReasons))
      this.#reportSkipped(log, skipReason, summaries.get(log));
    await this.#cache.save();
  }

  #getSkipReason(log: LogEntry): Failure | undefined {
    const { context, history } = this.#run;
    if (log.newestVersion > NEWEST_VERSION) return toFailure(createFutureVersionError(log.newestVersion));
    const ineligible = checkNotInDatabase(log) ?? checkLiveWindow(context, log);
    if (ineligible) return ineligible;
    if (this.#isUserSelected || !history.wasRestored(log.path)) return undefined;
    return createFailure('restored-by-user', 'it was restored; name it to vacuum it again');
  }

  #getFormatConflict({ version }: LogEntry): Failure | undefined {
    const conflict = this.#run.dsh.getConflict(`vacuuming a v${version} log`);
    return conflict && !isProtectedByLock(version) ? toFailure(conflict) : undefined;
  }

  /** For a log inside the live window: the obstacle that would remain after the window, while DSH runs. */
  async #findConflict(log: LogEntry, { reason }: Failure): Promise<Failure | undefined> {
    const { dsh } = this.#run;
    if (reason !== 'recently-written' || dsh.description === undefined) return undefined;
    if (!isProtectedByLock(log.version)) return this.#getFormatConflict(log);
    const directory = await findLockedSession([dirname(log.file)]);
    return directory === undefined ? undefined : toFailure(dsh.recordHeldLock(directory));
  }

  /** A scan also reports the title of skipped logs, which include the most recent session. */
  async #readSummaries(logs: readonly LogEntry[]): Promise<Map<LogEntry, Summary>> {
    const run = this.#run;
    const summaries = new Map<LogEntry, Summary>();
    if (run.shouldApply) return summaries;
    const uncachedLogs = logs.filter((log) => log.version <= NEWEST_VERSION && !this.#cache.get(log));
    await processLogs(run, uncachedLogs, {
      processLog: async (log, { runInline }) => {
        const input = { home: run.context.home, path: log.path, control: run.createTaskControl(log) };
        summaries.set(log, await runTask('readSummary', input, runInline));
        return false;
      },
      // The log is reported with its skip reason, without a title.
      onFailure: () => undefined,
    });
    return summaries;
  }

  #reportSkipped(log: LogEntry, skipReason: Failure, summary: Summary | undefined): void {
    const cached = this.#cache.get(log);
    this.#run.reportResult(
      cached && 'events' in cached
        ? createSkippedResult(log, cached, skipReason)
        : createFileResult(log, { ...skipReason, ...summary }),
    );
  }

  /** Resolves to whether the log is, or would be, vacuumed. */
  async #vacuumLog(log: LogEntry, executionMode: ExecutionMode): Promise<boolean> {
    const run = this.#run;
    const cached = this.#cache.get(log);
    if (cached && 'reason' in cached) throw toError(cached);
    // A blocked log is still measured, so that DSH is blamed only if there is something to save.
    const mayWrite = run.shouldApply && !this.#getFormatConflict(log);
    if (cached && !(mayWrite && this.#checkThresholds(log, cached) === undefined))
      return this.#reportUnchanged(log, cached);

    await using staging = mayWrite ? beginStaging(run, log, 'vacuum') : undefined;
    const rewriteResult = await rewriteLog(run, {
      log,
      staging,
      executionMode,
      // A scan has already found out whether the log can be renumbered.
      mode: cached?.lossless
        ? { lossless: cached.lossless, losslessDetail: cached.losslessDetail }
        : this.#mode,
      checkpoint: await this.#cache.getCheckpoint(log),
      proof: cached?.proof,
    });
    const { written, verification } = rewriteResult;
    const operation = this.#createOperation(log, rewriteResult);
    const measurement = createMeasurement(rewriteResult, operation, await measureParity(run, log, operation));
    const isBelowThreshold = this.#checkThresholds(log, measurement) !== undefined;
    if (!staging || isBelowThreshold) {
      const proof = isBelowThreshold ? undefined : createScanProof(written, verification);
      this.#cache.add(log, { ...measurement, proof });
      return this.#reportUnchanged(log, measurement);
    }

    const { metadata, checkpoint } = verification;
    const isRenumbered = measurement.removed > 0 && getFormat(log.version).fragments === 'events';
    const cacheInvalidation = isRenumbered ? createCacheInvalidation(metadata, metadata.seqs) : undefined;
    const isLockSufficient = isProtectedByLock(log.version);
    this.#swaps.add(
      {
        log,
        ...staging.transfer(),
        operation,
        keepOriginal: this.#keepOriginal,
        cacheInvalidation,
        isLockSufficient,
      },
      (outcome) => {
        if (outcome.swapped && !outcome.failure)
          this.#cache.addVacuumed(log, predictNextMeasurement(measurement, log.version), checkpoint);
        run.reportResult(
          createSwapResult(log, createVacuumedResult(log, measurement, true, this.#keepOriginal), outcome),
        );
      },
    );
    return true;
  }

  #checkThresholds(log: LogEntry, measurement: Measurement): Failure | undefined {
    return checkSavingThresholds(
      log,
      measurement,
      this.#isUserSelected ? undefined : this.#run.context.settings,
    );
  }

  #reportUnchanged(log: LogEntry, measurement: Measurement): boolean {
    const skipReason = this.#checkThresholds(log, measurement) ?? this.#getFormatConflict(log);
    this.#run.reportResult(
      skipReason
        ? createSkippedResult(log, measurement, skipReason)
        : createVacuumedResult(log, measurement, false, this.#keepOriginal),
    );
    return !skipReason;
  }

  #createOperation(log: LogEntry, { shrinkResult, written, reusedRows }: RewriteResult): OperationRecord {
    const { fileAfter, textBytesAfter, headerBefore } = written;
    const currentParity = this.#run.history.findParityEntry(log.path);
    return {
      ...createOperationRecord(this.#run, log, fileAfter),
      textBefore: shrinkResult.textBefore,
      textBytesAfter,
      blockFormat: WRITTEN_BLOCK_FORMAT,
      reusedRows,
      seedLengthBefore: headerBefore.seedLength,
      obsoleteParity: currentParity && [currentParity.number],
    };
  }
}
