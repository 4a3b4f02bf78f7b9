import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessions } from '../service/lists.ts';
import { getDisplayName } from '../service/logs.ts';
import { openReader } from '../state/navigation.ts';

/** Opens the parent session. Shows only its `id` if it is not in the session list. */
export function ParentLink({ home, id }: { readonly home: string; readonly id: string }): ReactNode {
  const { t } = useFormatters();
  const parent = useSessions().items?.find((row) => row.home === home && row.id === id && !row.superseded);
  return (
    <p className="muted reader-parent">
      {t('reader.parentSession')}
      {parent ? (
        <button type="button" className="clipped" title={id} onClick={() => openReader(parent)}>
          {getDisplayName(parent)}
        </button>
      ) : (
        <span className="clipped">{id}</span>
      )}
    </p>
  );
}
