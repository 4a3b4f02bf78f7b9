import { omit } from 'es-toolkit';
import { type Action, createShowAction } from '../protocol/actions.ts';
import type { AppState, JobSummary, Offer, Queue, View, Wait } from '../protocol/api.ts';
import type { Formatters } from '../protocol/i18n/formatters.ts';
import {
  describeDshProcess,
  describeOffer,
  describeOfferTitle,
  describeQueueWaits,
  describeSkips,
  describeWait,
} from '../protocol/i18n/savings.ts';

export type NotificationEvent =
  | { readonly of: 'offer'; readonly offer: Offer }
  | { readonly of: 'queued'; readonly queue: Queue }
  | { readonly of: 'nothing-to-save'; readonly unmeasuredCount: number }
  | { readonly of: 'overdue'; readonly wait: Wait }
  | { readonly of: 'damage'; readonly count: number; readonly rebuildableCount: number }
  | { readonly of: 'later-vacuums'; readonly count: number }
  | { readonly of: 'result'; readonly job: JobSummary };

/** Contains no session title, because notifications appear on a locked screen. Clicking the body only opens `view`. */
export interface NotificationContent {
  readonly title: string;
  readonly body: string;
  readonly view: View;
  readonly buttons: readonly { readonly label: string; readonly action: Action }[];
}

export function createNotificationContent(
  event: NotificationEvent,
  state: AppState,
  formatters: Formatters,
): NotificationContent | null {
  const { t, joinSentences } = formatters;
  switch (event.of) {
    case 'offer':
      return {
        title: describeOfferTitle(formatters, event.offer),
        body: describeOffer(formatters, event.offer, state),
        view: 'sessions',
        buttons: [
          {
            label: event.offer.cleanup.length > 0 ? t('work.approveAll') : t('work.approveVacuum'),
            action: { do: 'approve', id: event.offer.id },
          },
          { label: t('work.review'), action: createShowAction('sessions') },
        ],
      };
    case 'queued':
      return createPlainContent(
        t('notification.queued'),
        describeQueueWaits(formatters, event.queue, state),
        'sessions',
      );
    case 'nothing-to-save': {
      const count = event.unmeasuredCount;
      const body = joinSentences([
        t('notification.nothingToSave.body'),
        count > 0 && t('work.omitted', { count }),
      ]);
      return createPlainContent(t('notification.nothingToSave.title'), body, 'sessions');
    }
    case 'overdue':
      return {
        title: t('notification.overdue.title'),
        body: joinSentences([
          t('work.sentence', { text: describeWait(formatters, event.wait) }),
          event.wait.reason === 'dsh-running' && describeDshProcess(formatters, state),
          t('notification.overdue.body'),
        ]),
        view: 'sessions',
        buttons: [{ label: t('tray.scan'), action: { do: 'scan' } }],
      };
    case 'damage':
      return createPlainContent(
        t('tray.damaged', { count: event.count }),
        describeDamage(event, formatters),
        'health',
      );
    case 'later-vacuums':
      return createPlainContent(
        t('notification.unchanged.title'),
        t('notification.unchanged.laterVacuums', { count: event.count }),
        'history',
      );
    case 'result':
      return createResultContent(event.job, state, formatters);
  }
}

function createPlainContent(title: string, body: string, view: View): NotificationContent {
  return { title, body, view, buttons: [] };
}

function describeDamage(
  { count, rebuildableCount }: NotificationEvent & { of: 'damage' },
  { t }: Formatters,
): string {
  if (rebuildableCount === 0) return t('notification.damage.body');
  return rebuildableCount >= count
    ? t('notification.damage.allRebuildable')
    : t('notification.damage.someRebuildable', { count: rebuildableCount });
}

function createResultContent(
  job: JobSummary,
  state: AppState,
  formatters: Formatters,
): NotificationContent | null {
  const { t, formatBytes, joinSentences } = formatters;
  const remainder = describeRemainder(job, state, formatters);
  if (job.runs.length === 0) {
    if (job.outcome === 'cancelled') return null;
    const isUnchanged = job.outcome === 'done' && job.totals.failed === 0;
    const title = isUnchanged ? t('notification.unchanged.title') : t('notification.stopped.title');
    return createPlainContent(title, remainder || t('notification.unchanged.body'), 'history');
  }
  const { restored = 0, vacuumed = 0, trashed = 0, removed = 0 } = job.statusCounts;
  if (job.kind === 'restore') {
    const isPartial = job.outcome !== 'done' || job.totals.files > job.totals.changed;
    const body = joinSentences([t('notification.restored.body', { count: restored }), remainder]);
    return createPlainContent(
      t(isPartial ? 'notification.restored.partly' : 'notification.restored.title'),
      body,
      'history',
    );
  }
  const { savedBytes, trashedBytes = 0 } = job.totals;
  const size = formatBytes(Math.abs(savedBytes));
  const trashedSize = formatBytes(trashedBytes);
  const freedTitle =
    savedBytes > 0 || trashedBytes === 0
      ? t('notification.vacuumed.title', { size })
      : t('notification.vacuumed.trashedTitle', { size: trashedSize });
  return {
    title: savedBytes < 0 ? t('notification.vacuumed.usesMore', { size }) : freedTitle,
    body: joinSentences([
      vacuumed > 0 && t('notification.vacuumed.body', { count: vacuumed }),
      removed > 0 && t('notification.vacuumed.removed', { count: removed }),
      trashed > 0 && t('notification.vacuumed.trashed', { count: trashed, size: trashedSize }),
      remainder,
    ]),
    view: 'history',
    buttons:
      vacuumed + trashed > 0 ? [{ label: t('common.undo'), action: { do: 'undo', runs: job.runs } }] : [],
  };
}

/** Says what the job left undone and why, and whether that will be done without the user. */
function describeRemainder(job: JobSummary, state: AppState, formatters: Formatters): string {
  const { t, joinSentences } = formatters;
  const { outcome, trigger, kind, totals } = job;
  if (trigger === 'schedule') {
    // It skips logs routinely, and stays due if DSH or another operation interrupts it.
    return joinSentences([
      outcome === 'error' && t('notification.stopped.error'),
      (outcome === 'dsh-running' || outcome === 'busy') && t(`notification.resumes.${outcome}`),
      totals.failed > 0 && t('notification.stopped.failed', { count: totals.failed }),
    ]);
  }
  const queue = kind === 'vacuum' || kind === 'clean' ? state.queue : null;
  const skipCounts = queue
    ? omit(job.skipCounts, ['dsh-running', 'session-locked', 'recently-written'])
    : job.skipCounts;
  const isStopped = outcome === 'error' || (!queue && (outcome === 'dsh-running' || outcome === 'busy'));
  return joinSentences([
    !job.dryRun && describeSkips(formatters, skipCounts),
    isStopped && t(`notification.stopped.${outcome}`),
    isStopped && outcome === 'dsh-running' && describeDshProcess(formatters, state),
    queue !== null && t('notification.resumes.queued'),
    queue !== null && describeQueueWaits(formatters, queue, state),
  ]);
}
