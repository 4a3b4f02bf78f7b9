import { type ReactNode, useMemo, useRef } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { getLastPathSegment, getDisplayName } from '../service/logs.ts';
import { getLastUsedAt } from '../sessions/rows.ts';
import { openReader } from '../state/navigation.ts';
import { useSize } from '../ui/use-size.ts';
import {
  type TreemapLayout,
  computeTreemapLayout,
  isSubagentOrSide,
  PROJECT_LABEL_HEIGHT,
} from './layout.ts';

/** A narrower label would show only an ellipsis. */
const MIN_LABEL_WIDTH = 56;
const LINE_HEIGHT = 18;
/** The label of a group wraps in a tile that fits this many lines. */
const MIN_WRAPPED_LINES = 7;

interface TreemapProps {
  readonly rows: readonly SessionRow[];
  readonly onZoom: (rows: readonly SessionRow[]) => void;
}

/** `rows` are sorted by last use. The qualifier of a group is its date range. */
function describeTile(
  { t, formatDay }: Formatters,
  rows: readonly SessionRow[],
): { name: string; qualifier?: string } {
  const [first, last] = [rows[0], rows.at(-1)] as [SessionRow, SessionRow];
  if (rows.length === 1)
    return { name: getDisplayName(first), qualifier: first.superseded ? t('sessions.olderCopy') : undefined };
  return {
    name: t(rows.every(isSubagentOrSide) ? 'space.subagents' : 'space.smaller', { count: rows.length }),
    qualifier: [...new Set([first, last].map((row) => formatDay(getLastUsedAt(row))))].join(' – '),
  };
}

type TileButtonProps = Omit<TreemapLayout['tiles'][number], 'key'> & Pick<TreemapProps, 'onZoom'>;

function TileButton({ rows, bytes, saving, box, onZoom }: TileButtonProps): ReactNode {
  const formatters = useFormatters();
  const { t, formatBytes } = formatters;
  const { name, qualifier } = describeTile(formatters, rows);
  const label = t(saving > 0 ? 'space.tileWithSaving' : 'space.tile', {
    name: qualifier ? t('space.qualifiedName', { name, qualifier }) : name,
    size: formatBytes(bytes),
    saving: formatBytes(saving),
  });
  const lineCount = box.width >= MIN_LABEL_WIDTH ? Math.floor((box.height - 8) / LINE_HEIGHT) : 0;
  return (
    <button
      type="button"
      className={rows.length > 1 ? 'tile group' : 'tile'}
      data-wraps={rows.length > 1 && lineCount >= MIN_WRAPPED_LINES}
      style={box}
      title={label}
      aria-label={label}
      onClick={() => (rows.length > 1 ? onZoom(rows) : openReader(rows[0] as SessionRow))}
    >
      {saving > 0 && <span className="tile-saving" style={{ height: `${(100 * saving) / bytes}%` }} />}
      {lineCount >= 1 && <span className="clipped tile-name">{name}</span>}
      {lineCount >= 2 && <span className="clipped tile-fact">{formatBytes(bytes)}</span>}
      {lineCount >= 3 && qualifier && <span className="clipped tile-fact">{qualifier}</span>}
    </button>
  );
}

export function Treemap({ rows, onZoom }: TreemapProps): ReactNode {
  const { t, formatBytes } = useFormatters();
  const area = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(area);
  const { projects, tiles } = useMemo(
    () => computeTreemapLayout(width > 0 ? rows : [], width, height),
    [rows, width, height],
  );
  const getProjectLabel = (cwd: string | null): string =>
    cwd === null ? t('space.otherProjects') : getLastPathSegment(cwd) || t('space.noProject');
  return (
    <div ref={area} className="treemap">
      {projects
        .filter(({ box }) => box.width >= MIN_LABEL_WIDTH)
        .map(({ cwd, bytes, box }) => (
          <div
            key={JSON.stringify(cwd)}
            className="clipped project-label"
            title={cwd ?? undefined}
            style={{ ...box, height: Math.min(box.height, PROJECT_LABEL_HEIGHT) }}
          >
            <strong>{getProjectLabel(cwd)}</strong> <span className="muted">{formatBytes(bytes)}</span>
          </div>
        ))}
      {tiles.map(
        ({ key, ...tile }) =>
          tile.box.width > 0 && tile.box.height > 0 && <TileButton key={key} {...tile} onZoom={onZoom} />,
      )}
    </div>
  );
}
