import { findUpperBound } from '../../base/bytes/binary-search.ts';
import { NotRenumberableError } from '../../base/errors/failure.ts';

/** Maps old seqs to new ones when ranges of events are replaced by ranges of another length. */
export class SeqMap {
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  /** The cumulative shift of the seqs after each range. */
  readonly #shifts: number[] = [];
  /** The shift of the seqs after the last range. */
  shift = 0;

  /** Records that `length` events from seq `start` become `newLength`. Call in ascending order of `start`. */
  replace(start: number, length: number, newLength: number): void {
    if (length === newLength) return;
    this.#starts.push(start);
    this.#ends.push(start + length);
    this.#shifts.push((this.shift += newLength - length));
  }

  /** Maps the boundary before `seq`, which is also a count of events. Throws if it is inside a replaced range. */
  mapBoundary(seq: number): number {
    const index = findUpperBound(this.#ends, seq, (end) => end);
    if (index < this.#starts.length && seq > (this.#starts[index] as number))
      throw createFragmentReferenceError(seq);
    return index === 0 ? seq : seq + (this.#shifts[index - 1] as number);
  }

  invert(): SeqMap {
    const inverse = new SeqMap();
    this.#starts.forEach((start, index) => {
      const newStart = start + (this.#shifts[index - 1] ?? 0);
      const end = this.#ends[index] as number;
      inverse.replace(newStart, end + (this.#shifts[index] as number) - newStart, end - start);
    });
    return inverse;
  }
}

export const createFragmentReferenceError = (seq: number): NotRenumberableError =>
  new NotRenumberableError('unmappable-reference', `an event refers to the single stream fragment ${seq}`);
