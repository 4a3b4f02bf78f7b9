import { toFailure, UsageError } from '../../base/errors/failure.ts';
import type { FileResult, RunReport } from '../../base/errors/records.ts';
import { CancelledError } from '../../base/workers/control.ts';
import {
  isExplicitSelection,
  isMatchingPath,
  resolveSessionId,
  type Selection,
} from '../../dsh/home/select.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { moveToTrash, type TrashItem } from '../../transaction/trash/move-to-trash.ts';
import { performRun } from '../runner/perform-run.ts';
import { deleteCandidates } from './delete-candidates.ts';
import { listSessionDirectories } from './candidates/session-directories.ts';
import type { CleanupPlan, CleanupTask, TargetFilter } from './candidates/task.ts';
import * as registry from './tasks/index.ts';

export const CLEANUP_TASKS: readonly CleanupTask[] = Object.values(registry).sort((a, b) =>
  a.name < b.name ? -1 : 1,
);

/** To apply a preview, pass the `paths` of its changes: each is checked again, and nothing else is removed. */
export interface CleanRequest extends Selection {
  readonly shouldApply: boolean;
  /** Task names. Default: every task. */
  readonly tasks?: readonly string[];
}

/** Moves the candidates of the requested tasks to the trash, and deletes the caches that DSH rebuilds. */
export async function runClean(context: RunContext, request: CleanRequest): Promise<RunReport> {
  return runCleanupTasks(context, request.tasks ? resolveTasks(request.tasks) : CLEANUP_TASKS, request);
}

function resolveTasks(names: readonly string[]): CleanupTask[] {
  const knownNames = CLEANUP_TASKS.map(({ name }) => name);
  const unknownName = names.find((name) => !knownNames.includes(name));
  if (unknownName !== undefined)
    throw new UsageError(`There is no cleanup task "${unknownName}". The tasks: ${knownNames.join(', ')}.`);
  return CLEANUP_TASKS.filter(({ name }) => names.includes(name));
}

/** Plans every task before the first removal, so that an applying run has the same candidates as a dry run. */
export function runCleanupTasks(
  context: RunContext,
  tasks: readonly CleanupTask[],
  request: CleanRequest,
): Promise<RunReport> {
  return performRun(context, { operation: 'clean', shouldApply: request.shouldApply }, async (run) => {
    const isSelected = await createTargetFilter(run, request);
    const plans = new Map<CleanupTask, CleanupPlan>();
    for (const task of tasks) if (!run.isStopped) plans.set(task, await planTask(run, task, isSelected));

    // A file in a session that is removed whole must not be counted twice.
    const removedSessions = new Set(
      plans.values().flatMap(({ candidates }) => candidates.map(({ target }) => target.path)),
    );
    const isOutsideRemovedSessions = ({ target }: { target: { path: string } }): boolean => {
      const segments = target.path.split('/');
      return segments.length <= 3 || !removedSessions.has(segments.slice(0, 3).join('/'));
    };
    for (const [task, { candidates, exclusions }] of plans) {
      if (run.isStopped) return;
      await applyPlan(run, task, {
        candidates: candidates.filter(isOutsideRemovedSessions),
        exclusions: exclusions.filter(isOutsideRemovedSessions),
      });
    }
  });
}

async function createTargetFilter(run: Run, selection: Selection): Promise<TargetFilter> {
  if (!isExplicitSelection(selection)) return ({ path }) => isMatchingPath(selection, path);
  const allIds = selection.sessions ? (await listSessionDirectories(run)).map(({ id }) => id) : [];
  const ids = new Set(selection.sessions?.map((query) => resolveSessionId(query, allIds)));
  const paths = new Set(selection.paths);
  return ({ id, path }) => isMatchingPath(selection, path) && (ids.has(id) || paths.has(path));
}

/** A task that fails has no candidates, and does not affect the other tasks. */
async function planTask(run: Run, task: CleanupTask, isSelected: TargetFilter): Promise<CleanupPlan> {
  try {
    const { candidates, exclusions } = await task.findCandidates(run, isSelected);
    return {
      candidates: candidates.filter(({ target }) => isSelected(target)),
      exclusions: exclusions.filter(({ target }) => isSelected(target)),
    };
  } catch (error) {
    if (error instanceof CancelledError) throw error;
    const target = { id: task.name, path: '.' };
    return { candidates: [], exclusions: [{ target, failure: toFailure(error) }] };
  }
}

async function applyPlan(
  run: Run,
  task: CleanupTask,
  { candidates, exclusions }: CleanupPlan,
): Promise<void> {
  const reportResult = (result: FileResult): void => run.reportResult({ ...result, task: task.name });
  for (const { target, failure } of exclusions) {
    // Leaving a file that is still needed is the expected outcome of `clean`, not a failure.
    const status = failure.status === 'remove-refused' ? 'retained' : failure.status;
    reportResult(createFileResult(target, { ...failure, status }));
  }
  if (candidates.length === 0) return;
  if (task.isRebuildable) return deleteCandidates(run, candidates, reportResult);
  const itemsByPath = new Map<string, TrashItem>();
  for (const { reason, resultFields, prerequisitePaths, ...item } of candidates)
    itemsByPath.set(item.target.path, {
      ...item,
      why: task.name,
      prerequisites: prerequisitePaths?.flatMap((path) => itemsByPath.get(path) ?? []),
      resultFields: { message: reason, ...resultFields },
    });
  (await moveToTrash(run, [...itemsByPath.values()])).forEach(reportResult);
}
