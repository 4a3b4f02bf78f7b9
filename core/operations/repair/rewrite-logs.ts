/** Stages the repaired logs and swaps them in batches. A dry run does the same work without a file or a swap. */
import type { Digest } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { hashPrefix } from '../../base/fs/link-or-copy.ts';
import type { TaskControl } from '../../base/workers/control.ts';
import { runPipedTask } from '../../base/workers/piped-task.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { CacheInvalidation } from '../../dsh/projection-cache/projection-cache.ts';
import { encodeTrailer } from '../../store/history/undo-record.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { beginStaging, createOperationRecord } from '../../transaction/swap/staging.ts';
import { SwapQueue } from '../../transaction/swap/swap-queue.ts';
import type { DiagnosedLog } from '../doctor/check-home.ts';
import { runTask } from '../doctor/tasks.ts';
import { type ExecutionMode, processLogs } from '../runner/process-logs.ts';
import type { RewritePlan } from './plan-rewrite.ts';

export interface Rewrite {
  readonly diagnosed: DiagnosedLog;
  readonly plan: RewritePlan;
}

/** `outcome` has a `status` only if the rewrite failed. */
export type OnOutcome = (diagnosed: DiagnosedLog, outcome: Partial<FileResult>) => void;

interface StagingJob {
  readonly log: LogEntry;
  readonly target: string | undefined;
  readonly control: TaskControl;
}

interface Replacement {
  readonly digest: Digest;
  readonly parityBytes: number;
  readonly events: number;
  readonly text?: Digest;
  readonly cacheInvalidation: CacheInvalidation | undefined;
}

export async function rewriteLogs(
  run: Run,
  rewrites: readonly Rewrite[],
  onOutcome: OnOutcome,
): Promise<void> {
  const logsByPath = new Map(run.listing.logs.map((log) => [log.path, log]));
  const rewritesByLog = new Map(rewrites.map((rewrite) => [rewrite.diagnosed.log, rewrite]));
  const swaps = new SwapQueue(run);

  async function rewriteLog(analyzedLog: LogEntry, executionMode: ExecutionMode): Promise<void> {
    const rewrite = rewritesByLog.get(analyzedLog) as Rewrite;
    const { diagnosed } = rewrite;
    const renamedTo = run.shouldApply ? diagnosed.renamedTo : undefined;
    const log = logsByPath.get(renamedTo ?? analyzedLog.path);
    // A rename changes the revision, and was itself checked against the old one.
    if (!log || (!renamedTo && log.revision !== analyzedLog.revision))
      throw new LogError('changed-meanwhile', `${analyzedLog.path} changed after it was analyzed`);

    run.history.assertReadable(log.path);
    await using staging = run.shouldApply ? beginStaging(run, log, rewrite.plan.kind) : undefined;
    const job = { log, target: staging?.stagedPath, control: run.createTaskControl(analyzedLog) };
    const replacement = await stageReplacement(run, rewrite, job, executionMode);
    // Hashing first would queue the largest log behind the smaller ones.
    const originalSha256 = await hashPrefix(log.file, log.size);
    const { digest, parityBytes, events, text } = replacement;
    const operation = { ...createOperationRecord(run, log, digest), originalSha256, textAfter: text };
    const keptBytes = log.size + parityBytes + encodeTrailer(operation).length;
    const sizes = { bytesAfter: digest.bytes, keptBytes, eventsAfter: events };
    if (!staging) return onOutcome(diagnosed, sizes);

    const cacheInvalidation = replacement.cacheInvalidation && {
      ...replacement.cacheInvalidation,
      changesEvents: log.version === log.newestVersion,
    };
    swaps.add(
      { log, ...staging.transfer(), operation, keepOriginal: true, cacheInvalidation },
      ({ failure, swapped }) => {
        const prefix = swapped ? 'the log was replaced, but ' : '';
        onOutcome(diagnosed, failure ? { ...failure, message: `${prefix}${failure.message}` } : sizes);
      },
    );
  }

  await processLogs(run, [...rewritesByLog.keys()], {
    processLog: (log, executionMode) => rewriteLog(log, executionMode).then(() => true),
    onFailure: (log, failure) => onOutcome((rewritesByLog.get(log) as Rewrite).diagnosed, failure),
  });
  await swaps.finish();
}

async function stageReplacement(
  run: Run,
  { diagnosed, plan }: Rewrite,
  job: StagingJob,
  executionMode: ExecutionMode,
): Promise<Replacement> {
  const { events, listed, findings, readHints, target: release } = diagnosed;
  const hasBadSector = findings.some(({ kind }) => kind === 'bad-sector');
  const parityPath = hasBadSector ? run.history.findParityPath(job.log.path) : undefined;
  if (plan.kind === 'rebuild') {
    const digest = await runTask(
      'rebuildLogTask',
      { ...job, parityPath: parityPath ?? '' },
      executionMode.runInline,
    );
    // DSH may have cached what it read of the damaged file.
    const cacheInvalidation = listed && { ...listed, formatVersion: job.log.version, lastSeq: -1 };
    return { digest, parityBytes: 0, events, cacheInvalidation };
  }
  const [, repaired] = await runPipedTask(
    runTask,
    { whole: 'repairLogTask', producer: 'runRepairProducer', consumer: 'runRepairConsumer' },
    { ...job, ...plan.options, release, readHints, parityPath },
    executionMode,
  );
  return repaired;
}
