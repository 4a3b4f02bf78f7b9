import './health.css';
import { HeartPulse, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useFindings } from '../service/lists.ts';
import { useInitialScan } from '../service/use-initial-scan.ts';
import { TargetSetting } from '../settings/TargetSetting.tsx';
import { useAppState, useBusy } from '../state/app-state.ts';
import { runJob } from '../state/feedback.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { Diagnoses } from './Diagnoses.tsx';
import { Superseded } from './Superseded.tsx';
import { Quarantined, Repaired } from './Undoable.tsx';

function NotChecked(): ReactNode {
  const { t } = useFormatters();
  const jobKind = useAppState((state) => state.job?.kind);
  if (jobKind) return <Loading label={t(`job.working.${jobKind}`)} />;
  return (
    <EmptyState icon={HeartPulse} title={t('health.notChecked')}>
      {t('health.notCheckedBody')}
    </EmptyState>
  );
}

export function HealthPage(): ReactNode {
  const { t, formatDateTime } = useFormatters();
  const checkedAt = useAppState((state) => state.checkedAt);
  const findings = useFindings();
  const busy = useBusy();
  useInitialScan('doctor', 'scan');
  return (
    <Page
      title={t('pages.health')}
      subtitle={
        checkedAt === null ? t('health.notChecked') : t('health.checked', { when: formatDateTime(checkedAt) })
      }
      actions={
        <Button icon={RefreshCw} disabled={busy} onClick={() => runJob(api.checkHealth())}>
          {t(checkedAt === null ? 'health.checkFirst' : 'health.check')}
        </Button>
      }
    >
      <div className="card item-list">
        <TargetSetting />
      </div>
      {checkedAt === null ? (
        <NotChecked />
      ) : (
        <Loaded list={findings}>{(items) => <Diagnoses diagnoses={items} />}</Loaded>
      )}
      <Quarantined />
      <Repaired />
      <Superseded />
    </Page>
  );
}
