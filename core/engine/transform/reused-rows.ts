import { areDigestsEqual, Digester } from '../../base/bytes/digest.ts';
import type { ReusedRows } from '../../store/history/undo-record.ts';
import { createLogMismatchError } from './undo-reader.ts';

/** Checks the rows that an incremental vacuum copied against their digests. */
export class ReusedRowsVerifier {
  readonly #spans: ReusedRows;
  #spanIndex = 0;
  #spanOffset = 0;
  #digester = new Digester();

  constructor(spans: ReusedRows) {
    this.#spans = spans;
  }

  get isComplete(): boolean {
    return this.#spanIndex === this.#spans.length;
  }

  /** Returns the part of `text` that belongs to the current span. Throws at the end of a span that differs. */
  takeRows(text: Buffer): Buffer {
    const span = this.#spans[this.#spanIndex];
    const rows = text.subarray(0, (span?.bytes ?? 0) - this.#spanOffset);
    this.#digester.update(rows);
    this.#spanOffset += rows.length;
    if (this.#spanOffset !== span?.bytes) return rows;
    if (!areDigestsEqual(this.#digester.digest(), span))
      throw createLogMismatchError(`${span.bytes} bytes of reused rows do not have SHA-256 ${span.sha256}`);
    [this.#spanIndex, this.#spanOffset, this.#digester] = [this.#spanIndex + 1, 0, new Digester()];
    return rows;
  }
}
