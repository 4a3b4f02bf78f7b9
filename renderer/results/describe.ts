import { sumBy } from 'es-toolkit';
import type { FileResult, FileStatus, JobSummary } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { describeSkips } from '../../core/app/protocol/i18n/savings.ts';
import type { Tone } from '../ui/Badge.tsx';

export const STATUS_TONES: Record<FileStatus, Tone> = {
  'would-vacuum': 'accent',
  vacuumed: 'good',
  'below-threshold': 'neutral',
  'skipped-live': 'neutral',
  'skipped-restored': 'neutral',
  deferred: 'neutral',
  unsupported: 'neutral',
  'verify-failed': 'warning',
  unreadable: 'danger',
  'unreadable-tail': 'warning',
  unparsable: 'danger',
  'prune-failed': 'warning',
  error: 'danger',
  'would-restore': 'accent',
  restored: 'good',
  'nothing-to-restore': 'neutral',
  'restore-refused': 'warning',
  healthy: 'neutral',
  oversized: 'neutral',
  incompatible: 'warning',
  damaged: 'danger',
  'would-repair': 'accent',
  repaired: 'good',
  'would-quarantine': 'accent',
  quarantined: 'good',
  'would-trash': 'accent',
  trashed: 'good',
  'would-move': 'accent',
  moved: 'good',
  'nothing-to-move': 'neutral',
  'move-refused': 'warning',
  retained: 'neutral',
  'would-remove': 'accent',
  removed: 'good',
  'remove-refused': 'warning',
};

export const isProblem = (status: FileStatus): boolean =>
  STATUS_TONES[status] === 'warning' || STATUS_TONES[status] === 'danger';

export function describeReason({ t }: Formatters, file: Pick<FileResult, 'reason' | 'lossless'>): string {
  if (file.reason) return t(`reason.${file.reason}`);
  return file.lossless ? t(`lossless.${file.lossless}`) : '';
}

type JobOutcome = Pick<JobSummary, 'kind' | 'trigger' | 'dryRun' | 'outcome' | 'totals' | 'statusCounts'>;

/** The user selects files explicitly, so every skip counts. Scheduled and CLI runs skip files routinely. */
export const countUnchanged = ({ trigger, dryRun, totals }: JobOutcome): number =>
  trigger === 'user' && !dryRun ? totals.files - totals.changed : totals.failed;

/** An approval may vacuum and clean up in one job. */
function describeSpaceChanges({ t, formatBytes }: Formatters, job: JobOutcome): (string | false)[] {
  const { changed, savedBytes, trashedBytes = 0 } = job.totals;
  const cleanedCount = (job.statusCounts.trashed ?? 0) + (job.statusCounts.removed ?? 0);
  const count = changed - cleanedCount;
  const size = formatBytes(Math.abs(savedBytes));
  if (cleanedCount === 0 && savedBytes >= 0) return [t('outcome.changed.vacuum', { count, size })];
  return [
    count > 0 && t('outcome.vacuumed', { count }),
    cleanedCount > 0 && t('outcome.changed.clean', { count: cleanedCount }),
    savedBytes > 0 && t('outcome.freed', { size }),
    savedBytes < 0 && t('outcome.usesMore', { size }),
    trashedBytes > 0 && t('outcome.freedLater', { size: formatBytes(trashedBytes) }),
  ];
}

function describeChanges(formatters: Formatters, job: JobOutcome): (string | false)[] {
  const { t, formatBytes } = formatters;
  const { kind, totals } = job;
  if (kind === 'scan' || kind === 'doctor' || job.dryRun || totals.changed === 0) return [];
  if (kind === 'vacuum' || kind === 'clean') return describeSpaceChanges(formatters, job);
  // A repair quarantines the files that it cannot rewrite.
  const quarantinedCount = kind === 'repair' ? (job.statusCounts.quarantined ?? 0) : 0;
  const count = totals.changed - quarantinedCount;
  return [
    count > 0 && t(`outcome.changed.${kind}`, { count }),
    quarantinedCount > 0 && t('outcome.changed.quarantine', { count: quarantinedCount }),
    !!totals.trashedBytes && t('outcome.freedLater', { size: formatBytes(totals.trashedBytes) }),
  ];
}

/** Describes how the job ended, what it changed, and how many files it left unchanged. */
export function describeJob(formatters: Formatters, job: JobOutcome): string {
  const { t, joinSentences } = formatters;
  const { outcome, trigger } = job;
  const changes = describeChanges(formatters, job);
  const unchangedCount = countUnchanged(job);
  return joinSentences([
    outcome !== 'done' && t(`outcome.ended.${outcome}`),
    isBlocked(job) && trigger === 'schedule' && t('outcome.resumes'),
    ...changes,
    unchangedCount > 0 && t('outcome.unchangedCount', { count: unchangedCount }),
    outcome === 'done' && changes.length === 0 && unchangedCount === 0 && t('outcome.unchanged'),
  ]);
}

export const isBlocked = ({ outcome }: JobOutcome): boolean =>
  outcome === 'dsh-running' || outcome === 'busy';

interface JobDetails extends Pick<JobSummary, 'skipCounts'> {
  readonly files?: readonly FileResult[];
  readonly laterVacuumCount?: number;
}

/** Describes each reason for a skip, and the side effects of an undo. */
export function describeJobDetails(formatters: Formatters, job: JobDetails): string {
  const { t, joinSentences } = formatters;
  const { files = [], laterVacuumCount = 0 } = job;
  const restoredFiles = files.filter(({ status }) => status === 'restored');
  const turnCount = sumBy(restoredFiles, ({ laterTurns = 0 }) => laterTurns);
  return joinSentences([
    describeSkips(formatters, job.skipCounts),
    turnCount > 0 && t('undo.removedTurns', { count: turnCount }),
    restoredFiles.length > 0 && laterVacuumCount > 0 && t('undo.undoneLater', { count: laterVacuumCount }),
    restoredFiles.some(({ undoes }) => undoes?.at(-1)?.operation === 'vacuum') && t('undo.restoredSize'),
  ]);
}
