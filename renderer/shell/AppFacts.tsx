import type { ReactNode } from 'react';
import type { ScheduleState } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { describeWait } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { reviewOffer } from '../sessions/list-view.ts';
import { useAppState } from '../state/app-state.ts';

function describeSchedule(formatters: Formatters, { paused, wait, nextRunAt }: ScheduleState): string {
  const { t, formatDateTime } = formatters;
  if (paused) return t('sidebar.paused');
  if (wait) return describeWait(formatters, wait);
  return nextRunAt === null ? t('sidebar.off') : formatDateTime(nextRunAt);
}

/** The total saving, the next run and a postponed offer. In the sidebar or, in a narrow window, below the page. */
export function AppFacts({ className }: { className: string }): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  const { savedBytes, schedule, offer } = useAppState((state) => state);
  return (
    <dl className={`app-facts ${className}`}>
      {offer?.isPostponed && (
        <div>
          <dt>{t('sidebar.postponed')}</dt>
          <dd>
            <button type="button" className="link" onClick={() => reviewOffer(offer)}>
              {t('sidebar.reviewOffer')}
            </button>
          </dd>
        </div>
      )}
      <div className="total-saving">
        <dt>{t(savedBytes < 0 ? 'sidebar.originalsUse' : 'sidebar.saved')}</dt>
        <dd>
          {savedBytes < 0
            ? t('common.sizeMore', { size: formatBytes(-savedBytes) })
            : formatBytes(savedBytes)}
        </dd>
      </div>
      <div>
        <dt>{t('sidebar.nextRun')}</dt>
        <dd>{describeSchedule(formatters, schedule)}</dd>
      </div>
    </dl>
  );
}
