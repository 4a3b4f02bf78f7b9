import type { ReactNode } from 'react';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessions } from '../service/lists.ts';
import { getProjectName } from '../service/logs.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { Section } from '../ui/Page.tsx';
import { SessionLink } from '../ui/SessionLink.tsx';
import { confirmAndPrune } from './changes.tsx';

export function Superseded(): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  const rows = (useSessions().items ?? []).filter((row) => row.superseded).sort((a, b) => b.bytes - a.bytes);
  if (rows.length === 0) return null;
  return (
    <Section
      title={t('health.superseded')}
      about={t('health.supersededAbout')}
      actions={
        rows.length > 1 && (
          <ChangeButton change={() => confirmAndPrune(formatters, rows)}>
            {t('health.removeAll')}
          </ChangeButton>
        )
      }
    >
      <ItemList items={rows} getKey={getLogKey}>
        {(row) => (
          <Item
            title={<SessionLink session={row} />}
            actions={
              <ChangeButton change={() => confirmAndPrune(formatters, [row])}>
                {t('health.remove')}
              </ChangeButton>
            }
          >
            <Facts>
              {[getProjectName(row), t('health.format', { version: row.version }), formatBytes(row.bytes)]}
            </Facts>
          </Item>
        )}
      </ItemList>
    </Section>
  );
}
