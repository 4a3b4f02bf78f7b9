/** Selects the bits of a frame that are worth a decode by zstd, which costs ten times as much as ruling one out here. */
import { CHECKSUM_BYTES } from '../../../../dsh/log/frames.ts';
import type { FrameTrace } from './frame-trace.ts';
import type { HuffmanStream } from './literals-reader.ts';
import type { SearchBudget } from './search-budget.ts';
import { OFFSET_BIAS, type Sequence } from './sequences-reader.ts';
import { TrialText } from './trial-text.ts';

/** The longest header and tables of a section. */
const MAX_TABLE_BYTES = 160;
/** A misaligned decode nearly always shows an anomaly within this many sequences. */
const ANOMALY_DISTANCE = 128;
const COST_PER_CANDIDATE = 200;
const COST_PER_SYMBOL = 20;
const COST_PER_MATCH_BYTE = 10;

/** Each method yields bit positions. A position is yielded at most once, and not after it was ruled out. */
export class CandidateSelector {
  readonly #frame: Buffer;
  readonly #trace: FrameTrace;
  readonly #budget: SearchBudget;
  /** By bit position. */
  readonly #isSettled: Uint8Array;

  constructor(frame: Buffer, trace: FrameTrace, budget: SearchBudget) {
    this.#frame = frame;
    this.#trace = trace;
    this.#budget = budget;
    this.#isSettled = new Uint8Array(8 * frame.length);
  }

  /** The bits that can explain the trace, in the order of their probability per cost. */
  *selectLikelyBits(): Generator<number, void> {
    const { isComplete, firstAnomaly, sequences, huffmanStreams } = this.#trace;
    const invalidStream = huffmanStreams.find(({ isValid }) => !isValid);
    if (firstAnomaly !== undefined || (!isComplete && !invalidStream))
      yield* this.#selectSequenceBits(this.#getSuspectSequences().slice(0, ANOMALY_DISTANCE));
    yield* this.#selectTableBits();
    if (invalidStream) yield* this.#selectStreamBits(invalidStream, () => true);
    if (!isComplete) return;

    // What remains are flips that change a few bytes and leave the rest of the decode aligned.
    const text = new TrialText(this.#trace, this.#budget);
    for (const stream of huffmanStreams) yield* this.#selectLiteralBits(stream, text);
    const indicesByOrigin = Map.groupBy(
      sequences.keys(),
      (index) => sequences[index]?.origin ?? sequences[index],
    );
    for (const sequence of sequences) {
      const { highBit, offsetBitCount, isRepeat } = sequence;
      if (isRepeat) yield* this.#selectRange(highBit - offsetBitCount, highBit);
      else yield* this.#selectOffsetBits(sequence, indicesByOrigin.get(sequence) as number[], text);
    }
  }

  *selectRemainingBits(): Generator<number, void> {
    yield* this.#selectSequenceBits(this.#getSuspectSequences());
    yield* this.#selectRange(0, this.#isSettled.length);
  }

  /** The sequences up to the first sign of damage, last first. An anomaly involves the sequence after it. */
  #getSuspectSequences(): Sequence[] {
    const { sequences, firstAnomaly = sequences.length } = this.#trace;
    return sequences.slice(0, firstAnomaly + 2).reverse();
  }

  *#selectSequenceBits(sequences: readonly Sequence[]): Generator<number, void> {
    for (const { lowBit, highBit } of sequences) yield* this.#selectRange(lowBit, highBit);
  }

  /** The headers and tables of the sections, and the bits above each stream's first symbol. */
  *#selectTableBits(): Generator<number, void> {
    const { sectionOffsets, huffmanStreams, sequences } = this.#trace;
    for (const offset of sectionOffsets) yield* this.#selectRange(8 * offset, 8 * (offset + MAX_TABLE_BYTES));
    const firstSequences = sequences.filter(({ highBit }, index) => highBit !== sequences[index - 1]?.lowBit);
    // A sequences stream starts with an end mark and three states, at most 34 bits.
    for (const { highBit } of firstSequences) yield* this.#selectRange(highBit, highBit + 34);
    for (const {
      boundaries: [highBit = 0],
    } of huffmanStreams)
      yield* this.#selectRange(highBit, highBit + 8);
  }

  #selectLiteralBits(stream: HuffmanStream, text: TrialText): Generator<number, void> {
    const { literalOffsets } = this.#trace;
    return this.#selectStreamBits(stream, (firstIndex, symbols) => {
      let index = stream.firstLiteral + firstIndex;
      for (const symbol of symbols) text.setByte(literalOffsets[index++] as number, symbol);
      return this.#matchesChecksum(text);
    });
  }

  /** The bits whose flip leaves `stream` valid, with `symbols` from `firstIndex` on that `isPlausible` accepts. */
  *#selectStreamBits(
    stream: HuffmanStream,
    isPlausible: (firstIndex: number, symbols: readonly number[]) => boolean,
  ): Generator<number, void> {
    const { boundaries } = stream;
    for (let index = 0; index + 1 < boundaries.length; index++) {
      for (const position of this.#selectRange(
        boundaries[index + 1] as number,
        boundaries[index] as number,
      )) {
        const symbols: number[] = [];
        const isValid = stream.decodeWithFlip(index, position, symbols);
        this.#budget.spend(COST_PER_CANDIDATE + symbols.length * COST_PER_SYMBOL);
        if (isValid && isPlausible(index, symbols)) yield position;
      }
    }
  }

  /** `indices` are those of `origin` and of the sequences that repeat its offset. */
  *#selectOffsetBits(origin: Sequence, indices: readonly number[], text: TrialText): Generator<number, void> {
    const { sequences, matchOffsets } = this.#trace;
    const lowBit = origin.highBit - origin.offsetBitCount;
    for (const position of this.#selectRange(lowBit, origin.highBit)) {
      const offset = ((origin.offset + OFFSET_BIAS) ^ (1 << (position - lowBit))) - OFFSET_BIAS;
      if (offset > (matchOffsets[indices[0] as number] as number)) continue;
      for (const index of indices) {
        const sequence = sequences[index] as Sequence;
        const distance = offset + sequence.offset - origin.offset;
        const start = matchOffsets[index] as number;
        for (let copy = start; copy < start + sequence.matchLength && !this.#budget.isExhausted; copy++)
          text.setByte(copy, text.getByte(copy - distance));
        this.#budget.spend(COST_PER_CANDIDATE + sequence.matchLength * COST_PER_MATCH_BYTE);
      }
      if (this.#matchesChecksum(text)) yield position;
    }
  }

  #matchesChecksum(text: TrialText): boolean {
    return text.finishTrial() === this.#frame.readUInt32LE(this.#frame.length - CHECKSUM_BYTES);
  }

  *#selectRange(from: number, to: number): Generator<number, void> {
    for (let position = from; position < to && !this.#budget.isExhausted; position++) {
      if (this.#isSettled[position] !== 0) continue;
      this.#isSettled[position] = 1;
      yield position;
    }
  }
}
