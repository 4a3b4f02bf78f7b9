import type { ReactNode } from 'react';
import type { JobResult, SessionRow } from '../../core/app/protocol/api.ts';
import { describeLoadReduction, describeOfferTitle } from '../../core/app/protocol/i18n/savings.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { toLogRef } from '../service/logs.ts';
import { useAppState } from '../state/app-state.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { clearSelection } from './list-view.ts';
import { computeSavings } from './rows.ts';

/** Follows the state while the dialog is open, since DSH may start or exit meanwhile. */
function VacuumPlan({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes, joinSentences } = formatters;
  const { dsh, schedule, areSettingsInvalid } = useAppState((state) => state);
  const savings = computeSavings(rows);
  const restoredCount = rows.filter(({ status }) => status === 'skipped-restored').length;
  return (
    <>
      <p>
        {joinSentences([
          savings.savedBytes < 0 && t('work.originalsKept', { size: formatBytes(-savings.savedBytes) }),
          rows.every((row) => row.isMeasured) && describeLoadReduction(formatters, savings),
          restoredCount > 0 && t('sessions.includesRestored', { count: restoredCount }),
          t('work.guarantee'),
        ])}
      </p>
      <p className="muted">
        {joinSentences([
          t('sessions.rechecked'),
          dsh === 'running' && t('sessions.besideDsh'),
          dsh === 'unknown' && t('sessions.waitsForDshStatus'),
          schedule.paused && t('sessions.waitsForResume'),
          areSettingsInvalid && t('sessions.waitsForSettings'),
        ])}
      </p>
    </>
  );
}

export function VacuumButton({
  rows,
  isPrimary,
}: {
  rows: readonly SessionRow[];
  isPrimary?: boolean;
}): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const count = rows.length;

  async function confirmAndVacuum(): Promise<JobResult | null> {
    const vacuum = computeSavings(rows);
    const logs = rows.map(toLogRef);
    const workload = { logs, vacuum, savedBytes: vacuum.savedBytes, trashedBytes: 0, cleanup: [] };
    const isConfirmed = await askConfirmation({
      title: rows.every((row) => row.isMeasured && row.savedBytes !== 0)
        ? describeOfferTitle(formatters, workload)
        : t('sessions.vacuumUnmeasured', { count }),
      body: <VacuumPlan rows={rows} />,
      confirmLabel: t('work.approveVacuum'),
    });
    if (!isConfirmed) return null;
    clearSelection();
    return api.vacuum({ logs });
  }

  return (
    <ChangeButton
      variant={isPrimary ? 'primary' : 'plain'}
      worksBesideDsh
      disabled={count === 0}
      change={confirmAndVacuum}
    >
      {count === 0 ? t('sessions.vacuumNone') : t('sessions.vacuum', { count })}
    </ChangeButton>
  );
}
