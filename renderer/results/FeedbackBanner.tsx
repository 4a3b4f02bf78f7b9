import { CircleAlert, CircleCheck, Info } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FileStatus } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { ErrorText } from '../settings/ErrorText.tsx';
import { getAppState, useAppState } from '../state/app-state.ts';
import {
  runAndReportErrors,
  type Feedback,
  type FinishedJob,
  useFeedbackStore,
  setFeedback,
} from '../state/feedback.ts';
import { Banner } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { countUnchanged, describeJob, describeJobDetails, isBlocked } from './describe.ts';
import { FileResults } from './FileResults.tsx';
import { undoRuns } from './undo.tsx';

/** The changes that `restoreRuns` undoes. */
const UNDOABLE_STATUSES: readonly FileStatus[] = ['vacuumed', 'trashed', 'moved'];

/** Also dismisses `AppState.failure` if it is the same job, so that it does not reappear as a banner. */
function dismissFeedback(): void {
  const latest = useFeedbackStore.getState().feedback;
  const isFailure = latest?.kind === 'job' && latest.job.finishedAt === getAppState()?.failure?.finishedAt;
  setFeedback(null);
  if (isFailure) runAndReportErrors(api.dismissFailure());
}

/** Says what becomes of the work that DSH or another operation blocked. A scheduled run's title says it. */
function useRetryAdvice(job: FinishedJob): string | false {
  const { t } = useFormatters();
  const hasQueue = useAppState((state) => state.queue !== null);
  if (!isBlocked(job) || job.trigger === 'schedule') return false;
  if (hasQueue && !job.dryRun && (job.kind === 'vacuum' || job.kind === 'clean'))
    return t('notification.resumes.queued');
  return t(job.outcome === 'busy' ? 'outcome.retryLater' : 'outcome.retryAfterDsh');
}

function JobBanner({ job }: { job: FinishedJob }): ReactNode {
  const formatters = useFormatters();
  const { t, joinSentences } = formatters;
  const [showDetails, setShowDetails] = useState(false);
  const { files = [], runs, outcome, statusCounts, missingLogs = [], laterVacuumCount = 0 } = job;
  const caveatCount = countUnchanged(job) + job.totals.failed + missingLogs.length + laterVacuumCount;
  const isSuccess = outcome === 'done' && caveatCount === 0 && runs.length > 0;
  const fallbackTone = outcome === 'cancelled' ? 'neutral' : 'warning';
  const canUndo = runs.length > 0 && UNDOABLE_STATUSES.some((status) => statusCounts[status]);
  const title = describeJob(formatters, job);
  const details = joinSentences([useRetryAdvice(job), describeJobDetails(formatters, job)]);
  const errorDetail = outcome === 'error' && <Detail>{job.message}</Detail>;
  return (
    <div className="clamped">
      <Banner
        tone={isSuccess ? 'good' : fallbackTone}
        icon={isSuccess ? CircleCheck : Info}
        title={title}
        onDismiss={dismissFeedback}
        actions={
          <>
            {(files.length > 0 || details !== '' || errorDetail) && (
              <Button onClick={() => setShowDetails(true)}>{t('common.details')}</Button>
            )}
            {canUndo && (
              <ChangeButton worksBesideDsh change={() => undoRuns(formatters, runs)}>
                {t('common.undo')}
              </ChangeButton>
            )}
          </>
        }
      >
        {details}
        {errorDetail}
      </Banner>
      {showDetails && (
        <Dialog
          title={t('outcome.detailsTitle')}
          closeLabel={t('common.close')}
          onClose={() => setShowDetails(false)}
        >
          <p>
            {joinSentences([title, details])}
            {errorDetail}
          </p>
          {files.length > 0 && <FileResults files={files} />}
        </Dialog>
      )}
    </div>
  );
}

export function FeedbackBanner({ latest }: { latest: Feedback }): ReactNode {
  const { t } = useFormatters();
  switch (latest.kind) {
    case 'job':
      return <JobBanner job={latest.job} />;
    case 'exported':
      return (
        <Banner
          tone={latest.inDatabase || latest.damaged > 0 ? 'warning' : 'good'}
          icon={latest.inDatabase || latest.damaged > 0 ? Info : CircleCheck}
          title={t('outcome.exported', { path: latest.path })}
          onDismiss={dismissFeedback}
        >
          {latest.damaged > 0 && <p>{t('reader.exportIncomplete', { count: latest.damaged })}</p>}
          {latest.inDatabase && <p>{t('reader.inDatabase')}</p>}
        </Banner>
      );
    case 'error':
      return (
        <Banner tone="danger" icon={CircleAlert} title={t('outcome.error')} onDismiss={dismissFeedback}>
          <ErrorText error={latest} />
        </Banner>
      );
  }
}
