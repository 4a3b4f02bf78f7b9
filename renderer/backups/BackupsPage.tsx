import { sumBy } from 'es-toolkit';
import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BackupSummary, BackupTotals } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { createPagedListHook, createQueryHook, useQuarantined, useSessionNames } from '../service/lists.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { useInitialScan } from '../service/use-initial-scan.ts';
import type { SessionStub } from '../state/navigation.ts';
import { Badge } from '../ui/Badge.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page, Section } from '../ui/Page.tsx';
import { SessionLink } from '../ui/SessionLink.tsx';
import { Stat, Stats } from '../ui/Stats.tsx';
import { confirmAndForget } from './forget.tsx';
import { getDeletableBytes } from './sizes.ts';

const useBackupPages = createPagedListHook((page) => api.listBackups(page));
const useBackupTotals = createQueryHook(() => api.getBackupTotals());

function Totals({ totals }: { totals: BackupTotals }): ReactNode {
  const { t, formatBytes } = useFormatters();
  const quarantined = (useQuarantined().items ?? []).filter((item) => item.isQuarantined);
  const { recordBytes, originalBytes, parityBytes } = totals;
  const quarantinedBytes = sumBy(quarantined, (item) => item.bytes);
  return (
    <Stats>
      <Stat label={t('backups.records')} value={formatBytes(recordBytes)} note={t('backups.recordsNote')} />
      <Stat
        label={t('backups.originals')}
        value={formatBytes(originalBytes)}
        note={t('backups.originalsNote')}
      />
      <Stat label={t('backups.parities')} value={formatBytes(parityBytes)} note={t('backups.paritiesNote')} />
      <Stat
        label={t('health.quarantined')}
        value={formatBytes(quarantinedBytes)}
        note={t('backups.quarantineNote')}
      />
    </Stats>
  );
}

function BackupItem({ log }: { log: BackupSummary & SessionStub }): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  return (
    <Item
      title={
        <>
          {log.logExists ? <SessionLink session={log} /> : getDisplayName(log)}{' '}
          {!log.logExists && <Badge>{t('backups.orphaned')}</Badge>}{' '}
          {log.holdsOnlyCopy && <Badge tone="warning">{t('backups.onlyCopy')}</Badge>}
        </>
      }
      actions={
        getDeletableBytes(log) > 0 && (
          <ChangeButton
            worksBesideDsh
            change={() =>
              confirmAndForget(formatters, (other) => getLogKey(other) === getLogKey(log), 'everything')
            }
          >
            {t('backups.deleteOne')}
          </ChangeButton>
        )
      }
    >
      <Facts>
        {[
          getProjectName(log),
          log.recordBytes > 0 && t('backups.record', { size: formatBytes(log.recordBytes) }),
          log.originalBytes > 0 && t('backups.original', { size: formatBytes(log.originalBytes) }),
          log.parityBytes > 0 && t('backups.parity', { size: formatBytes(log.parityBytes) }),
          log.pluginOriginalBytes > 0 &&
            t('backups.pluginOriginal', { size: formatBytes(log.pluginOriginalBytes) }),
        ]}
      </Facts>
    </Item>
  );
}

interface BulkDeletion {
  readonly label: 'deleteOrphaned' | 'deleteOriginals' | 'deleteAll';
  readonly what: 'originals' | 'everything';
  matches(log: BackupSummary): boolean;
}

const BULK_DELETIONS: readonly BulkDeletion[] = [
  { label: 'deleteOrphaned', what: 'everything', matches: (log) => !log.logExists },
  { label: 'deleteOriginals', what: 'originals', matches: (log) => log.originalBytes > 0 },
  { label: 'deleteAll', what: 'everything', matches: () => true },
];

/** The buttons apply to the whole list, including the pages that are not loaded. */
function BulkButtons({ totals }: { totals: BackupTotals }): ReactNode {
  const formatters = useFormatters();
  const hasOrphans = totals.orphanCount > 0;
  const isAvailable = {
    deleteOrphaned: hasOrphans,
    deleteOriginals: totals.originalBytes > 0,
    deleteAll: hasOrphans || totals.recordBytes + totals.originalBytes > 0,
  };
  return BULK_DELETIONS.filter(({ label }) => isAvailable[label]).map(({ label, what, matches }) => (
    <ChangeButton key={label} worksBesideDsh change={() => confirmAndForget(formatters, matches, what)}>
      {formatters.t(`backups.${label}`)}
    </ChangeButton>
  ));
}

export function BackupsPage(): ReactNode {
  const { t } = useFormatters();
  const addSessionName = useSessionNames();
  const list = useBackupPages();
  const totals = useBackupTotals().value;
  useInitialScan('scan');
  return (
    <Page title={t('pages.backups')} subtitle={t('backups.subtitle')}>
      {totals && <Totals totals={totals} />}
      <Loaded list={list}>
        {(logs) =>
          logs.length > 0 ? (
            <Section title={t('backups.bySession')} actions={totals && <BulkButtons totals={totals} />}>
              <ItemList items={logs} getKey={getLogKey} paging={list}>
                {(log) => <BackupItem log={addSessionName(log)} />}
              </ItemList>
            </Section>
          ) : (
            <EmptyState icon={Archive} title={t('backups.empty')}>
              {t('backups.emptyBody')}
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
