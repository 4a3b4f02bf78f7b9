import { sumBy } from 'es-toolkit';
import type { WithHome, JobResult, BackupSummary } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { api } from '../service/connection.ts';
import { toLogRef } from '../service/logs.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { getDeletableBytes } from './sizes.ts';

/**
 * Lists the backups again, because a log deleted since they were shown makes its original the only copy. Logs with
 * `holdsOnlyCopy` are deleted only when no others match, under a separate confirmation.
 */
export async function confirmAndForget(
  { t, formatBytes }: Formatters,
  matches: (log: WithHome<BackupSummary>) => boolean,
  what: 'originals' | 'everything',
): Promise<JobResult | null> {
  const selected = (await api.listBackups()).filter((log) => matches(log) && getDeletableBytes(log) > 0);
  if (selected.length === 0) return null;
  const force = selected.every((log) => log.holdsOnlyCopy);
  const logs = force ? selected : selected.filter((log) => !log.holdsOnlyCopy);
  const skippedCount = selected.length - logs.length;
  const bytes = sumBy(logs, what === 'originals' ? (log) => log.originalBytes : getDeletableBytes);
  const isConfirmed = await askConfirmation({
    title: t(`backups.${what}Title`, { count: logs.length, size: formatBytes(bytes) }),
    body: (
      <>
        {force && (
          <p>
            <strong>{t('backups.onlyCopyBody')}</strong>
          </p>
        )}
        <p>{t(`backups.${what}Body`)}</p>
        {skippedCount > 0 && <p>{t('backups.onlyCopySkipped', { count: skippedCount })}</p>}
      </>
    ),
    confirmLabel: t(force ? 'backups.deleteOnlyCopy' : 'backups.deleteNow'),
    isIrreversible: true,
  });
  return isConfirmed ? api.forget({ logs: logs.map(toLogRef), what, force }) : null;
}
