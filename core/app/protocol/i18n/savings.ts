/** The wording of figures, waits and skips that the tray, the notifications and the window share. */
import type {
  AppState,
  JobSummary,
  LoadCounts,
  Offer,
  Queue,
  Reason,
  Savings,
  Wait,
  Workload,
} from '../api.ts';
import type { Formatters } from './formatters.ts';

const MIN_REPORTED_FRACTION = 0.01;

/** A vacuum removes events from v0 and v1 logs. From v2 on DSH loads the same events, with fewer fragments. */
export function describeLoadReduction(
  { t, formatPercent, joinSentences }: Formatters,
  counts: LoadCounts,
): string {
  const getReduction = (before = 0, after = 0): number => (before > 0 ? 1 - after / before : 0);
  const events = getReduction(counts.loadedEventsBefore, counts.loadedEventsAfter);
  const fragments = getReduction(counts.streamFragmentsBefore, counts.streamFragmentsAfter);
  return joinSentences([
    events >= MIN_REPORTED_FRACTION && t('work.fewerEvents', { percent: formatPercent(events) }),
    fragments >= MIN_REPORTED_FRACTION &&
      t(events > 0 ? 'work.fewerFragments' : 'work.sameEvents', { percent: formatPercent(fragments) }),
  ]);
}

/** The one figure of a workload: what is freed once the trash has been emptied. */
export const getTotalSaving = ({ savedBytes, trashedBytes }: Savings): number => savedBytes + trashedBytes;

export function describeOfferTitle({ t, formatBytes }: Formatters, workload: Workload): string {
  const totalBytes = getTotalSaving(workload);
  const values = { count: workload.logs.length, size: formatBytes(Math.abs(totalBytes)) };
  if (totalBytes < 0) return t('work.offer.usesMore', values);
  return workload.cleanup.length > 0 ? t('work.offer.withCleanup', values) : t('work.offer.vacuum', values);
}

export function describeOffer(
  formatters: Formatters,
  offer: Offer,
  { settings }: Pick<AppState, 'settings'>,
): string {
  const { t, formatBytes, joinSentences } = formatters;
  const sessionCount = offer.cleanup.find(({ task }) => task === 'orphan-sessions')?.itemCount ?? 0;
  return joinSentences([
    offer.vacuum.savedBytes < 0 && t('work.originalsKept', { size: formatBytes(-offer.vacuum.savedBytes) }),
    offer.trashedBytes > 0 &&
      t('work.viaTrash', { size: formatBytes(offer.trashedBytes), count: settings.trashRetentionDays }),
    sessionCount > 0 && t('work.orphanSessions', { count: sessionCount }),
    describeLoadReduction(formatters, offer.vacuum),
    offer.omittedCount > 0 && t('work.omitted', { count: offer.omittedCount }),
    offer.cleanup.length > 0 ? t('work.cleanupGuarantee') : t('work.guarantee'),
  ]);
}

/** A short phrase without a full stop, such as "Waiting for DSH to close". */
export function describeWait({ t, formatDateTime }: Formatters, { reason, until }: Wait): string {
  return t(`wait.${reason}`, { when: until === undefined ? '' : formatDateTime(until) });
}

/** Names the running DSH, and says how to quit the desktop app. Empty if none is running. */
export function describeDshProcess(
  { t, joinSentences }: Formatters,
  { dshProcess }: Pick<AppState, 'dshProcess'>,
): string {
  if (!dshProcess) return '';
  const { label, pid, isDesktop } = dshProcess;
  return joinSentences([t('work.dshProcess', { label, pid }), isDesktop && t('work.quitFromTray')]);
}

/** One sentence for each reason for which a part of `queue` waits. */
export function describeQueueWaits(
  formatters: Formatters,
  { waits }: Queue,
  state: Pick<AppState, 'dshProcess'>,
): string {
  const { t, joinSentences } = formatters;
  return joinSentences([
    ...waits.map((wait) =>
      waits.length > 1
        ? t('work.waitWithCount', { wait: describeWait(formatters, wait), count: wait.itemCount })
        : t('work.sentence', { text: describeWait(formatters, wait) }),
    ),
    waits.some(({ reason }) => reason === 'dsh-running') && describeDshProcess(formatters, state),
  ]);
}

/** One sentence for each reason for which files were left unchanged, the most frequent first. */
export function describeSkips(
  { t, joinSentences }: Formatters,
  skipCounts: JobSummary['skipCounts'],
): string {
  const entries = (Object.entries(skipCounts) as [Reason, number][]).sort(([, a], [, b]) => b - a);
  return joinSentences(
    entries.map(([reason, count]) => t('work.skipped', { count, reason: t(`reason.${reason}`) })),
  );
}
