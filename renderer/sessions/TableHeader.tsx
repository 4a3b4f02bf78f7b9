import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { updateListView, setSelected, useListView } from './list-view.ts';
import { type Column, getNextSortOrder } from './rows.ts';

/** The title and the project share a cell, one above the other. */
const CELLS: readonly (readonly [Column, ...Column[]])[] = [
  ['title', 'project'],
  ['modifiedAt'],
  ['bytes'],
  ['saving'],
  ['status'],
];

export function TableHeader({ rows }: { rows: readonly SessionRow[] }): ReactNode {
  const { t } = useFormatters();
  const { order, selected } = useListView();
  const count = selected.size > 0 ? rows.filter((row) => selected.has(getLogKey(row))).length : 0;
  const Arrow = order.descending ? ArrowDown : ArrowUp;
  const direction = order.descending ? 'descending' : 'ascending';
  return (
    <div role="row" aria-rowindex={1} className="table-row table-header">
      <div role="columnheader" className="cell-select">
        <label>
          <input
            type="checkbox"
            checked={count === rows.length}
            ref={(input) => void (input && (input.indeterminate = count > 0 && count < rows.length))}
            onChange={(event) => setSelected(rows, event.target.checked)}
          />
          <span className="visually-hidden">{t('sessions.selectAll')}</span>
        </label>
      </div>
      {CELLS.map((columns) => (
        <div
          key={columns[0]}
          role="columnheader"
          className={`cell-${columns[0]}`}
          aria-sort={columns.includes(order.column) ? direction : undefined}
        >
          {columns.map((column) => (
            <button
              key={column}
              type="button"
              aria-pressed={column === order.column}
              onClick={() => updateListView({ order: getNextSortOrder(order, column) })}
            >
              {t(`sessions.column.${column}`)}
              {column === order.column && <Arrow />}
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}
