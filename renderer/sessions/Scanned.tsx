import { FolderSearch, RefreshCw, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useSessions } from '../service/lists.ts';
import { useInitialScan } from '../service/use-initial-scan.ts';
import { useAppState, useBusy } from '../state/app-state.ts';
import { runJob } from '../state/feedback.ts';
import { navigateTo } from '../state/navigation.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { Loaded } from '../ui/Loaded.tsx';

export function ScanButton(): ReactNode {
  const { t } = useFormatters();
  return (
    <Button icon={RefreshCw} disabled={useBusy()} onClick={() => runJob(api.scan())}>
      {t('sessions.scan')}
    </Button>
  );
}

function NoSessions(): ReactNode {
  const { t, formatList } = useFormatters();
  const { job, scannedAt, homes } = useAppState((state) => state);
  if (job) return <Loading label={t(`job.working.${job.kind}`)} />;
  if (scannedAt === null) {
    return (
      <EmptyState icon={ScanSearch} title={t('sessions.notScanned')}>
        {t('welcome.scanNote')}
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={FolderSearch}
      title={t('sessions.none')}
      action={<Button onClick={() => navigateTo('settings')}>{t('sessions.chooseHome')}</Button>}
    >
      {t('sessions.noneBody', { homes: formatList(homes.map((home) => home.path)) })}
    </EmptyState>
  );
}

/** Passes the rows of the last scan to `children`, or shows an empty state. */
export function Scanned({ children }: { children: (rows: readonly SessionRow[]) => ReactNode }): ReactNode {
  useInitialScan('scan');
  return (
    <Loaded list={useSessions()}>{(rows) => (rows.length > 0 ? children(rows) : <NoSessions />)}</Loaded>
  );
}
