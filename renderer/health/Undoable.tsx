import type { ReactNode } from 'react';
import type { OperationRef } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { undoOperations } from '../results/undo.tsx';
import { useBackups, useQuarantined, useSessionNames } from '../service/lists.ts';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import type { SessionStub } from '../state/navigation.ts';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import { Section } from '../ui/Page.tsx';
import { SessionLink } from '../ui/SessionLink.tsx';
import { useFindingDescriptions } from './use-finding-descriptions.ts';

function UndoButton({ home, id, children }: OperationRef & { children: string }): ReactNode {
  const formatters = useFormatters();
  return <ChangeButton change={() => undoOperations(formatters, [{ home, id }])}>{children}</ChangeButton>;
}

export function Quarantined(): ReactNode {
  const { t, formatBytes, formatDateTime } = useFormatters();
  const describeFinding = useFindingDescriptions();
  const items = (useQuarantined().items ?? []).filter((item) => item.isQuarantined);
  if (items.length === 0) return null;
  return (
    <Section title={t('health.quarantined')} about={t('health.quarantinedAbout')}>
      <ItemList items={items} getKey={(item) => item.home + item.key}>
        {(item) => (
          <Item
            title={getDisplayName(item)}
            actions={
              <UndoButton home={item.home} id={item.key}>
                {t('health.restore')}
              </UndoButton>
            }
          >
            <Facts>
              {[
                getProjectName(item),
                formatDateTime(item.movedAt),
                formatBytes(item.bytes),
                item.why === 'requested' ? t('health.onRequest') : describeFinding(item.why),
              ]}
            </Facts>
            <Detail>{`${item.path} → ${item.location}`}</Detail>
          </Item>
        )}
      </ItemList>
    </Section>
  );
}

interface Repair extends SessionStub {
  readonly operationId: string;
  readonly kind: 'repair' | 'rebuild' | 'rename';
  readonly timestamp: number;
  /** If true, `path` is a directory, which the reader cannot open. */
  readonly isFolder?: boolean;
  readonly vacuumedSince?: boolean;
}

/** One row for each operation. A repair that both rewrites and renames a log is two operations. */
export function Repaired(): ReactNode {
  const { t, formatDateTime } = useFormatters();
  const addSessionName = useSessionNames();
  const renamed = (useQuarantined().items ?? [])
    .filter((item) => !item.isQuarantined)
    .map((item): Repair => ({
      ...item,
      path: item.location,
      operationId: item.key,
      kind: 'rename',
      timestamp: item.movedAt,
    }));
  const rewritten = (useBackups().items ?? [])
    .filter((log) => log.logExists)
    .flatMap((log) =>
      log.operations.flatMap(({ id, operation, at }, index): Repair[] => {
        if (operation !== 'repair' && operation !== 'rebuild') return [];
        const vacuumedSince = log.operations.slice(0, index).some((later) => later.operation === 'vacuum');
        return [{ ...log, operationId: id, kind: operation, timestamp: Date.parse(at) || 0, vacuumedSince }];
      }),
    );
  const repairs = [...renamed, ...rewritten].sort((a, b) => b.timestamp - a.timestamp);
  if (repairs.length === 0) return null;
  return (
    <Section title={t('health.repaired')} about={t('health.repairedAbout')}>
      <ItemList items={repairs} getKey={(repair) => repair.home + repair.operationId}>
        {(repair) => (
          <Item
            title={
              repair.isFolder ? (
                getDisplayName(addSessionName(repair))
              ) : (
                <SessionLink session={addSessionName(repair)} />
              )
            }
            actions={
              <UndoButton home={repair.home} id={repair.operationId}>
                {t('common.undo')}
              </UndoButton>
            }
          >
            <Facts>
              {[
                t(`undo.operation.${repair.kind}`),
                repair.timestamp > 0 && formatDateTime(repair.timestamp),
                repair.vacuumedSince && t('health.vacuumedSince'),
              ]}
            </Facts>
          </Item>
        )}
      </ItemList>
    </Section>
  );
}
