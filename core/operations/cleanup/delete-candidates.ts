import { dirname, join } from 'node:path';
import { toFailure } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { removeWithRetry, syncDirectory } from '../../base/fs/durable.ts';
import { getDataDirectory } from '../../store/history/entries.ts';
import { removeIfEmpty } from '../../store/history/transfer-entries.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../../transaction/guard/run.ts';
import {
  assertLogsUnchanged,
  guardSessions,
  MAX_GUARD_TARGETS,
} from '../../transaction/guard/session-guard.ts';
import type { CleanupCandidate } from './candidates/task.ts';

/**
 * Permanently deletes `candidates`, unless `run` is a dry run, and passes each result to `onResult`. Works in
 * batches, because each guard lists the processes. A failure affects only its own candidate.
 */
export async function deleteCandidates(
  run: Run,
  candidates: readonly CleanupCandidate[],
  onResult: (result: FileResult) => void,
): Promise<void> {
  const reportRemoval = ({ target, reason, resultFields }: CleanupCandidate): void => {
    const status = run.shouldApply ? 'removed' : 'would-remove';
    onResult(createFileResult(target, { status, message: reason, ...resultFields, bytesAfter: 0 }));
  };
  if (!run.shouldApply) return candidates.forEach(reportRemoval);

  for (let start = 0; start < candidates.length && !run.isStopped; start += MAX_GUARD_TARGETS) {
    const batch = new Set(candidates.slice(start, start + MAX_GUARD_TARGETS));
    const failCandidate = (candidate: CleanupCandidate, error: unknown): void => {
      batch.delete(candidate);
      onResult(createFileResult(candidate.target, toFailure(error)));
    };
    const targets = [...batch]
      .filter(({ target }) => target.path.startsWith('sessions/'))
      .map((candidate) => ({
        path: candidate.target.path,
        onLockError: (error: unknown) => failCandidate(candidate, error),
      }));
    await using _guard = await guardSessions(run, targets).catch((error: unknown) => {
      for (const candidate of batch) failCandidate(candidate, error);
      return undefined;
    });
    for (const candidate of batch) {
      await deleteCandidate(run.context.home, candidate).then(
        () => reportRemoval(candidate),
        (error: unknown) => failCandidate(candidate, error),
      );
    }
  }
}

async function deleteCandidate(
  home: string,
  { target, evidence, dependentPaths = [] }: CleanupCandidate,
): Promise<void> {
  const file = join(home, target.path);
  await assertLogsUnchanged(evidence);
  // The target goes last, so that the next run finds it again after an interruption.
  for (const path of dependentPaths) await removeWithRetry(join(home, path), { force: true });
  await removeIfEmpty(getDataDirectory(file));
  await removeWithRetry(file, { recursive: true, force: true });
  await syncDirectory(dirname(file));
}
