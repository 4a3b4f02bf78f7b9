import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { Citation } from '../../../dsh/format/events.ts';
import { RowValidator } from '../../../dsh/validation/row-validator.ts';
import { findRangeIndex, type SeqRange } from './ranges.ts';
import { FIRST_ADDED_SEQ, type Row } from './row.ts';

/** Old seqs that all moved by `shift`. */
interface Span extends SeqRange {
  readonly shift: number;
}

/** Assigns consecutive seqs to the output rows and maps old seqs to new ones. */
export class SeqAllocator {
  readonly #spans: Span[] = [];
  readonly #added = new Map<number, number>();
  /** The new seqs of the events that the repair adds. */
  readonly addedSeqs = new Set<number>();
  /** Validates the output rows. */
  readonly validator: RowValidator;
  /** False until a row is dropped or added. */
  hasRenumbered = false;

  constructor(format: FormatDefinition) {
    this.validator = new RowValidator(format, { allowUnknown: true });
  }

  get count(): number {
    return this.validator.nextSeq;
  }

  /** Returns the new seq of the next output row. */
  assignSeq({ seq, count }: Row): number {
    const shift = this.count - seq;
    const last = this.#spans.at(-1);
    if (seq >= FIRST_ADDED_SEQ) {
      this.#added.set(seq, this.count);
      this.addedSeqs.add(this.count);
    } else if (last?.to === seq && last.shift === shift) last.to += count;
    else this.#spans.splice(findRangeIndex(this.#spans, seq), 0, { from: seq, to: seq + count, shift });
    this.hasRenumbered ||= shift !== 0;
    return this.count;
  }

  /** Returns undefined if the event with `oldSeq` is not in the output. */
  getNewSeq(oldSeq: unknown): number | undefined {
    if (typeof oldSeq !== 'number') return undefined;
    const span = this.#spans[findRangeIndex(this.#spans, oldSeq)];
    return span && span.from <= oldSeq ? oldSeq + span.shift : this.#added.get(oldSeq);
  }

  /** Maps `citations` to new seqs, omitting events that are not in the output. */
  mapCitations(citations: readonly Citation[]): Citation[] {
    const mapped: Citation[] = [];
    for (const citation of citations) {
      if (!Array.isArray(citation)) {
        const seq = this.getNewSeq(citation);
        if (seq !== undefined) mapped.push(seq);
        continue;
      }
      const [first, last] = citation;
      for (
        let index = findRangeIndex(this.#spans, first);
        (this.#spans[index]?.from ?? Infinity) <= last;
        index++
      ) {
        const { from, to, shift } = this.#spans[index] as Span;
        mapped.push([Math.max(first, from) + shift, Math.min(last, to - 1) + shift]);
      }
    }
    return mapped;
  }

  /** Returns the number of output events up to and including the last one whose old seq is below `oldSeq`. */
  countBelow(oldSeq: number): number {
    const index = findRangeIndex(this.#spans, oldSeq);
    const span = this.#spans[index];
    if (span && span.from < oldSeq) return oldSeq + span.shift;
    const before = this.#spans[index - 1];
    return before ? before.to + before.shift : 0;
  }
}

export function expandCitations(citations: readonly Citation[]): number[] {
  const seqs: number[] = [];
  for (const citation of citations) {
    if (!Array.isArray(citation)) seqs.push(citation);
    else for (let seq = citation[0]; seq <= citation[1]; seq++) seqs.push(seq);
  }
  return seqs;
}
