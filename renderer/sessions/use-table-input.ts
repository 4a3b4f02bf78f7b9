import { type KeyboardEvent, type MouseEvent, useMemo, useRef } from 'react';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { prefetchDebounced } from '../reader/use-prefetch.ts';
import { openReader } from '../state/navigation.ts';
import { clearSelection, setSelected, useListView } from './list-view.ts';

const PAGE_ROWS = 10;
const STEPS: Partial<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Infinity,
  Home: -Infinity,
};

interface TableInput {
  /** The index of the row that has the keyboard focus. */
  readonly activeIndex: number;
  onClick(event: MouseEvent): void;
  onMouseMove(event: MouseEvent): void;
  onKeyDown(event: KeyboardEvent): void;
}

const getTargetRowIndex = ({ target }: MouseEvent): number =>
  Number((target as HTMLElement).closest<HTMLElement>('[data-index]')?.dataset.index);

/** The range that consecutive Shift moves resize. */
interface ShiftRange {
  readonly anchorKey: string;
  /** The selection before the first of those moves. */
  readonly initialKeys: ReadonlySet<string>;
  /** The selection after the last one. Any other selection starts a new range. */
  readonly selected: ReadonlySet<string>;
}

const findRowIndex = (rows: readonly SessionRow[], key: string | undefined): number =>
  Math.max(
    0,
    rows.findIndex((row) => getLogKey(row) === key),
  );

/** Selection as in a file manager: Space or Ctrl+click toggles, Shift resizes a range, Ctrl+A selects all. */
export function useTableInput(rows: readonly SessionRow[], scrollToRow: (index: number) => void): TableInput {
  const activeKey = useListView((view) => view.activeKey);
  const activeIndex = useMemo(() => findRowIndex(rows, activeKey), [rows, activeKey]);
  const shiftRange = useRef<ShiftRange>(undefined);
  const getRow = (index: number): SessionRow => rows[index] as SessionRow;

  function resizeRange(endIndex: number): ShiftRange {
    const current = useListView.getState().selected;
    const { anchorKey, initialKeys } =
      shiftRange.current?.selected === current && activeKey !== undefined
        ? shiftRange.current
        : { anchorKey: getLogKey(getRow(activeIndex)), initialKeys: current };
    const anchorIndex = findRowIndex(rows, anchorKey);
    const rangeRows = rows.slice(Math.min(anchorIndex, endIndex), Math.max(anchorIndex, endIndex) + 1);
    return { anchorKey, initialKeys, selected: initialKeys.union(new Set(rangeRows.map(getLogKey))) };
  }

  function moveTo(index: number, isShiftPressed: boolean): void {
    shiftRange.current = isShiftPressed ? resizeRange(index) : undefined;
    const { selected } = shiftRange.current ?? useListView.getState();
    useListView.setState({ activeKey: getLogKey(getRow(index)), selected });
  }

  function toggleSelection(row: SessionRow): void {
    setSelected([row], !useListView.getState().selected.has(getLogKey(row)));
  }

  return {
    activeIndex,

    onClick(event) {
      const target = event.target as HTMLElement;
      const index = getTargetRowIndex(event);
      if (Number.isNaN(index) || target.closest('button')) return;
      target.closest<HTMLElement>('[role=grid]')?.focus({ preventScroll: true });
      moveTo(index, event.shiftKey);
      if (event.shiftKey) return;
      if (event.ctrlKey || event.metaKey || target.closest('.cell-select')) toggleSelection(getRow(index));
      else openReader(getRow(index));
    },

    onMouseMove(event) {
      const row = rows[getTargetRowIndex(event)];
      if (row) prefetchDebounced(row);
    },

    onKeyDown(event) {
      if (event.target !== event.currentTarget) return;
      const step = STEPS[event.key];
      if (step !== undefined) {
        const index = Math.max(0, Math.min(rows.length - 1, activeIndex + step));
        moveTo(index, event.shiftKey);
        scrollToRow(index);
        prefetchDebounced(getRow(index));
      } else if (event.key === ' ') {
        scrollToRow(activeIndex);
        toggleSelection(getRow(activeIndex));
      } else if (event.key === 'Enter') openReader(getRow(activeIndex));
      else if (event.key === 'Escape') clearSelection();
      else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) setSelected(rows, true);
      else return;
      event.preventDefault();
    },
  };
}
