import { findUpperBound } from '../../../base/bytes/binary-search.ts';

/** The seqs in `[from, to)`. */
export interface SeqRange {
  readonly from: number;
  to: number;
}

const getRangeEnd = ({ to }: SeqRange): number => to;

/** Returns the index of the range that contains `seq`, or else of the next one. `ranges` must ascend. */
export const findRangeIndex = (ranges: readonly SeqRange[], seq: number): number =>
  findUpperBound(ranges, seq, getRangeEnd);

export const findFirstRangeEndingAfter = <Item extends SeqRange>(
  ranges: readonly Item[],
  seq: number,
): Item | undefined => ranges[findRangeIndex(ranges, seq)];
