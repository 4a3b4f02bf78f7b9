import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagnosis, WithHome } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { FileResults } from '../results/FileResults.tsx';
import { useSessionNames } from '../service/lists.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { ItemList } from '../ui/ItemList.tsx';
import { Section } from '../ui/Page.tsx';
import { confirmAndRepair } from './changes.tsx';
import { DiagnosisItem } from './DiagnosisItem.tsx';
import { canRepair } from './findings.ts';

type Log = WithHome<Diagnosis>;

function DiagnosisList({ logs }: { logs: readonly Log[] }): ReactNode {
  return (
    <ItemList items={logs} getKey={getLogKey}>
      {(log) => <DiagnosisItem log={log} />}
    </ItemList>
  );
}

function NoDamage(): ReactNode {
  const { t } = useFormatters();
  return (
    <div className="card all-clear">
      <span className="emblem tone-good">
        <ShieldCheck />
      </span>
      <div>
        <h2>{t('health.noDamage')}</h2>
        <p className="muted">{t('health.noDamageBody')}</p>
      </div>
    </div>
  );
}

const getSortRank = (log: Log): number =>
  Number(log.findings.some(({ effects }) => Object.values(effects).includes('breaks-list')));

/** The results of a health check, grouped by severity. */
export function Diagnoses({ diagnoses }: { diagnoses: readonly Log[] }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const addSessionName = useSessionNames();
  const {
    damaged = [],
    incompatible = [],
    notes = [],
    unchecked = [],
  } = Object.groupBy(diagnoses.map(addSessionName), (log) => {
    if (log.status === 'damaged' || log.status === 'incompatible') return log.status;
    return log.findings.length > 0 ? 'notes' : 'unchecked';
  });
  const repairable = damaged.filter((log) => canRepair(log, 'damage'));
  const adaptable = incompatible.filter((log) => canRepair(log, 'compat'));
  return (
    <>
      {damaged.length + incompatible.length + unchecked.length === 0 && <NoDamage />}
      {damaged.length > 0 && (
        <Section
          title={t('health.damaged')}
          about={t('health.damagedAbout')}
          actions={
            repairable.length > 1 && (
              <ChangeButton variant="primary" change={() => confirmAndRepair(formatters, repairable)}>
                {t('health.repairAll')}
              </ChangeButton>
            )
          }
        >
          <DiagnosisList logs={damaged.toSorted((a, b) => getSortRank(b) - getSortRank(a))} />
        </Section>
      )}
      {unchecked.length > 0 && (
        <Section title={t('health.unchecked')}>
          <FileResults files={unchecked} />
        </Section>
      )}
      {incompatible.length > 0 && (
        <Section
          title={t('health.incompatible', { target: incompatible[0]?.target })}
          about={t('health.incompatibleAbout')}
          actions={
            adaptable.length > 1 && (
              <ChangeButton change={() => confirmAndRepair(formatters, adaptable)}>
                {t('health.adaptAll')}
              </ChangeButton>
            )
          }
        >
          <DiagnosisList logs={incompatible} />
        </Section>
      )}
      {notes.length > 0 && (
        <Section title={t('health.notes')}>
          <DiagnosisList logs={notes} />
        </Section>
      )}
    </>
  );
}
