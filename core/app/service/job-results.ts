import type { JobResult, JobSummary } from '../protocol/api.ts';
import type { SavedState } from '../state/saved-state.ts';
import type { StateFile } from '../state/state-file.ts';
import { summarizeJob } from './job-runner.ts';
import type { Preferences } from './preferences.ts';
import type { ResultCache } from './result-cache.ts';

export interface ServiceStores {
  readonly preferences: Preferences;
  readonly stateFile: StateFile;
  readonly resultCache: ResultCache;
}

/** Failed logs in a dry run do not count: the health check reports those. */
export const hasJobFailed = ({ outcome, dryRun, totals }: JobSummary): boolean =>
  outcome === 'error' || (!dryRun && totals.failed > 0);

/** Whether a job that nobody is waiting for deserves a notification. */
export const isNotable = (result: JobSummary): boolean => result.runs.length > 0 || hasJobFailed(result);

export function applyJobResult(state: SavedState, result: JobResult): SavedState {
  const { kind, dryRun, outcome, runs } = result;
  const isFailureResolved =
    outcome === 'done' && state.failure?.kind === kind && state.failure.dryRun === dryRun;
  const earlierFailure = isFailureResolved ? null : state.failure;
  return {
    ...state,
    started: true,
    failure: hasJobFailed(result) ? summarizeJob(result) : earlierFailure,
    lastVacuum: kind === 'vacuum' && runs.length > 0 ? summarizeJob(result) : state.lastVacuum,
  };
}
