/** Corrects one flipped bit in a zstd frame, by searching for the flip that makes the frame's checksum match. */
import { MiB } from '../../../../base/bytes/limits.ts';
import { type ZstdContext, ZstdError } from '../../../../base/bytes/zstd-context.ts';
import { DecompressorLease } from '../../../../base/bytes/zstd.ts';
import {
  BLOCK_HEADER_BYTES,
  FrameWalker,
  MAX_BLOCK_BYTES,
  type ZstdBlock,
} from '../../../../dsh/log/frames.ts';
import { type LogFile, readExactly } from '../../../../dsh/log/log-file.ts';
import { flipBit } from './bitstream.ts';
import { CandidateSelector } from './candidate-selector.ts';
import { FrameTrace } from './frame-trace.ts';
import { SearchBudget } from './search-budget.ts';

/** The correct value of the byte at the file offset `offset`. */
export interface ByteCorrection {
  readonly offset: number;
  readonly value: number;
}

export interface SearchableFile extends LogFile {
  /** Disables the search, for a log that parity rebuilds at a lower cost. */
  readonly hasParity?: boolean;
}

export interface DamagedFrame {
  readonly from: number;
  readonly to: number;
  /** False if the fault is known to be in a frame or block header. */
  readonly searchesPayload: boolean;
}

/** For all frames of one log. */
const MAX_LOG_COST = 3e9;
/** For the headers of one frame, and again for the bits that its trace does not point to. */
const MAX_EXHAUSTIVE_COST = 0.6e9;
/** Of a larger frame only the headers are searched. */
const MAX_TRACED_FRAME_BYTES = 32 * 1024;
const OUTPUT_BYTES = 4 * MAX_BLOCK_BYTES;
const MAX_FRAME_BYTES = 16 * MiB;
/** The longest frame header and the header of the first block (RFC 8878). */
const FRAME_PREFIX_BYTES = 21;
const DESCRIPTOR_INDEX = 4;
const CHECKSUM_FLAG = 0b100;

/** Compressed data has no such run, so it is evidence of a zeroed sector. */
export const ZERO_RUN = Buffer.alloc(64);

export function applyCorrections(file: LogFile, corrections: readonly ByteCorrection[]): LogFile {
  const patches = corrections.map(({ offset, value }) => ({ offset, bytes: Buffer.of(value) }));
  return { ...file, patches: [...(file.patches ?? []), ...patches] };
}

/** Yields the positions of the frame's header bits. The last blocks come first, since a bad header ends the walk. */
function* iterateHeaderBits(frame: Buffer, blocks: readonly ZstdBlock[]): Generator<number> {
  const listBits = (offset: number, byteCount: number): number[] =>
    Array.from({ length: 8 * Math.min(byteCount, frame.length - offset) }, (_, index) => 8 * offset + index);
  yield* listBits(0, FRAME_PREFIX_BYTES);
  for (const { end } of blocks.toReversed()) yield* listBits(end, BLOCK_HEADER_BYTES);
}

/** A failing call to zstd does not report its output, so its cost is estimated beforehand. */
const estimateDecodeCost = (frame: Buffer, trace: FrameTrace | undefined): number =>
  trace
    ? 15_000 + 1.5 * frame.length + 5 * trace.declaredSequenceCount + trace.text.length / 4
    : OUTPUT_BYTES;

const estimateTraceCost = (frame: Buffer, { text, sequences }: FrameTrace): number =>
  100_000 + 100 * frame.length + 500 * sequences.length + 20 * text.length;

/**
 * Holds the budget and the results of one log. A correction is accepted only if zstd then decodes the frame and its
 * 32-bit checksum matches, which a wrong candidate does with a probability of 2^-32.
 */
export class BitCorrector {
  readonly #budget = new SearchBudget(MAX_LOG_COST);
  readonly #resultsByFrame = new Map<string, ByteCorrection | undefined>();
  #output: Buffer | undefined;

  /** `onProgress` may throw to cancel the search. */
  findCorrection(
    file: SearchableFile,
    range: DamagedFrame,
    onProgress: () => void,
  ): ByteCorrection | undefined {
    if (file.hasParity || range.to - range.from > MAX_FRAME_BYTES) return undefined;
    return this.#resultsByFrame.getOrInsertComputed(JSON.stringify(range), () =>
      this.#budget.isExhausted ? undefined : this.#searchFrame(file, range, onProgress),
    );
  }

  #searchFrame(
    file: LogFile,
    { from, to, searchesPayload }: DamagedFrame,
    onProgress: () => void,
  ): ByteCorrection | undefined {
    const frame = readExactly(file, Buffer.allocUnsafe(to - from), from);
    if (frame.includes(ZERO_RUN)) return undefined;
    const blocks = Array.from(
      new FrameWalker({ ...file, size: to }, frame.length).walkBlocks(from),
      ({ start, end }) => ({
        start: start - from,
        end: end - from,
      }),
    );
    const trace = frame.length <= MAX_TRACED_FRAME_BYTES ? new FrameTrace(frame, blocks) : undefined;
    if (trace) this.#budget.spend(estimateTraceCost(frame, trace));
    const decodeCost = estimateDecodeCost(frame, trace);
    using lease = new DecompressorLease();
    const searchBits = (positions: Iterable<number>, budget: SearchBudget): ByteCorrection | undefined => {
      for (const position of positions) {
        if (budget.isExhausted) break;
        onProgress();
        budget.spend(decodeCost);
        flipBit(frame, position);
        const index = position >> 3;
        if (this.#verifyFrame(lease.context, frame, budget))
          return { offset: from + index, value: frame[index] as number };
        flipBit(frame, position);
      }
      return undefined;
    };
    const correction = searchBits(
      iterateHeaderBits(frame, blocks),
      this.#budget.createShare(MAX_EXHAUSTIVE_COST),
    );
    if (correction || !searchesPayload || !trace) return correction;
    const selector = new CandidateSelector(frame, trace, this.#budget);
    return (
      searchBits(selector.selectLikelyBits(), this.#budget) ??
      searchBits(selector.selectRemainingBits(), this.#budget.createShare(MAX_EXHAUSTIVE_COST))
    );
  }

  /** Whether `frame` has a checksum, and decodes to text that matches it. Charges each `OUTPUT_BYTES` of text. */
  #verifyFrame(decompressor: ZstdContext, frame: Buffer, budget: SearchBudget): boolean {
    if (((frame[DESCRIPTOR_INDEX] ?? 0) & CHECKSUM_FLAG) === 0) return false;
    const output = (this.#output ??= Buffer.allocUnsafe(OUTPUT_BYTES));
    decompressor.reset();
    try {
      for (let input = frame; !this.#budget.isExhausted;) {
        const { consumed, produced } = decompressor.finish(input, output);
        input = input.subarray(consumed);
        if (produced < output.length) return input.length === 0;
        budget.spend(produced);
      }
    } catch (error) {
      if (!(error instanceof ZstdError)) throw error;
    }
    return false;
  }
}
