import { type Action, createShowAction } from '../protocol/actions.ts';
import type { AppState } from '../protocol/api.ts';
import type { Formatters } from '../protocol/i18n/formatters.ts';
import { describeWait, getTotalSaving } from '../protocol/i18n/savings.ts';

/** An item without an action is disabled. */
export interface MenuItem {
  readonly label: string;
  readonly action?: Action;
  readonly checked?: boolean;
}

export interface TrayMenu {
  readonly headline: string;
  readonly groups: readonly (readonly MenuItem[])[];
}

/** Omits job progress, because updating an open menu closes it on some desktops. */
export function createTrayMenu(state: AppState, formatters: Formatters): TrayMenu {
  const { t } = formatters;
  const { offer, job, lastVacuum } = state;
  const { paused } = state.schedule;
  const { openAtLogin } = state.settings;
  const headline = getHeadline(state, formatters);
  const statusLabels = new Set([
    headline,
    t(state.savedBytes < 0 ? 'tray.usesMore' : 'tray.saved', {
      size: formatters.formatBytes(Math.abs(state.savedBytes)),
    }),
    ...(state.queue?.waits.map((wait) => describeWait(formatters, wait)) ?? []),
    describeSchedule(state, formatters),
    ...describeBlockingDsh(state, formatters),
  ]);
  const offerItems: MenuItem[] =
    offer && !job
      ? [
          {
            label:
              offer.cleanup.length > 0
                ? t('work.approveAll')
                : t('tray.vacuum', { count: offer.logs.length }),
            action: { do: 'approve', id: offer.id },
          },
        ]
      : [];
  const loginItem: MenuItem = {
    label: t('settings.name.openAtLogin'),
    checked: openAtLogin,
    action: { do: 'open-at-login', openAtLogin: !openAtLogin },
  };

  return {
    headline,
    groups: [
      [...statusLabels].map((label) => ({ label })),
      [
        ...offerItems,
        job
          ? { label: t('common.cancel'), action: { do: 'cancel' } }
          : { label: t('tray.scan'), action: { do: 'scan' } },
        {
          label: t('work.review'),
          action: createShowAction(state.damaged > 0 && !offer ? 'health' : 'sessions'),
        },
        {
          label: t('tray.undoLast'),
          action: lastVacuum && !job ? { do: 'undo', runs: lastVacuum.runs } : undefined,
        },
      ],
      [
        { label: t('settings.pause'), checked: paused, action: { do: 'pause', paused: !paused } },
        { label: t('pages.settings'), action: createShowAction('settings') },
        ...(state.canOpenAtLogin ? [loginItem] : []),
      ],
      [
        { label: `DSH Vacuum ${state.version}` },
        { label: t('about.copyDiagnostics'), action: { do: 'copy-diagnostics' } },
        { label: t('tray.quit'), action: { do: 'quit' } },
      ],
    ],
  };
}

function getHeadline(state: AppState, formatters: Formatters): string {
  const { t } = formatters;
  if (state.job) return t(state.job.cancelling ? 'job.stopping' : `job.working.${state.job.kind}`);
  switch (state.status) {
    case 'attention':
      if (state.failure) return t('tray.failure');
      return state.notices.length > 0 ? t('tray.notice') : t('tray.damaged', { count: state.damaged });
    case 'approval': {
      const totalBytes = state.offer ? getTotalSaving(state.offer) : 0;
      return t(totalBytes < 0 ? 'tray.approvalUsesMore' : 'tray.approval', {
        size: formatters.formatBytes(Math.abs(totalBytes)),
      });
    }
    default: {
      if (!state.queue) return describeSchedule(state, formatters);
      const [wait] = state.queue.waits;
      return wait ? describeWait(formatters, wait) : t('tray.starting');
    }
  }
}

function describeSchedule({ schedule }: AppState, formatters: Formatters): string {
  const { t } = formatters;
  const { paused, nextRunAt, wait } = schedule;
  if (paused) return t('tray.paused');
  if (wait) return describeWait(formatters, wait);
  return nextRunAt === null
    ? t('tray.off')
    : t('tray.nextRun', { when: formatters.formatDateTime(nextRunAt) });
}

function describeBlockingDsh({ dshProcess, schedule, queue }: AppState, { t }: Formatters): string[] {
  const isBlocking = [schedule.wait, ...(queue?.waits ?? [])].some((wait) => wait?.reason === 'dsh-running');
  if (!dshProcess || !isBlocking) return [];
  const { label, pid, isDesktop } = dshProcess;
  return [t('tray.dshProcess', { label, pid }), ...(isDesktop ? [t('tray.quitFromTray')] : [])];
}
