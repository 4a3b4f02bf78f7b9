import { sumBy, uniqBy } from 'es-toolkit';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { JobResult, SessionRow } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useSessions } from '../service/lists.ts';
import { getSessionKey, toLogRef } from '../service/logs.ts';
import { clearSelection } from '../sessions/list-view.ts';
import { useAppState } from '../state/app-state.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { getParentKey } from './descendants.ts';
import { listPlannedSessions, SessionPlan } from './SessionPlan.tsx';

const DAY_MS = 86_400_000;

function DeletionPlan({ preview, rows }: { preview: JobResult; rows: readonly SessionRow[] }): ReactNode {
  const { t, formatBytes, formatDay } = useFormatters();
  const retentionDays = useAppState(({ settings }) => settings.trashRetentionDays);
  const planned = listPlannedSessions('deletion', preview);
  const deletedKeys = new Set(planned.map(getSessionKey));
  const remainingKeys = new Set(useSessions().items?.map(getSessionKey)).difference(deletedKeys);
  const detachedCount = uniqBy(rows, getSessionKey).filter(
    (row) => deletedKeys.has(getSessionKey(row)) && remainingKeys.has(getParentKey(row) ?? ''),
  ).length;
  return (
    <>
      <p>
        {t('deletion.retention', {
          size: formatBytes(sumBy(planned, ({ trashedBytes = 0 }) => trashedBytes)),
          count: retentionDays,
          date: formatDay(preview.finishedAt + retentionDays * DAY_MS),
        })}
      </p>
      {detachedCount > 0 && <p>{t('deletion.parentStays', { count: detachedCount })}</p>}
      <SessionPlan operation="deletion" preview={preview} selected={rows} />
    </>
  );
}

/** Moves the sessions of `rows`, with their subagent and side descendants, to the trash after a confirmation. */
export function DeleteButton({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const { t } = useFormatters();

  async function confirmAndDelete(): Promise<JobResult | null> {
    const logs = rows.map(toLogRef);
    const preview = await api.deleteSessions({ logs, preview: true });
    const count = listPlannedSessions('deletion', preview).length;
    if (preview.outcome !== 'done' || count === 0) return preview;
    const isConfirmed = await askConfirmation({
      title: t('deletion.title', { count }),
      body: <DeletionPlan preview={preview} rows={rows} />,
      confirmLabel: t('deletion.confirm'),
    });
    if (!isConfirmed) return null;
    clearSelection();
    return api.deleteSessions({ logs });
  }

  return (
    <ChangeButton icon={Trash2} change={confirmAndDelete}>
      {t('deletion.delete')}
    </ChangeButton>
  );
}
