import './trash.css';
import { partition } from 'es-toolkit';
import type { ReactNode } from 'react';
import type { FileStatus, JobResult } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { FileResults } from '../results/FileResults.tsx';
import { useSessionNames } from '../service/lists.ts';
import { getDisplayName, getProjectName, getSessionKey } from '../service/logs.ts';
import { Facts, Item, ItemList } from '../ui/ItemList.tsx';
import type { SessionRef } from './descendants.ts';

type Files = JobResult['files'];

function SessionGroup({ heading, files }: { heading: string; files: Files }): ReactNode {
  const { formatBytes } = useFormatters();
  const addSessionName = useSessionNames();
  if (files.length === 0) return null;
  return (
    <>
      <h3 className="plan-heading">{heading}</h3>
      <ItemList items={files.map(addSessionName)} getKey={getLogKey}>
        {(file) => (
          <Item title={getDisplayName(file)}>
            <Facts>{[getProjectName(file), formatBytes(file.bytesBefore)]}</Facts>
          </Item>
        )}
      </ItemList>
    </>
  );
}

const PLANNED_STATUSES = { deletion: 'would-trash', move: 'would-move' } satisfies Record<string, FileStatus>;

type Operation = keyof typeof PLANNED_STATUSES;

export const listPlannedSessions = (operation: Operation, { files }: JobResult): Files =>
  files.filter(({ status }) => status === PLANNED_STATUSES[operation]);

interface SessionPlanProps {
  readonly operation: Operation;
  readonly preview: JobResult;
  readonly selected: readonly SessionRef[];
}

/** Groups the results of `preview` into the descendants that are included, the `selected`, and the refused. */
export function SessionPlan({ operation, preview, selected }: SessionPlanProps): ReactNode {
  const { t } = useFormatters();
  const selectedKeys = new Set(selected.map(getSessionKey));
  const [planned, refused] = partition(preview.files, ({ status }) => status === PLANNED_STATUSES[operation]);
  const [roots, descendants] = partition(planned, (file) => selectedKeys.has(getSessionKey(file)));
  return (
    <>
      <SessionGroup
        heading={t(`${operation}.descendants`, { count: descendants.length })}
        files={descendants}
      />
      <SessionGroup heading={t('deletion.selected', { count: roots.length })} files={roots} />
      {refused.length > 0 && (
        <>
          <h3 className="plan-heading">{t('deletion.refused', { count: refused.length })}</h3>
          <FileResults files={refused} />
        </>
      )}
    </>
  );
}
