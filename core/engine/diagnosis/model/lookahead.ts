/** Answers the rules' questions about input rows that the pipeline has not read yet. */
import { isForkMarker, type Row } from './row.ts';

export interface Lookahead {
  /** Must be called for each input row, before the first stage receives it. */
  recordRow(row: Row): void;
  hasSystemMessage(): boolean;
  /** Whether `seq` precedes the last fork marker. True if there is no marker. */
  precedesLastForkMarker(seq: number): boolean;
}

/** A row contradicts an answer of `SpeculativeLookahead`. The log must be read again with a `ScanningLookahead`. */
export class SpeculationError extends Error {}

const isSystemMessage = ({ type }: Row): boolean => type === 'system/message';

/** Answers from the rows read so far, which needs no further pass and is nearly always correct. */
export class SpeculativeLookahead implements Lookahead {
  #hasSystemMessage = false;
  #hasDeniedSystemMessage = false;
  #markerSeq = Infinity;
  /** The answers so far hold for a last marker whose seq is in this closed interval. */
  #minMarkerSeq = 0;
  #maxMarkerSeq = Infinity;

  recordRow(row: Row): void {
    if (isSystemMessage(row)) {
      if (this.#hasDeniedSystemMessage)
        throw new SpeculationError(`Line ${row.line} is a system message, expected none`);
      this.#hasSystemMessage = true;
    } else if (isForkMarker(row)) {
      if (row.seq < this.#minMarkerSeq || row.seq > this.#maxMarkerSeq)
        throw new SpeculationError(
          `Line ${row.line} is a fork marker with seq ${row.seq}, expected ${this.#minMarkerSeq} to ${this.#maxMarkerSeq}`,
        );
      this.#markerSeq = row.seq;
    }
  }

  hasSystemMessage(): boolean {
    this.#hasDeniedSystemMessage = !this.#hasSystemMessage;
    return this.#hasSystemMessage;
  }

  precedesLastForkMarker(seq: number): boolean {
    const precedesMarker = seq < this.#markerSeq;
    if (precedesMarker) this.#minMarkerSeq = Math.max(this.#minMarkerSeq, seq + 1);
    else this.#maxMarkerSeq = Math.min(this.#maxMarkerSeq, seq);
    return precedesMarker;
  }
}

/** Answers each kind of question with one more pass over the input. */
export class ScanningLookahead implements Lookahead {
  readonly #readAllRows: () => Iterable<Row>;
  #hasSystemMessage: boolean | undefined;
  #markerSeq: number | undefined;

  constructor(readAllRows: () => Iterable<Row>) {
    this.#readAllRows = readAllRows;
  }

  recordRow(): void {}

  hasSystemMessage(): boolean {
    return (this.#hasSystemMessage ??= Iterator.from(this.#readAllRows()).some(isSystemMessage));
  }

  precedesLastForkMarker(seq: number): boolean {
    this.#markerSeq ??= Iterator.from(this.#readAllRows()).reduce(
      (markerSeq, row) => (isForkMarker(row) ? row.seq : markerSeq),
      Infinity,
    );
    return seq < this.#markerSeq;
  }
}
