import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useRef } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useSessionNames } from '../service/lists.ts';
import { useListView } from './list-view.ts';
import { TableHeader } from './TableHeader.tsx';
import { ROW_HEIGHT, getRowId, TableRow } from './TableRow.tsx';
import { useTableInput } from './use-table-input.ts';

const HEADER_HEIGHT = 34;

export function SessionTable({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const { t } = useFormatters();
  const { selected, query, filter, selectors, order } = useListView();
  const addSessionName = useSessionNames();
  const getParentTitle = ({ home, session }: SessionRow): string | undefined =>
    session?.parentSession &&
    (addSessionName({ home, id: session.parentSession }).title?.trim() || undefined);
  const grid = useRef<HTMLDivElement>(null);
  const { activeIndex, onKeyDown, ...mouse } = useTableInput(rows, (index) =>
    virtualizer.scrollToIndex(index),
  );
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not used
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => grid.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    overscan: 6,
    // The active row is always rendered, because `aria-activedescendant` refers to it.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), activeIndex])].sort((a, b) => a - b),
  });
  useEffect(() => void grid.current?.scrollTo(0, 0), [query, filter, selectors, order]);

  return (
    <div className="card table">
      <span id="table-keys" hidden>
        {t('sessions.keys')}
      </span>
      <div
        ref={grid}
        role="grid"
        tabIndex={0}
        aria-label={t('pages.sessions')}
        aria-describedby="table-keys"
        aria-multiselectable
        aria-rowcount={rows.length + 1}
        aria-activedescendant={getRowId(activeIndex)}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" className="table-head" style={{ height: HEADER_HEIGHT }}>
          <TableHeader rows={rows} />
        </div>
        <div role="rowgroup" className="table-body" style={{ height: rows.length * ROW_HEIGHT }} {...mouse}>
          {virtualizer.getVirtualItems().map(({ index }) => {
            const row = rows[index] as SessionRow;
            const key = getLogKey(row);
            return (
              <TableRow
                key={key}
                row={row}
                parentTitle={getParentTitle(row)}
                index={index}
                isSelected={selected.has(key)}
                isActive={index === activeIndex}
              />
            );
          })}
        </div>
      </div>
    </div>
  );
}
