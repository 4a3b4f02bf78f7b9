import type { Failure } from '../../../base/errors/failure.ts';
import type { FileResult } from '../../../base/errors/records.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import type { FileIdentity } from '../../../store/run-log/results.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import type { TrashItem } from '../../../transaction/trash/move-to-trash.ts';

/** A file, directory or cache record that a task has shown to be safe to remove. */
export interface CleanupCandidate extends Pick<TrashItem, 'kind' | 'dependentPaths'> {
  readonly target: FileIdentity;
  /** Why removing `target` is safe. It becomes the result's `message`. */
  readonly reason: string;
  /** The files that `reason` is based on. `target` is not removed if any of them has changed. */
  readonly evidence: readonly Pick<LogEntry, 'file' | 'revision'>[];
  /** The paths of earlier candidates in the plan. `target` is not moved to the trash unless they were. */
  readonly prerequisitePaths?: readonly string[];
  readonly resultFields?: Partial<
    Pick<FileResult, 'title' | 'cwd' | 'eventsBefore' | 'eventsAfter' | 'keptBytes'>
  >;
}

/** A file in the task's scope that is not provably safe to remove. */
export interface CleanupExclusion {
  readonly target: FileIdentity;
  readonly failure: Failure;
}

export interface CleanupPlan {
  readonly candidates: readonly CleanupCandidate[];
  readonly exclusions: readonly CleanupExclusion[];
}

export type TargetFilter = (target: Pick<FileIdentity, 'id' | 'path'>) => boolean;

/** One kind of removable file. A task only finds candidates; `runClean` removes and reports them. */
export interface CleanupTask {
  /** Equal to the task's file name in `tasks/`, without `.ts`. */
  readonly name: string;
  /** For `--help`. */
  readonly description: string;
  /** DSH rebuilds the candidates, so they are deleted instead of being moved to the trash. */
  readonly isRebuildable?: boolean;
  /**
   * Must not modify the home. If `run.shouldApply`, it must not rely on cached results either. The caller
   * filters the plan by `isSelected`; a task uses it only to skip expensive work.
   */
  findCandidates(run: Run, isSelected: TargetFilter): Promise<CleanupPlan>;
}
