import { hashPrefix } from '../../base/fs/link-or-copy.ts';
import type { CacheInvalidation } from '../../dsh/projection-cache/projection-cache.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { LogMetadata } from '../../dsh/validation/log-validator.ts';
import { getFormat } from '../../dsh/format/versions.ts';
import { getOriginalPath } from '../../store/history/entries.ts';
import { addFragments, type EventCounts } from '../../store/run-log/results.ts';
import type { ExecutionMode } from '../runner/process-logs.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { Run } from '../../transaction/guard/run.ts';
import type { WrittenLog } from '../../engine/verification/frame-writer.ts';
import { createCacheInvalidation } from '../../transaction/swap/staging.ts';
import { runPipedTask } from '../../base/workers/piped-task.ts';
import type { RestorePlan } from './plan.ts';
import type * as tasks from './restore.worker.ts';
import { runTask } from './tasks.ts';

const UNDO_TASKS = {
  whole: 'undoAndWrite',
  producer: 'runUndoProducer',
  consumer: 'runWriteConsumer',
} as const;

export interface StagedRestore extends WrittenLog {
  /** Set when the new file is not known to hold all that the log does. */
  readonly keepReplaced: boolean;
  readonly cacheInvalidation: CacheInvalidation | undefined;
  readonly metadata: LogMetadata | undefined;
  readonly countsBefore: EventCounts | undefined;
  readonly countsAfter: EventCounts | undefined;
}

interface StageOptions {
  readonly run: Run;
  readonly log: LogEntry;
  readonly target: string | undefined;
  readonly executionMode: ExecutionMode;
}

/** What undoing a repair would remove from the log. Undefined if that is nothing. */
export async function findLaterTurns(
  run: Run,
  log: LogEntry,
  { step, laterVacuums }: Extract<RestorePlan, { kind: 'repair' }>,
): Promise<{ readonly count: number; readonly description: string } | undefined> {
  const { fileAfter, textAfter } = step.operation;
  const nextVacuum = laterVacuums.at(-1)?.operation;
  // A record of release 0.1.0 has no `textAfter`.
  // If the next vacuum read exactly the repaired file, its `textBefore` is equal.
  const text =
    textAfter ?? (nextVacuum?.fileBytesBefore === fileAfter.bytes ? nextVacuum.textBefore : undefined);
  const startsWithFile = !nextVacuum && (await hashPrefix(log.file, fileAfter.bytes)) === fileAfter.sha256;
  const repaired = startsWithFile ? { fileBytes: fileAfter.bytes } : text && { text };
  const count =
    repaired &&
    (await runTask('countLaterTurns', { log, control: run.createTaskControl(log), laterVacuums, repaired }));
  if (count === undefined)
    return {
      count: 1,
      description:
        'any turns added since, which cannot be counted because the log has been damaged or rewritten',
    };
  return count === 0 ? undefined : { count, description: `${count} later turn${count === 1 ? '' : 's'}` };
}

/** Writes and verifies the file that results from undoing the operations of `plan`. */
export async function stageRestore(options: StageOptions, plan: RestorePlan): Promise<StagedRestore> {
  const { run, log, target } = options;
  const input = { log, target, control: run.createTaskControl(log) };
  if (plan.kind === 'plugin') {
    return describeCopy(log, await runTask('copyPluginOriginal', { ...input, source: plan.source }), true);
  }
  if (plan.kind === 'repair') {
    const { step } = plan;
    if (!step.hasOriginal)
      throw new LogError(
        'record-damaged',
        `the original from before the repair is missing: ${getOriginalPath(step)}`,
      );
    const copied = await runTask('copyRepairOriginal', { ...input, source: getOriginalPath(step) });
    const isIntact =
      (await hashPrefix(getOriginalPath(step), step.operation.fileBytesBefore)) ===
      step.operation.originalSha256;
    if (!isIntact)
      throw new LogError(
        'record-damaged',
        `checksum mismatch in the original from before the repair: ${getOriginalPath(step)}`,
      );
    return describeCopy(log, copied, true);
  }

  const { steps } = plan;
  const onlyStep =
    steps.length === 1 && steps[0]?.operation.fileAfter.bytes === log.size ? steps[0] : undefined;
  // The original of a later vacuum has merged frames, and needs new parity, which a copy does not create.
  const isFirstChange = run.history.listUndoable(log.path).at(-1)?.number === onlyStep?.number;
  if (
    onlyStep?.hasOriginal &&
    isFirstChange &&
    (await hashPrefix(log.file, log.size)) === onlyStep.operation.fileAfter.sha256
  ) {
    const copied = await runTask('copyVacuumOriginal', {
      ...input,
      source: getOriginalPath(onlyStep),
      text: onlyStep.operation.textBefore,
    });
    // If the original grew during the swap or is damaged, use the undo record instead.
    if (copied) return describeCopy(log, copied, false);
  }
  const undoInput = { ...input, records: steps, hasLaterTurns: !onlyStep };
  const [{ metadata, added }, { digest, parityBytes }] = await runPipedTask(
    runTask,
    UNDO_TASKS,
    undoInput,
    options.executionMode,
  );
  const isRenumbered = added > 0 && getFormat(log.version).fragments === 'events';
  const cacheInvalidation = isRenumbered ? createCacheInvalidation(metadata, metadata.seqs) : undefined;
  return {
    digest,
    parityBytes,
    keepReplaced: false,
    cacheInvalidation,
    metadata,
    countsBefore: metadata,
    countsAfter: addFragments(metadata, added, log.version),
  };
}

function describeCopy(
  log: LogEntry,
  { digest, metadata, replaced }: tasks.CopyResult,
  isContentDifferent: boolean,
): StagedRestore {
  const reportedMetadata = metadata ?? replaced;
  const sharedSeqs = Math.min(metadata?.seqs ?? 0, replaced?.seqs ?? 0);
  const changesEvents = isContentDifferent && log.version === log.newestVersion;
  const hasSameSeqs = !isContentDifferent && getFormat(log.version).fragments === 'streams';
  return {
    digest,
    parityBytes: 0,
    keepReplaced: isContentDifferent,
    cacheInvalidation: hasSameSeqs
      ? undefined
      : reportedMetadata && {
          ...createCacheInvalidation(reportedMetadata, sharedSeqs),
          changesEvents,
        },
    metadata: reportedMetadata,
    countsBefore: replaced?.events ? replaced : undefined,
    countsAfter: metadata,
  };
}
