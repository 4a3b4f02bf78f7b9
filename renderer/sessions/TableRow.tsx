import { memo } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { describeReason, STATUS_TONES } from '../results/describe.ts';
import { undoOperations } from '../results/undo.tsx';
import { getDisplayName, getProjectName } from '../service/logs.ts';
import { Badge } from '../ui/Badge.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { meetsVacuumThresholds, getPotentialSaving, getDisplayStatus, getLastUsedAt } from './rows.ts';

export const ROW_HEIGHT = 50;
export const getRowId = (index: number): string => `session-row-${index}`;

interface TableRowProps {
  readonly row: SessionRow;
  /** The parent's title. Without it, the row shows the parent's id. */
  readonly parentTitle: string | undefined;
  readonly index: number;
  readonly isSelected: boolean;
  readonly isActive: boolean;
}

function describeStatus(formatters: Formatters, row: SessionRow): string {
  const { t, formatBytes } = formatters;
  if (getDisplayStatus(row) !== 'vacuumed') return describeReason(formatters, row);
  const size = formatBytes(Math.abs(row.netSavedBytes));
  return t(row.netSavedBytes < 0 ? 'sessions.usesMore' : 'sessions.savedAlready', { size });
}

function describeOrigin({ t }: Formatters, { session }: SessionRow, parentTitle: string | undefined): string {
  if (!session?.origin) return '';
  const origin = t(`reader.origin.${session.origin}`);
  const parent = parentTitle ?? session.parentSession;
  return parent === undefined ? origin : t('sessions.originWithParent', { origin, parent });
}

function formatSaving({ t, formatBytes }: Formatters, bytes: number): string {
  if (bytes < 0) return t('sessions.usesMore', { size: formatBytes(-bytes) });
  return bytes > 0 ? formatBytes(bytes) : '–';
}

/** The table handles clicks and keys, so that the props are stable and `memo` is effective. */
export const TableRow = memo(function TableRow({
  row,
  parentTitle,
  index,
  isSelected,
  isActive,
}: TableRowProps) {
  const formatters = useFormatters();
  const { t, formatBytes, formatDay, formatDateTime } = formatters;
  const { home, undoId } = row;
  const name = getDisplayName(row);
  const status = getDisplayStatus(row);
  const saving = getPotentialSaving(row);
  const reason = describeStatus(formatters, row);
  const statusDetails = [
    reason,
    row.liveUntil !== undefined && t('sessions.liveUntil', { when: formatDateTime(row.liveUntil) }),
    status === 'skipped-restored' && t('undo.restoredSize'),
    row.message ?? row.losslessDetail,
  ];
  return (
    <div
      role="row"
      id={getRowId(index)}
      data-index={index}
      aria-rowindex={index + 2}
      aria-selected={isSelected}
      className={isActive ? 'table-row active' : 'table-row'}
      style={{ height: ROW_HEIGHT, translate: `0 ${index * ROW_HEIGHT}px` }}
    >
      <div role="gridcell" className="cell-select">
        <input
          type="checkbox"
          tabIndex={-1}
          checked={isSelected}
          readOnly
          aria-label={t('sessions.select', { name })}
        />
      </div>
      <div role="gridcell" className="cell-title">
        <div className="clipped session-name" title={name}>
          {name}
        </div>
        <div className="clipped subline" title={row.cwd}>
          {[
            row.superseded && t('sessions.olderCopy'),
            row.session?.isArchived && t('reader.archived'),
            row.inDatabase && t('sessions.inDatabase'),
            getProjectName(row),
            describeOrigin(formatters, row, parentTitle),
          ]
            .filter(Boolean)
            .join(' · ')}
        </div>
      </div>
      <div
        role="gridcell"
        className="cell-modifiedAt clipped muted"
        title={formatDateTime(getLastUsedAt(row))}
      >
        {formatDay(getLastUsedAt(row))}
      </div>
      <div role="gridcell" className="cell-bytes">
        {formatBytes(row.bytes)}
      </div>
      <div
        role="gridcell"
        className={meetsVacuumThresholds(row) && saving > 0 ? 'cell-saving worthwhile' : 'cell-saving muted'}
      >
        {formatSaving(formatters, saving)}
      </div>
      <div role="gridcell" className="cell-status">
        <div title={statusDetails.filter(Boolean).join('\n')}>
          <Badge tone={STATUS_TONES[status]}>{t(`status.${status}`)}</Badge>
          {reason && <div className="clipped subline">{reason}</div>}
        </div>
        {undoId !== undefined && (
          <ChangeButton
            variant="quiet"
            worksBesideDsh
            tabIndex={isActive ? 0 : -1}
            aria-label={t('sessions.restoreNamed', { name })}
            change={() => undoOperations(formatters, [{ home, id: undoId }])}
          >
            {t('sessions.restore')}
          </ChangeButton>
        )}
      </div>
    </div>
  );
});
