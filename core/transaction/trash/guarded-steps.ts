import { createFailure, type Failure, toFailure } from '../../base/errors/failure.ts';
import type { Run } from '../guard/run.ts';
import { guardSessions, MAX_GUARD_TARGETS } from '../guard/session-guard.ts';
import { getSessionDirectory } from './list.ts';

/** One item of a batch operation. Once it has a `failure`, later steps skip it. */
export interface ItemState {
  /** Relative to the home. */
  readonly path: string;
  failure?: Failure;
}

export const filterActive = <State extends ItemState>(states: readonly State[]): State[] =>
  states.filter(({ failure }) => !failure);

/** Runs `step` once for all active states. An error fails them all. */
export async function runSharedStep<State extends ItemState>(
  states: readonly State[],
  step: (active: State[]) => Promise<void>,
): Promise<void> {
  const active = filterActive(states);
  if (active.length === 0) return;
  await step(active).catch((error: unknown) => {
    for (const state of active) state.failure ??= toFailure(error);
  });
}

/** Each guard lists the processes, so a group is limited only by the number of session locks that it needs. */
function* groupByLockCount<State extends ItemState>(states: readonly State[]): Generator<State[]> {
  let [group, lockCount]: [State[], number] = [[], 0];
  for (const state of states) {
    group.push(state);
    if (getSessionDirectory(state.path) === undefined || ++lockCount < MAX_GUARD_TARGETS) continue;
    yield group;
    [group, lockCount] = [[], 0];
  }
  yield group;
}

/** Runs `step` for each active state in order, with its session locked and DSH stopped. */
export async function runGuardedSteps<State extends ItemState>(
  run: Run,
  states: readonly State[],
  step: (state: State) => Promise<void>,
): Promise<void> {
  for (const group of groupByLockCount(filterActive(states))) {
    await runSharedStep(group, async () => {
      const targets = group
        .filter(({ path }) => getSessionDirectory(path) !== undefined)
        .map((state) => ({
          path: state.path,
          onLockError: (error: unknown) => void (state.failure = toFailure(error)),
        }));
      await using _guard = await guardSessions(run, targets);
      for (const state of filterActive(group)) {
        if (run.isStopped)
          state.failure = createFailure('dsh-running', 'the run was stopped before this item');
        else await step(state).catch((error: unknown) => void (state.failure = toFailure(error)));
      }
    });
  }
}
