import './sessions.css';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { usePrefetch } from '../reader/use-prefetch.ts';
import { useAppState } from '../state/app-state.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Page } from '../ui/Page.tsx';
import { UNFILTERED, updateListView } from './list-view.ts';
import { ScanButton, Scanned } from './Scanned.tsx';
import { SessionTable } from './SessionTable.tsx';
import { Summary } from './Summary.tsx';
import { Toolbar } from './Toolbar.tsx';
import { useVisibleRows } from './use-visible-rows.ts';

function SessionList({ allRows }: { allRows: readonly SessionRow[] }): ReactNode {
  const { t } = useFormatters();
  const visible = useVisibleRows(allRows);
  usePrefetch(allRows);
  return (
    <>
      <Summary rows={allRows} />
      <Toolbar {...visible} />
      {visible.rows.length > 0 ? (
        <SessionTable rows={visible.rows} />
      ) : (
        <EmptyState
          icon={SearchX}
          title={t('sessions.noMatch')}
          action={<Button onClick={() => updateListView(UNFILTERED)}>{t('sessions.showAll')}</Button>}
        />
      )}
    </>
  );
}

export function SessionsPage(): ReactNode {
  const { t, formatDateTime } = useFormatters();
  const scannedAt = useAppState((state) => state.scannedAt);
  const isCancelled = useAppState((state) => state.cancelledKinds.includes('scan') && state.job === null);
  const unmeasuredCount = useAppState((state) => state.unmeasuredCount);
  const scanStatus =
    scannedAt === null
      ? t('sessions.notScanned')
      : t('sessions.scanned', { when: formatDateTime(scannedAt) });
  return (
    <Page
      fills
      title={t('pages.sessions')}
      subtitle={isCancelled && unmeasuredCount > 0 ? t('sessions.scanIncomplete') : scanStatus}
      actions={<ScanButton />}
    >
      <Scanned>{(rows) => <SessionList allRows={rows} />}</Scanned>
    </Page>
  );
}
