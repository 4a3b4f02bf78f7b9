import { create } from 'zustand';
import type {
  ApiError,
  ExportedFile,
  JobResult,
  JobSummary,
  UndoResult,
} from '../../core/app/protocol/api.ts';
import { useServiceStore } from './app-state.ts';

/** `files` is absent for a job that the window did not start. */
export type FinishedJob = JobSummary & Partial<UndoResult>;

export type Feedback =
  | { readonly kind: 'job'; readonly job: FinishedJob }
  | ({ readonly kind: 'exported' } & ExportedFile)
  | ({ readonly kind: 'error' } & Partial<ApiError>);

/** The result of the user's last action. It is shown until dismissed or replaced. */
export const useFeedbackStore = create<{ feedback: Feedback | null }>(() => ({ feedback: null }));

export const setFeedback = (feedback: Feedback | null): void => useFeedbackStore.setState({ feedback });

export const getErrorMessage = (error: unknown): string => (error as ApiError | Error).message;

/** For a promise that is not awaited: shows its rejection as feedback. */
export function runAndReportErrors(promise: Promise<unknown>): void {
  promise.catch((error: unknown) => {
    const { code, message, issues } = error as ApiError;
    setFeedback({ kind: 'error', code, message, issues });
  });
}

let lastReportedAt = 0;

function reportJob(job: JobSummary): void {
  lastReportedAt = Math.max(lastReportedAt, job.finishedAt);
  setFeedback({ kind: 'job', job });
}

/** The calls of `runJob` that have not ended, including those that wait for a confirmation between two jobs. */
export const usePendingActionCount = create<number>(() => 0);

/** Shows the result of `job`. The page itself shows that of a completed or cancelled scan or health check. */
export function runJob(job: Promise<JobResult | null>): void {
  usePendingActionCount.setState((count) => count + 1);
  const endedJob = job.finally(() => usePendingActionCount.setState((count) => count - 1));
  runAndReportErrors(
    endedJob.then((result) => {
      if (!result) return;
      const isReadOnly = result.kind === 'scan' || result.kind === 'doctor';
      const { feedback } = useFeedbackStore.getState();
      if (!isReadOnly || (result.outcome !== 'done' && result.outcome !== 'cancelled')) reportJob(result);
      else if (feedback?.kind === 'job' && feedback.job.kind === result.kind) setFeedback(null);
    }),
  );
}

/** Shows the results of jobs that the schedule or the tray runs, and clears an error whose cause has ended. */
export function reportBackgroundJobs(): void {
  const openedAt = Date.now();
  useServiceStore.subscribe(({ appState }) => {
    const { feedback } = useFeedbackStore.getState();
    if (feedback?.kind === 'error' && feedback.code === 'settings-file' && !appState?.areSettingsInvalid)
      setFeedback(null);
    const job = appState?.lastResult;
    if (job && job.finishedAt > Math.max(openedAt, lastReportedAt)) reportJob(job);
  });
}
