import type { ReactNode } from 'react';
import type { Diagnosis, WithHome } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { MoveRemedy } from '../move/MoveButton.tsx';
import { useSessions } from '../service/lists.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { isSelectable } from '../sessions/rows.ts';
import { VacuumButton } from '../sessions/VacuumButton.tsx';
import { Badge } from '../ui/Badge.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Facts, Item } from '../ui/ItemList.tsx';
import { SessionLink } from '../ui/SessionLink.tsx';
import { confirmAndQuarantine, confirmAndRepair } from './changes.tsx';
import { canRepair } from './findings.ts';
import { FindingView } from './FindingView.tsx';
import { MovedPath } from './MovedPath.tsx';

function Remedies({ log }: { log: WithHome<Diagnosis> }): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const row = useSessions().items?.find(({ home, path }) => path === log.path && home === log.home);
  const isDamaged = log.status === 'damaged';
  const isOversized = log.findings.some(({ kind }) => kind === 'oversized');
  const needsRepair = canRepair(log, 'damage') || canRepair(log, 'note');
  const renderRepairButton = (label: string): ReactNode => (
    <ChangeButton change={() => confirmAndRepair(formatters, [log])}>{label}</ChangeButton>
  );

  if (log.inDatabase) return <Badge>{t('reason.in-database')}</Badge>;
  // `repair` quarantines only the affected file, whereas `quarantine` moves the whole session.
  if (log.findings.some(({ remedy }) => remedy === 'quarantine'))
    return renderRepairButton(t('health.quarantine'));
  return (
    <>
      {(isDamaged || isOversized) && (
        <ChangeButton change={() => confirmAndQuarantine(formatters, log)}>
          {t('health.quarantine')}
        </ChangeButton>
      )}
      <MoveRemedy log={log} />
      {isOversized && row && isSelectable(row) && <VacuumButton rows={[row]} />}
      {needsRepair && renderRepairButton(t('health.repair'))}
      {!needsRepair && canRepair(log, 'compat') && renderRepairButton(t('health.adapt'))}
    </>
  );
}

export function DiagnosisItem({ log }: { log: WithHome<Diagnosis> }): ReactNode {
  const { formatBytes, formatDay } = useFormatters();
  const isStray = log.findings.some(({ kind }) => kind === 'stray-file');
  return (
    <div className="diagnosis">
      <Item
        title={isStray ? getDisplayName(log) : <SessionLink session={log} />}
        actions={<Remedies log={log} />}
      >
        <Facts>{[getProjectName(log), formatDay(log.modifiedAt), formatBytes(log.bytesBefore)]}</Facts>
        <MovedPath log={log} />
      </Item>
      {log.findings.map((finding, index) => (
        <FindingView key={index} finding={finding} target={log.target} />
      ))}
    </div>
  );
}
