import type { ReactNode } from 'react';
import type { Offer } from '../../core/app/protocol/api.ts';
import { describeLoadReduction } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { reviewOffer } from '../sessions/list-view.ts';
import { runJob } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';
import { createTaskParts, PlanDialog, type PlanPart } from './PlanDialog.tsx';

const VACUUM_PART = 'vacuum';

/** Shows the parts of `offer`, and approves the checked ones. The others stay on offer. */
export function OfferReview({ offer, onClose }: { offer: Offer; onClose: () => void }): ReactNode {
  const formatters = useFormatters();
  const { t, joinSentences } = formatters;
  const { id, logs, vacuum, cleanup, omittedCount } = offer;

  function chooseSessions(): void {
    onClose();
    reviewOffer(offer);
  }

  function approveParts(names: ReadonlySet<string>): void {
    const tasks = cleanup.map(({ task }) => task).filter((task) => names.has(task));
    runJob(api.approve({ id, tasks, logs: names.has(VACUUM_PART) ? logs : [] }));
  }

  const vacuumPart: PlanPart = {
    name: VACUUM_PART,
    label: t('sessions.vacuum', { count: logs.length }),
    about: joinSentences([describeLoadReduction(formatters, vacuum), t('work.guarantee')]),
    savedBytes: vacuum.savedBytes,
    trashedBytes: 0,
    details: (
      <div>
        <Button onClick={chooseSessions}>{t('cleanup.chooseSessions')}</Button>
      </div>
    ),
  };
  const taskParts = createTaskParts(formatters, cleanup, (request) => api.listOfferedCleanup(request));
  return (
    <PlanDialog
      title={t('cleanup.reviewTitle')}
      parts={logs.length > 0 ? [vacuumPart, ...taskParts] : taskParts}
      confirmLabel={t('work.approveAll')}
      onConfirm={approveParts}
      onClose={onClose}
    >
      {omittedCount > 0 && <p className="muted">{t('work.omitted', { count: omittedCount })}</p>}
    </PlanDialog>
  );
}
