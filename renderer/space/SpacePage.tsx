import './space.css';
import { Ruler } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { HomeUsage, JobResult, SessionRow } from '../../core/app/protocol/api.ts';
import { CleanButton } from '../cleanup/CleanButton.tsx';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useSessions, useUsage } from '../service/lists.ts';
import { useInitialScan } from '../service/use-initial-scan.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { Categories } from './Categories.tsx';
import { SessionMap } from './SessionMap.tsx';
import { listCurrentLogs, sumCategories } from './usage.ts';
import { UsageSummary } from './UsageSummary.tsx';

/** Runs the previews of the vacuum and the cleanup. Resolves to null if both complete. */
async function measureSavings(): Promise<JobResult | null> {
  const scan = await api.scan();
  const result = scan.outcome === 'done' ? await api.previewCleanup() : scan;
  return result.outcome === 'done' ? null : result;
}

function Usage({ usages, rows }: { usages: readonly HomeUsage[]; rows: readonly SessionRow[] }): ReactNode {
  const currentLogs = useMemo(() => listCurrentLogs(usages, rows), [usages, rows]);
  const categories = sumCategories(usages, currentLogs);
  return (
    <>
      <UsageSummary usages={usages} categories={categories} />
      <Categories categories={categories} rows={currentLogs} />
      {rows.length > 0 && <SessionMap rows={rows} />}
    </>
  );
}

export function SpacePage(): ReactNode {
  const { t } = useFormatters();
  useInitialScan('scan');
  const { value, ...usageQuery } = useUsage();
  const rows = useSessions().items ?? [];
  return (
    <Page
      title={t('pages.space')}
      subtitle={t('space.subtitle')}
      actions={
        <>
          <ChangeButton icon={Ruler} worksBesideDsh change={measureSavings}>
            {t('space.measure')}
          </ChangeButton>
          <CleanButton />
        </>
      }
    >
      <Loaded list={{ ...usageQuery, items: value }}>
        {(usages) => <Usage usages={usages} rows={rows} />}
      </Loaded>
    </Page>
  );
}
