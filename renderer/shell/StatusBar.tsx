import type { ReactNode } from 'react';
import type { RunningJob } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { FeedbackBanner } from '../results/FeedbackBanner.tsx';
import { api } from '../service/connection.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors, useFeedbackStore } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';

function JobProgress({ job }: { job: RunningJob }): ReactNode {
  const { t, formatBytes } = useFormatters();
  const { filesDone, filesTotal, bytesDone, bytesTotal } = job.progress;
  return (
    <div className="card job">
      <div className="job-text">
        <strong role="status">{job.cancelling ? t('job.stopping') : t(`job.working.${job.kind}`)}</strong>
        {filesTotal > 0 && (
          <span className="muted clipped">
            {t('job.progress', {
              done: filesDone,
              total: filesTotal,
              bytesDone: formatBytes(bytesDone),
              bytesTotal: formatBytes(bytesTotal),
            })}
          </span>
        )}
        <progress aria-label={t('job.label')} value={bytesDone} max={bytesTotal || 1} />
      </div>
      <Button disabled={job.cancelling} onClick={() => runAndReportErrors(api.cancel())}>
        {t('common.cancel')}
      </Button>
    </div>
  );
}

/** Shows the last feedback and the running job below every page. */
export function StatusBar(): ReactNode {
  const job = useAppState((state) => state.job);
  const latest = useFeedbackStore((state) => state.feedback);
  return (
    <div className="status-bar">
      {latest && <FeedbackBanner latest={latest} />}
      {job && <JobProgress job={job} />}
    </div>
  );
}
