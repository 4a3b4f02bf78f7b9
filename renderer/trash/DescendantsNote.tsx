import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessions } from '../service/lists.ts';
import { getSessionKey } from '../service/logs.ts';
import { countDescendants, type SessionRef } from './descendants.ts';

/** Says that the subagent and side descendants of `parents` stay when those are quarantined. */
export function QuarantineNote({ parents }: { parents: readonly SessionRef[] }): ReactNode {
  const { t } = useFormatters();
  const count = countDescendants(useSessions().items ?? [], parents);
  return count > 0 && <p>{t('deletion.childrenStay', { count })}</p>;
}

/** Says which sessions become orphans when the stored `entries` are deleted permanently. */
export function OrphansNote({ entries }: { entries: readonly SessionRef[] }): ReactNode {
  const { t } = useFormatters();
  const rows = useSessions().items ?? [];
  const existingKeys = new Set(rows.map(getSessionKey));
  const count = countDescendants(
    rows,
    entries.filter((entry) => !existingKeys.has(getSessionKey(entry))),
  );
  return count > 0 && <p>{t('deletion.childrenOrphaned', { count })}</p>;
}
