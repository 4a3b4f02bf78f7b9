import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../base/errors/records.ts';
import { selectLogs, type Selection } from '../../dsh/home/select.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { performRun } from '../runner/perform-run.ts';
import { deleteCandidates } from './delete-candidates.ts';
import type { CleanupCandidate } from './candidates/task.ts';
import { supersededGenerations } from './tasks/superseded-generations.ts';

export interface PruneRequest extends Selection {
  readonly shouldApply: boolean;
}

/** Permanently deletes the superseded generations that are proven redundant, bypassing the trash. */
export function runPrune(context: RunContext, request: PruneRequest): Promise<RunReport> {
  return performRun(context, { operation: 'prune', shouldApply: request.shouldApply }, async (run) => {
    const selectedPaths = new Set(selectLogs(run.listing, request).logs.map(({ path }) => path));
    const plan = await supersededGenerations.findCandidates(run, ({ path }) => selectedPaths.has(path));
    for (const { target, failure } of plan.exclusions) run.reportResult(createFileResult(target, failure));
    await deleteCandidates(
      run,
      plan.candidates.map((candidate) => countDependentFiles(context.home, candidate)),
      (result) => run.reportResult(result),
    );
  });
}

/** The log's undo records and parity are deleted with it, which adds to the saving. */
function countDependentFiles(home: string, candidate: CleanupCandidate): CleanupCandidate {
  const keptBytes = (candidate.dependentPaths ?? []).reduce(
    (sum, path) => sum - (lstatSync(join(home, path), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
  return { ...candidate, resultFields: { ...candidate.resultFields, keptBytes } };
}
