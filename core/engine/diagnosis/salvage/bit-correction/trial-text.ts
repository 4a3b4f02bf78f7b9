/** The text of a traced frame, in which a candidate's few changes are tried without decoding the frame again. */
import type { FrameTrace } from './frame-trace.ts';
import { ResumableChecksum } from './resumable-checksum.ts';
import type { SearchBudget } from './search-budget.ts';

/** No byte at offset 0 is a copy. */
const NONE = 0;
const COST_PER_CHANGE = 20;
const COST_PER_HASHED_BYTE = 0.12;
const COST_PER_CHECKSUM = 1500;

export class TrialText {
  readonly #original: Buffer;
  readonly #text: Buffer;
  readonly #checksum: ResumableChecksum;
  readonly #budget: SearchBudget;
  /** For each offset, the linked list of the offsets that a match copies from it. */
  readonly #firstCopy: Int32Array;
  readonly #nextCopy: Int32Array;
  readonly #pendingOffsets: Int32Array;
  /** The offsets that this trial has changed, each once. */
  readonly #changedOffsets: Int32Array;
  readonly #isChanged: Uint8Array;
  #changedCount = 0;
  #firstChange: number;

  constructor({ text, sequences, matchOffsets }: FrameTrace, budget: SearchBudget) {
    this.#original = text;
    this.#text = Buffer.from(text);
    this.#checksum = new ResumableChecksum(this.#text);
    this.#budget = budget;
    this.#firstChange = text.length;
    this.#firstCopy = new Int32Array(text.length);
    this.#nextCopy = new Int32Array(text.length);
    this.#pendingOffsets = new Int32Array(text.length);
    this.#changedOffsets = new Int32Array(text.length);
    this.#isChanged = new Uint8Array(text.length);
    for (const [index, { offset, matchLength }] of sequences.entries()) {
      const start = matchOffsets[index] as number;
      for (let copy = start; copy < start + matchLength; copy++) {
        this.#nextCopy[copy] = this.#firstCopy[copy - offset] as number;
        this.#firstCopy[copy - offset] = copy;
      }
    }
  }

  getByte(offset: number): number {
    return this.#text[offset] as number;
  }

  /** Sets the byte at `offset` and all of its copies. The offsets of one trial must ascend. */
  setByte(offset: number, value: number): void {
    const text = this.#text;
    if (text[offset] === value) return;
    this.#firstChange = Math.min(this.#firstChange, offset);
    const pending = this.#pendingOffsets;
    pending[0] = offset;
    let count = 1;
    for (let index = 0; index < count; index++) {
      const source = pending[index] as number;
      text[source] = value;
      if (!this.#isChanged[source]) this.#changedOffsets[this.#changedCount++] = source;
      this.#isChanged[source] = 1;
      for (let copy = this.#firstCopy[source] as number; copy !== NONE; copy = this.#nextCopy[copy] as number)
        pending[count++] = copy;
    }
    this.#budget.spend(count * COST_PER_CHANGE);
  }

  /** Returns the checksum of the changed text, and reverts the changes. */
  finishTrial(): number {
    const from = this.#firstChange;
    const checksum = this.#checksum.computeChecksum(from);
    while (this.#changedCount > 0) {
      const offset = this.#changedOffsets[--this.#changedCount] as number;
      this.#text[offset] = this.#original[offset] as number;
      this.#isChanged[offset] = 0;
    }
    this.#firstChange = this.#text.length;
    this.#budget.spend(COST_PER_CHECKSUM + (this.#text.length - from) * COST_PER_HASHED_BYTE);
    return checksum;
  }
}
