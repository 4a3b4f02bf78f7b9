/** Separates the rows of writers that continued one log independently, so that each writer's rows follow the previous writer's. */
import { isCount, isObject, type JsonObject } from '../../../base/bytes/json.ts';
import { getReferenceFields } from '../../../dsh/format/references.ts';
import { getFormat, NEWEST_VERSION } from '../../../dsh/format/versions.ts';
import type { SeqRange } from './ranges.ts';
import { isEventRow, isSkippedByDsh, type Row } from './row.ts';

/** Rows with consecutive seqs. Rows are counted in the order read. */
export interface SeqRun extends SeqRange {
  readonly firstRow: number;
  rows: number;
  /** The first row that differs from the earlier rows with its seq. */
  divergence?: { readonly rowIndex: number; readonly seq: number };
  /** Whether an event other than a closer conflicts with an earlier one that is not a closer either. */
  hasOwnEvents?: boolean;
}

/** The seqs that one later writer used. They move by `shift`, as do that writer's references to them. */
export interface Branch extends SeqRange {
  readonly firstRow: number;
  shift: number;
}

/** The row indexes in `[from, to)`, which belong to `branch`. */
export interface BranchRange extends SeqRange {
  readonly branch: Branch;
}

/** Assigns `runs`, which are in file order, to writers. Returns the ranges of all writers but the first. */
export function findBranchRanges(runs: readonly SeqRun[]): BranchRange[] {
  const ranges: BranchRange[] = [];
  const branchesByEnd = new Map<number, Branch>();
  let endSeq = 0;
  for (const { from, to, firstRow, rows, divergence, hasOwnEvents } of runs) {
    let branch = from === endSeq ? undefined : branchesByEnd.get(from);
    let firstBranchRow = firstRow;
    if (branch) branchesByEnd.delete(from);
    else if (hasOwnEvents && divergence) {
      firstBranchRow = divergence.rowIndex;
      branch = { from: divergence.seq, to, firstRow: firstBranchRow, shift: 0 };
    }
    if (branch) {
      branch.to = to;
      branchesByEnd.set(to, branch);
      ranges.push({ from: firstBranchRow, to: firstRow + rows, branch });
    }
    endSeq = Math.max(endSeq, branch?.from ?? to);
  }
  for (const branch of new Set(ranges.map((range) => range.branch))) {
    branch.shift = endSeq - branch.from;
    endSeq = branch.to + branch.shift;
  }
  return ranges;
}

export function moveRowToBranch(row: Row, { from, shift }: Branch): void {
  const shiftSeqs = (value: unknown): unknown => {
    if (isCount(value)) return value >= from ? value + shift : value;
    if (Array.isArray(value)) return value.map(shiftSeqs);
    // The other members of an image target are indexes, not seqs.
    if (isObject(value)) shiftFields(value, 'seq' in value ? ['seq'] : Object.keys(value));
    return value;
  };
  const shiftFields = (holder: JsonObject, keys: readonly string[]): void => {
    for (const key of keys) if (key in holder) holder[key] = shiftSeqs(holder[key]);
  };
  row.seq += shift;
  row.changed = true;
  if (!isEventRow(row) || isSkippedByDsh(row)) return;
  shiftFields(row.event as unknown as JsonObject, ['seq', 'sourceEventSeqs', 'surfaceOp']);
  shiftFields(
    row.event.data,
    getReferenceFields(getFormat(NEWEST_VERSION), row.type).map(({ key }) => key),
  );
}
