/** Decides which operations a restore undoes for one log. */
import type { LogEntry } from '../../dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../dsh/home/plugin-files.ts';
import { type HistoryEntry, getOriginalPath, getRecordPath } from '../../store/history/entries.ts';
import type { History } from '../../store/history/history.ts';
import { describeOperation, describePluginOperation } from '../../store/history/operation-id.ts';
import { readRecord } from '../../store/history/undo-record.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { UndoableOperation } from '../../base/errors/records.ts';
import type { VacuumRecord } from './original-text/undo-vacuums.ts';

export type UndoStep = HistoryEntry & VacuumRecord & { readonly description: UndoableOperation };

/** An operation whose undo record cannot be read. */
export interface UnreadableUndoStep extends HistoryEntry {
  readonly description: UndoableOperation;
  readonly error: unknown;
}

export type RestorePlan =
  | {
      readonly kind: 'vacuums';
      /** Newest first. */
      readonly steps: readonly UndoStep[];
      /** The user named no operation, so undoing only the newer vacuums is acceptable. */
      readonly allowsPartial: boolean;
      /** Why the vacuum before the last of `steps` cannot be undone. */
      readonly stoppedBy?: LogError;
    }
  | { readonly kind: 'repair'; readonly step: UndoStep; readonly laterVacuums: readonly UndoStep[] }
  | { readonly kind: 'plugin'; readonly source: string };

/** The operations of `log` that can be undone, newest first. */
export function readSteps(history: History, log: LogEntry): Promise<(UndoStep | UnreadableUndoStep)[]> {
  history.assertReadable(log.path);
  return Promise.all(history.listUndoable(log.path).map((entry) => readStep(log, entry)));
}

async function readStep(log: LogEntry, entry: HistoryEntry): Promise<UndoStep | UnreadableUndoStep> {
  const file = getRecordPath(entry, 'undo');
  try {
    const contents = await readRecord(file);
    return {
      ...entry,
      file,
      ...contents,
      description: describeOperation(log.path, entry, contents.operation),
    };
  } catch (cause) {
    const error =
      cause instanceof LogError && entry.hasOriginal
        ? new LogError(
            cause.reason,
            `${cause.message}. The file from before that change is ${getOriginalPath(entry)}`,
          )
        : cause;
    return { ...entry, error, description: describeOperation(log.path, entry, undefined) };
  }
}

function assertReadable(step: UndoStep | UnreadableUndoStep): UndoStep {
  if ('error' in step) throw step.error;
  return step;
}

/** A rebuild restored the exact bytes, so the operations before it are undone as if it had not happened. */
export const excludeRebuilds = <Item extends HistoryEntry>(steps: readonly Item[]): Item[] =>
  steps.filter(({ kind }) => kind !== 'rebuild');

/** Undoes `target` and the later vacuums among `steps`. Throws if a later repair depends on it. */
export function planUndo(
  target: UndoStep | UnreadableUndoStep,
  steps: readonly (UndoStep | UnreadableUndoStep)[],
): RestorePlan {
  const later = excludeRebuilds(steps.slice(0, steps.indexOf(target)));
  const repair = later.find(({ kind }) => kind === 'repair');
  if (repair) {
    const advice = `Undo that first with "restore --operation ${repair.description.id}", which restores the file from before the repair`;
    throw new LogError('later-repair', `the log was repaired after this ${target.kind}. ${advice}`);
  }
  const laterVacuums = later.map(assertReadable);
  const step = assertReadable(target);
  return step.kind === 'vacuum'
    ? { kind: 'vacuums', steps: laterVacuums.concat(step), allowsPartial: false }
    : { kind: 'repair', step, laterVacuums };
}

/** Undoes the vacuums since the log's last repair, else the old plugin's. Undefined if there are none. */
export function planUndoOfVacuums(
  log: LogEntry,
  allSteps: readonly (UndoStep | UnreadableUndoStep)[],
): RestorePlan | undefined {
  const [newest, ...older] = excludeRebuilds(allSteps);
  if (!newest)
    return log.hasPluginOriginal ? { kind: 'plugin', source: log.file + PLUGIN_ORIGINAL_SUFFIX } : undefined;
  if (newest.kind === 'repair') {
    const advice = `"restore --operation ${newest.description.id}" undoes it`;
    throw new LogError('stops-at-repair', `its last change was a repair; ${advice}`);
  }
  const steps = [assertReadable(newest)];
  for (const step of older) {
    if (step.kind === 'repair') break;
    if ('error' in step && isRecordUnusable(step.error))
      return { kind: 'vacuums', steps, allowsPartial: true, stoppedBy: step.error };
    steps.push(assertReadable(step));
  }
  return { kind: 'vacuums', steps, allowsPartial: true };
}

/** An older record may be damaged, or obsolete because the log was replaced. That must not block the newer ones. */
const isRecordUnusable = (error: unknown): error is LogError =>
  error instanceof LogError && (error.reason === 'record-damaged' || error.reason === 'log-differs');

/** Tries `plan`, dropping its oldest vacuum after each unusable record. `note` explains a partial restore. */
export async function restoreWithFallback<T>(
  plan: RestorePlan,
  attempt: (plan: RestorePlan, note: string | undefined) => Promise<T>,
): Promise<T> {
  if (plan.kind !== 'vacuums' || !plan.allowsPartial) return attempt(plan, undefined);
  const { steps, stoppedBy } = plan;
  try {
    return await attempt(plan, stoppedBy && `an earlier vacuum cannot be undone, as ${stoppedBy.message}`);
  } catch (error) {
    if (steps.length === 1 || !isRecordUnusable(error)) throw error;
    return restoreWithFallback({ ...plan, steps: steps.slice(0, -1), stoppedBy: error }, attempt);
  }
}

/** The operations that `plan` undoes, newest first. */
export function listPlanSteps(plan: RestorePlan): readonly UndoStep[] {
  if (plan.kind === 'plugin') return [];
  return plan.kind === 'vacuums' ? plan.steps : [...plan.laterVacuums, plan.step];
}

export const describePlan = (log: LogEntry, plan: RestorePlan): UndoableOperation[] =>
  plan.kind === 'plugin'
    ? [describePluginOperation(log.path)]
    : listPlanSteps(plan).map(({ description }) => description);

/** The approximate size of the restored log, which predicts the work better than its current size. */
export function estimateRestoredBytes(log: LogEntry, plan: RestorePlan): number {
  return listPlanSteps(plan).reduce(
    (size, { operation }) => size + operation.fileBytesBefore - operation.fileAfter.bytes,
    log.size,
  );
}
