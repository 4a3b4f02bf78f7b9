import { sumBy } from 'es-toolkit';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TrashItem, WithHome } from '../../core/app/protocol/api.ts';
import { describeTask } from '../cleanup/tasks.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { undoOperations } from '../results/undo.tsx';
import { api } from '../service/connection.ts';
import { createPagedListHook, createQueryHook, useQuarantined } from '../service/lists.ts';
import { getDisplayName, getLastPathSegment, getProjectName } from '../service/logs.ts';
import { useAppState } from '../state/app-state.ts';
import { navigateTo } from '../state/navigation.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page, Section } from '../ui/Page.tsx';
import { confirmAndEmptyQuarantine, confirmAndEmptyTrash } from './delete-permanently.tsx';

const useTrash = createPagedListHook((page) => api.listTrash(page));
const useTrashTotals = createQueryHook(() => api.getTrashTotals());

function TrashEntry({ item }: { item: WithHome<TrashItem> }): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes, formatDay, formatDateTime } = formatters;
  const { home, key, kind, why, path } = item;
  const name = kind === 'file' && !item.title ? getLastPathSegment(path) : getDisplayName(item);
  return (
    <Item
      title={
        <>
          {name}
          <Badge>
            {why === 'requested' ? t('trash.deletedSession') : describeTask(formatters, why).label}
          </Badge>
        </>
      }
      actions={
        <ChangeButton
          aria-label={t('trash.restoreNamed', { name })}
          change={() => undoOperations(formatters, [{ home, id: key }])}
        >
          {t('trash.restore')}
        </ChangeButton>
      }
    >
      <Facts>
        {[
          getProjectName(item),
          formatBytes(item.bytes),
          t('trash.movedAt', { when: formatDateTime(item.movedAt) }),
          t('trash.expiresAt', { when: formatDay(item.expiresAt) }),
        ]}
      </Facts>
      {kind !== 'session' && <Detail>{path}</Detail>}
    </Item>
  );
}

function TrashContents(): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  const trash = useTrash();
  const totals = useTrashTotals().value;
  const renderEntries = (items: readonly WithHome<TrashItem>[]): ReactNode => (
    <Section
      title={t('trash.contents')}
      about={
        totals
          ? `${t('cleanup.items', { count: totals.itemCount })} · ${formatBytes(totals.bytes)}`
          : undefined
      }
      actions={
        <ChangeButton worksBesideDsh change={() => confirmAndEmptyTrash(formatters)}>
          {t('trash.emptyNow')}
        </ChangeButton>
      }
    >
      <ItemList items={items} paging={trash} getKey={({ home, key }) => home + key}>
        {(item) => <TrashEntry item={item} />}
      </ItemList>
    </Section>
  );
  const emptyState = (
    <EmptyState icon={Trash2} title={t('trash.empty')}>
      {t('trash.emptyBody')}
    </EmptyState>
  );
  return <Loaded list={trash}>{(items) => (items.length > 0 ? renderEntries(items) : emptyState)}</Loaded>;
}

function QuarantineSummary(): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  const entries = (useQuarantined().items ?? []).filter(({ isQuarantined }) => isQuarantined);
  if (entries.length === 0) return null;
  const size = formatBytes(sumBy(entries, ({ bytes }) => bytes));
  return (
    <Section title={t('trash.quarantine')} about={t('trash.quarantineAbout')}>
      <div className="card item-list">
        <Item
          title={`${t('cleanup.items', { count: entries.length })} · ${size}`}
          actions={
            <>
              <Button variant="quiet" onClick={() => navigateTo('health')}>
                {t('trash.openHealth')}
              </Button>
              <ChangeButton worksBesideDsh change={() => confirmAndEmptyQuarantine(formatters, entries)}>
                {t('trash.emptyQuarantine')}
              </ChangeButton>
            </>
          }
        />
      </div>
    </Section>
  );
}

export function TrashPage(): ReactNode {
  const { t } = useFormatters();
  const retentionDays = useAppState(({ settings }) => settings.trashRetentionDays);
  return (
    <Page title={t('pages.trash')} subtitle={t('trash.subtitle', { count: retentionDays })}>
      <TrashContents />
      <QuarantineSummary />
    </Page>
  );
}
