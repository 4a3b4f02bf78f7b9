import type { LogEntry } from '../../dsh/home/logs.ts';
import { assertRestoresOriginal } from '../../engine/verification/assert-restores.ts';
import type { Checkpoint } from '../../engine/verification/checkpoint.ts';
import type { Verification, WrittenVacuum } from '../../engine/verification/write-and-verify.ts';
import { hashPrefix } from '../../base/fs/link-or-copy.ts';
import type { ReusedRows } from '../../store/history/undo-record.ts';
import { applyScanProof, type ScanProof } from './scan-proof.ts';
import type { ExecutionMode } from '../runner/process-logs.ts';
import { NotRenumberableError, LogError } from '../../base/errors/failure.ts';
import type { LosslessReason } from '../../base/errors/records.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { removeStagedFiles, type StagedFiles } from '../../transaction/swap/staging.ts';
import type { ShrinkResult } from '../../engine/transform/shrink.ts';
import { runPipedTask } from '../../base/workers/piped-task.ts';
import { runTask } from './tasks.ts';

const SHRINK_TASKS = {
  whole: 'shrinkAndVerify',
  producer: 'runShrinkProducer',
  consumer: 'runVerifyConsumer',
} as const;

export interface LosslessMode {
  readonly lossless: LosslessReason;
  readonly losslessDetail?: string;
}

export interface RewritePlan {
  readonly log: LogEntry;
  /** Undefined in a dry run. */
  readonly staging: StagedFiles | undefined;
  readonly executionMode: ExecutionMode;
  /** Set to merge frames only. */
  readonly mode: LosslessMode | undefined;
  /** Left by the log's previous vacuum. Ignored unless the log still starts with its bytes. */
  readonly checkpoint: Checkpoint | undefined;
  /** Left by a scan. Ignored unless this rewrite reads and writes the same bytes. */
  readonly proof: ScanProof | undefined;
}

export interface RewriteResult {
  readonly shrinkResult: ShrinkResult;
  readonly written: WrittenVacuum;
  readonly verification: Verification;
  readonly reusedRows: ReusedRows | undefined;
  readonly mode: LosslessMode | undefined;
}

/** Writes and verifies a log's replacement. If joining fragments is unsafe, retries with merging frames only. */
export async function rewriteLog(run: Run, plan: RewritePlan): Promise<RewriteResult> {
  const { log, staging, mode, proof } = plan;
  const parityPath = log.encoding === 'plain' && run.history.findParityPath(log.path);
  if (parityPath && (await runTask('hasMediaFault', { log, parityPath })))
    throw new LogError(
      'bad-frame',
      `bytes of ${log.path} have changed on disk; "repair" rebuilds them from parity`,
    );
  const input = {
    log,
    target: staging?.stagedPath,
    join: mode === undefined,
    checkpoint: await findUsableCheckpoint(plan),
    isVerifiedByScan: proof !== undefined,
    control: run.createTaskControl(log),
  };
  const retryWith = async (changes: Partial<RewritePlan>): Promise<RewriteResult> => {
    if (staging) await removeStagedFiles(staging);
    return rewriteLog(run, { ...plan, proof: undefined, ...changes });
  };
  try {
    const [shrinkResult, written] = await runPipedTask(runTask, SHRINK_TASKS, input, plan.executionMode);
    const verification = proof
      ? applyScanProof(proof, shrinkResult.textBefore, written)
      : written.verification;
    if (verification) {
      assertRestoresOriginal(verification, shrinkResult);
      return { shrinkResult, written, verification, reusedRows: input.checkpoint?.rows, mode };
    }
  } catch (error) {
    if (error instanceof NotRenumberableError && input.join)
      return retryWith({ mode: { lossless: error.lossless, losslessDetail: error.message } });
    if (!(error instanceof LogError) || !VERIFICATION_FAILURE_REASONS.has(error.reason)) throw error;
    // Report an invalid original as such. If it is valid, the transform has a bug.
    await runTask('checkOriginal', input);
    if (error.status === 'prune-failed') throw error;
    throw new LogError(
      'proof-failed',
      `the vacuumed file failed verification and was discarded: ${error.message}`,
    );
  }
  // The scan's proof is for other bytes.
  return retryWith({});
}

async function findUsableCheckpoint({ log, mode, checkpoint }: RewritePlan): Promise<Checkpoint | undefined> {
  if (!checkpoint || !(checkpoint.isJoined || mode) || checkpoint.file.bytes >= log.size) return undefined;
  const { bytes, sha256 } = checkpoint.file;
  return (await hashPrefix(log.file, bytes)) === sha256 ? checkpoint : undefined;
}

const VERIFICATION_FAILURE_REASONS: ReadonlySet<string> = new Set([
  'bad-row',
  'log-differs',
  'record-damaged',
  'proof-failed',
]);
