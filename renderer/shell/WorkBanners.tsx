/** The banners about work that is offered, queued or overdue. */
import { CalendarClock, Clock, Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Offer, Queue } from '../../core/app/protocol/api.ts';
import {
  describeDshProcess,
  describeOffer,
  describeOfferTitle,
  describeQueueWaits,
  describeWait,
} from '../../core/app/protocol/i18n/savings.ts';
import { OfferReview } from '../cleanup/OfferReview.tsx';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { reviewOffer } from '../sessions/list-view.ts';
import { useAppState } from '../state/app-state.ts';
import { runAndReportErrors } from '../state/feedback.ts';
import { Banner } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';

export function OfferBanner({ offer }: { offer: Offer }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const settings = useAppState((state) => state.settings);
  const [isReviewOpen, setIsReviewOpen] = useState(false);
  const { id } = offer;
  const openReview = (): void => (offer.cleanup.length > 0 ? setIsReviewOpen(true) : reviewOffer(offer));
  return (
    <>
      <Banner
        tone="accent"
        icon={Sparkles}
        title={describeOfferTitle(formatters, offer)}
        actions={
          <>
            {!offer.isPostponed && (
              <Button variant="quiet" onClick={() => runAndReportErrors(api.postponeOffer({ id }))}>
                {t('banners.notNow')}
              </Button>
            )}
            <Button onClick={openReview}>{t('work.review')}</Button>
            <ChangeButton variant="primary" worksBesideDsh change={() => api.approve({ id })}>
              {t(offer.cleanup.length > 0 ? 'work.approveAll' : 'work.approveVacuum')}
            </ChangeButton>
          </>
        }
      >
        {describeOffer(formatters, offer, { settings })}
      </Banner>
      {isReviewOpen && <OfferReview key={id} offer={offer} onClose={() => setIsReviewOpen(false)} />}
    </>
  );
}

export function QueueBanner({ queue }: { queue: Queue }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const dshProcess = useAppState((state) => state.dshProcess);
  const hasCleanup = queue.cleanup.length > 0;
  const title = hasCleanup
    ? t(queue.logs.length > 0 ? 'banners.queuedBoth' : 'banners.queuedCleanup')
    : t('banners.queued', { count: queue.logs.length });
  return (
    <Banner
      tone="accent"
      icon={Clock}
      title={title}
      actions={
        <>
          {queue.waits.some(({ reason }) => reason === 'paused') && (
            <Button onClick={() => runAndReportErrors(api.setPaused({ paused: false }))}>
              {t('banners.resume')}
            </Button>
          )}
          <Button onClick={() => runAndReportErrors(api.cancelQueue())}>{t('banners.withdraw')}</Button>
        </>
      }
    >
      {describeQueueWaits(formatters, queue, { dshProcess })}
    </Banner>
  );
}

export function OverdueBanner(): ReactNode {
  const formatters = useFormatters();
  const { t, joinSentences } = formatters;
  const { schedule, dshProcess } = useAppState((state) => state);
  const { wait } = schedule;
  return (
    <Banner
      tone="warning"
      icon={CalendarClock}
      title={t('banners.overdue')}
      actions={
        <ChangeButton worksBesideDsh change={() => api.scan()}>
          {t('tray.scan')}
        </ChangeButton>
      }
    >
      {joinSentences([
        wait !== null && t('work.sentence', { text: describeWait(formatters, wait) }),
        wait?.reason === 'dsh-running' && describeDshProcess(formatters, { dshProcess }),
        t('notification.overdue.body'),
      ])}
    </Banner>
  );
}
