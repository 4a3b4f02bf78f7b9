import { CircleAlert, FileWarning, Lock } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import type { JobSummary, Notice } from '../../core/app/protocol/api.ts';
import { describeDshProcess } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { describeJob, describeJobDetails } from '../results/describe.ts';
import { api } from '../service/connection.ts';
import { useListView } from '../sessions/list-view.ts';
import { describeFileIssues } from '../settings/describe-issues.ts';
import { PluginImportBanner } from '../settings/PluginImportBanner.tsx';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors, useFeedbackStore } from '../state/feedback.ts';
import { navigateTo, useNavigationStore } from '../state/navigation.ts';
import { Banner } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { useMediaQuery } from '../ui/use-media-query.ts';
import { OfferBanner, OverdueBanner, QueueBanner } from './WorkBanners.tsx';

/** Equal to the query of the compact layout in the style sheets. */
const COMPACT_QUERY = '(width < 720px) or (height < 600px)';

function NoticeBanner({ notice }: { notice: Notice }): ReactNode {
  const formatters = useFormatters();
  const { t, joinSentences } = formatters;
  const { kind, path, issues = [] } = notice;
  const isSetAside = kind === 'settings-set-aside';
  return (
    <Banner
      tone="warning"
      icon={FileWarning}
      title={t(`banners.notice.${kind}`)}
      actions={
        <Button onClick={() => runAndReportErrors(api.dismissNotices())}>
          {t(isSetAside ? 'banners.useDefaults' : 'banners.noticeAccept')}
        </Button>
      }
    >
      {joinSentences([
        describeFileIssues(formatters, issues),
        isSetAside && t('banners.settingsAdvice'),
        path !== undefined && t('banners.renamedTo', { path }),
      ])}
      {issues.length === 0 && <Detail>{notice.message}</Detail>}
    </Banner>
  );
}

function FailureBanner({ failure }: { failure: JobSummary }): ReactNode {
  const formatters = useFormatters();
  return (
    <Banner
      tone="danger"
      icon={CircleAlert}
      title={formatters.t('banners.failure')}
      actions={<Button onClick={() => navigateTo('history')}>{formatters.t('pages.history')}</Button>}
      onDismiss={() => runAndReportErrors(api.dismissFailure())}
    >
      {formatters.joinSentences([describeJob(formatters, failure), describeJobDetails(formatters, failure)])}
      <Detail>{failure.message}</Detail>
    </Banner>
  );
}

function DshBanner(): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const { dshProcess, dshProblem } = useAppState((state) => state);
  return dshProcess ? (
    <Banner tone="neutral" icon={Lock} title={describeDshProcess(formatters, { dshProcess })}>
      {t('banners.dshBody')}
    </Banner>
  ) : (
    <Banner tone="warning" icon={Lock} title={t('banners.dshUnknown')}>
      {t('banners.dshUnknownBody')}
      <Detail>{dshProblem ?? undefined}</Detail>
    </Banner>
  );
}

/** Returns the current banners, the most urgent first. */
function useBanners(): ReactElement[] {
  const { notices, failure, dsh, offer, queue, schedule, pluginImport } = useAppState((state) => state);
  const latest = useFeedbackStore((state) => state.feedback);
  const isReviewing = useListView((view) => view.filter === 'offered');
  const isReportedBelow = latest?.kind === 'job' && latest.job.finishedAt === failure?.finishedAt;
  const shownWaits = [...(queue?.waits ?? []), schedule.isOverdue ? schedule.wait : null];
  const isProcessNamed = shownWaits.some((wait) => wait?.reason === 'dsh-running');
  return [
    ...notices.map((notice) => <NoticeBanner key={notice.kind + notice.message} notice={notice} />),
    failure && !isReportedBelow && <FailureBanner key="failure" failure={failure} />,
    offer && (!offer.isPostponed || isReviewing) && <OfferBanner key="offer" offer={offer} />,
    queue && queue.waits.length > 0 && <QueueBanner key="queue" queue={queue} />,
    schedule.isOverdue && <OverdueBanner key="overdue" />,
    pluginImport && <PluginImportBanner key="plugin" offer={pluginImport} />,
    (dsh === 'unknown' || (dsh === 'running' && !isProcessNamed)) && <DshBanner key="dsh" />,
  ].filter((banner) => banner !== null && banner !== false);
}

/** Shows the first banner with its text clamped, and every banner in full in a dialog. */
function CompactBanners({ banners }: { banners: readonly ReactElement[] }): ReactNode {
  const { t } = useFormatters();
  const [isDialogOpen, setDialogOpen] = useState(false);
  return (
    <>
      <div className="clamped">{banners[0]}</div>
      <button type="button" className="link facts" onClick={() => setDialogOpen(true)}>
        {t('banners.showAll', { count: banners.length })}
      </button>
      {isDialogOpen && (
        <Dialog
          title={t('banners.label')}
          closeLabel={t('common.close')}
          onClose={() => setDialogOpen(false)}
        >
          {banners}
        </Dialog>
      )}
    </>
  );
}

/** App-wide notices, shown above the current page. */
export function Banners(): ReactNode {
  const { t } = useFormatters();
  const banners = useBanners();
  const isCompact = useMediaQuery(COMPACT_QUERY) && banners.length > 0;
  const page = useNavigationStore((state) => state.page);
  const filter = useListView((view) => view.filter);
  return (
    <section className="banners" aria-label={t('banners.label')}>
      {/* The key closes the dialog when one of its buttons navigates. */}
      {isCompact ? <CompactBanners key={page + filter} banners={banners} /> : banners}
    </section>
  );
}
