import { ListFilter, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { JobResult, SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { MoveButton } from '../move/MoveButton.tsx';
import { undoOperations } from '../results/undo.tsx';
import { DeleteButton } from '../trash/DeleteButton.tsx';
import { IconButton } from '../ui/Button.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { SearchBox } from '../ui/SearchBox.tsx';
import { updateListView, clearSelection, type Filter, useListView } from './list-view.ts';
import { isSelectable, meetsVacuumThresholds } from './rows.ts';
import { Selectors } from './Selectors.tsx';
import { VacuumButton } from './VacuumButton.tsx';

interface ToolbarProps {
  readonly rows: readonly SessionRow[];
  readonly filter: Filter;
  readonly filters: readonly Filter[];
}

/** The buttons act only on `rows`, never on a selected row that the search or filter hides. */
export function Toolbar({ rows, filter, filters }: ToolbarProps): ReactNode {
  const formatters = useFormatters();
  const { t } = formatters;
  const { query, selected, selectors } = useListView();
  const selectedRows = selected.size > 0 ? rows.filter((row) => selected.has(getLogKey(row))) : [];
  const restorable = selectedRows.flatMap(({ home, undoId }) =>
    undoId === undefined ? [] : [{ home, id: undoId }],
  );
  // With the `offered` filter, an empty selection means no sessions rather than all.
  const isManualSelection = selected.size > 0 || filter === 'offered';

  async function restoreSelected(): Promise<JobResult | null> {
    const result = await undoOperations(formatters, restorable);
    if (result) clearSelection();
    return result;
  }

  return (
    <div className="actions toolbar">
      <SearchBox
        label={t('sessions.search')}
        value={query}
        onChange={(event) => updateListView({ query: event.target.value })}
      />
      <select
        aria-label={t('sessions.show')}
        value={filter}
        onChange={(event) => updateListView({ filter: event.target.value as Filter })}
      >
        {filters.map((name) => (
          <option key={name} value={name}>
            {t(`sessions.filter.${name}`)}
          </option>
        ))}
      </select>
      <IconButton
        icon={ListFilter}
        label={t('selectors.toggle')}
        aria-expanded={selectors !== null}
        onClick={() => updateListView({ selectors: selectors ? null : {} })}
      />
      <div className="actions toolbar-end">
        {selected.size > 0 && (
          <span className="selection-count">
            {t('sessions.selected', { count: selectedRows.length })}
            <IconButton icon={X} label={t('sessions.clearSelection')} onClick={clearSelection} />
          </span>
        )}
        {selectedRows.length > 0 && (
          <>
            <MoveButton sessions={selectedRows} />
            <DeleteButton rows={selectedRows} />
          </>
        )}
        {restorable.length > 0 && (
          <ChangeButton icon={Undo2} worksBesideDsh change={restoreSelected}>
            {t('sessions.restoreSome', { count: restorable.length })}
          </ChangeButton>
        )}
        <VacuumButton
          isPrimary
          rows={isManualSelection ? selectedRows.filter(isSelectable) : rows.filter(meetsVacuumThresholds)}
        />
      </div>
      {selectors && <Selectors selectors={selectors} />}
    </div>
  );
}
