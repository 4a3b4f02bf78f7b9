import { sumBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import type { Diagnosis, WithHome, JobResult, SessionRow } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { api } from '../service/connection.ts';
import { useSessionNames } from '../service/lists.ts';
import { getDisplayName, toLogRef } from '../service/logs.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { QuarantineNote } from '../trash/DescendantsNote.tsx';
import { Item, ItemList } from '../ui/ItemList.tsx';
import { listRepairableFindings } from './findings.ts';
import { FindingView } from './FindingView.tsx';
import { MovedPath } from './MovedPath.tsx';

type Log = WithHome<Diagnosis>;

function RepairPlan({ logs }: { logs: readonly Log[] }): ReactNode {
  const addSessionName = useSessionNames();
  return (
    <ItemList items={logs.map(addSessionName)} getKey={getLogKey}>
      {(log) => (
        <Item title={getDisplayName(log)}>
          <MovedPath log={log} />
          {listRepairableFindings(log).map((finding, index) => (
            <FindingView key={index} finding={finding} target={log.target} brief />
          ))}
        </Item>
      )}
    </ItemList>
  );
}

/**
 * Repairs the damage and whatever else the target release refuses, in one step. Confirms the plan from a new dry
 * run, since the last check may be stale. Resolves to null if declined.
 */
export async function confirmAndRepair(
  { t, joinSentences }: Formatters,
  logs: readonly Log[],
): Promise<JobResult | null> {
  const preview = await api.repair({ logs: logs.map(toLogRef), compat: true, preview: true });
  const planned = preview.files.filter(
    ({ status }) => status === 'would-repair' || status === 'would-quarantine',
  );
  if (preview.outcome !== 'done' || planned.length === 0) return preview;
  const severities = new Set(planned.flatMap(listRepairableFindings).map(({ severity }) => severity));
  const repairKey = severities.has('compat') && !severities.has('damage') ? 'adapt' : 'repair';
  const actionKey = planned.every(({ status }) => status === 'would-quarantine') ? 'quarantine' : repairKey;
  const isConfirmed = await askConfirmation({
    title: t(`health.${actionKey}Title`, { count: planned.length }),
    body: (
      <>
        <p>
          {joinSentences([
            severities.has('compat') && t('health.adaptWarning', { target: planned[0]?.target }),
            t('health.undoable'),
          ])}
        </p>
        <QuarantineNote parents={planned.filter(({ status }) => status === 'would-quarantine')} />
        <RepairPlan logs={planned} />
      </>
    ),
    confirmLabel: t(`health.${actionKey}Now`),
  });
  return isConfirmed ? api.repair({ logs: planned.map(toLogRef), compat: true }) : null;
}

export async function confirmAndQuarantine({ t }: Formatters, log: Log): Promise<JobResult | null> {
  const isConfirmed = await askConfirmation({
    title: t('health.quarantineNamed', { name: getDisplayName(log) }),
    body: (
      <>
        <p>{t('health.quarantineBody')}</p>
        <QuarantineNote parents={[log]} />
      </>
    ),
    confirmLabel: t('health.quarantineNow'),
  });
  return isConfirmed ? api.quarantine({ logs: [toLogRef(log)] }) : null;
}

export async function confirmAndPrune(
  { t, formatBytes }: Formatters,
  rows: readonly SessionRow[],
): Promise<JobResult | null> {
  const isConfirmed = await askConfirmation({
    title: t('health.removeTitle', {
      count: rows.length,
      size: formatBytes(sumBy(rows, (row) => row.bytes)),
    }),
    body: <p>{t('health.removeBody')}</p>,
    confirmLabel: t('health.removeNow'),
    isIrreversible: true,
  });
  return isConfirmed ? api.removeSuperseded({ logs: rows.map(toLogRef) }) : null;
}
