import { useEffect, useRef } from 'react';
import type { AppState, JobResult } from '../../core/app/protocol/api.ts';
import { useAppState } from '../state/app-state.ts';
import { runJob, usePendingActionCount } from '../state/feedback.ts';
import { api } from './connection.ts';

type ReadOnlyJobKind = 'scan' | 'doctor';

const READ_ONLY_JOBS: Record<
  ReadOnlyJobKind,
  { getFinishedAt: (state: AppState) => number | null; start: () => Promise<JobResult> }
> = {
  scan: { getFinishedAt: (state) => state.scannedAt, start: () => api.scan() },
  doctor: { getFinishedAt: (state) => state.checkedAt, start: () => api.checkHealth() },
};

/**
 * Runs each job in `kinds`, in order, whose list is missing or stale. A cancelled or failed job is not
 * restarted. Does nothing while `firstRun` is set, or while the user confirms an action, which a running job
 * would make fail as `busy`.
 */
export function useInitialScan(...kinds: readonly ReadOnlyJobKind[]): void {
  const missingKind = useAppState((state) =>
    kinds.find(
      (kind) => READ_ONLY_JOBS[kind].getFinishedAt(state) === null && !state.cancelledKinds.includes(kind),
    ),
  );
  const runningKind = useAppState((state) => state.job?.kind);
  const firstRun = useAppState((state) => state.firstRun);
  const isActionPending = usePendingActionCount((count) => count > 0);
  const lastAttemptedKind = useRef<string>(undefined);
  useEffect(() => {
    if (runningKind || !missingKind) lastAttemptedKind.current = runningKind;
    else if (!firstRun && !isActionPending && lastAttemptedKind.current !== missingKind) {
      lastAttemptedKind.current = missingKind;
      runJob(READ_ONLY_JOBS[missingKind].start());
    }
  }, [missingKind, runningKind, firstRun, isActionPending]);
}
