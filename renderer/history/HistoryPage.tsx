import './history.css';
import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PastRun, WithHome } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { createPagedListHook, type PagedListState } from '../service/lists.ts';
import { useInitialScan } from '../service/use-initial-scan.ts';
import { EmptyState } from '../ui/EmptyState.tsx';
import { ItemList } from '../ui/ItemList.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { RunItem } from './RunItem.tsx';

const useAllRuns = createPagedListHook((page) => api.listRuns(page));
const useChangingRuns = createPagedListHook(
  (page) => api.listRuns(page),
  (run) => !run.dryRun || run.outcome === 'error',
);

function RunList({ list }: { list: PagedListState<WithHome<PastRun>> }): ReactNode {
  const { t } = useFormatters();
  return (
    <Loaded list={list}>
      {(runs) =>
        runs.length > 0 ? (
          <ItemList items={runs} getKey={(run) => run.home + run.run} paging={list}>
            {(run) => <RunItem run={run} />}
          </ItemList>
        ) : (
          <EmptyState icon={History} title={t('history.empty')}>
            {t('history.emptyBody')}
          </EmptyState>
        )
      }
    </Loaded>
  );
}

const AllRuns = (): ReactNode => <RunList list={useAllRuns()} />;
const ChangingRuns = (): ReactNode => <RunList list={useChangingRuns()} />;

export function HistoryPage(): ReactNode {
  const { t } = useFormatters();
  const [showReadOnlyRuns, setShowReadOnlyRuns] = useState(false);
  useInitialScan('scan');
  return (
    <Page
      title={t('pages.history')}
      subtitle={t('history.subtitle')}
      actions={
        <label className="actions">
          <input
            type="checkbox"
            checked={showReadOnlyRuns}
            onChange={(event) => setShowReadOnlyRuns(event.target.checked)}
          />
          {t('history.showReadOnlyRuns')}
        </label>
      }
    >
      {showReadOnlyRuns ? <AllRuns /> : <ChangingRuns />}
    </Page>
  );
}
