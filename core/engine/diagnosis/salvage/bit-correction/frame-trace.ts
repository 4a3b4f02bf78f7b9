/**
 * Decodes a damaged frame as far as possible, and records which bits produce which text, which zstd does not report.
 * The trace only guides the search: no text of it reaches a log.
 */
import { ByteWriter } from '../../../../base/bytes/byte-writer.ts';
import { MiB } from '../../../../base/bytes/limits.ts';
import {
  BLOCK_HEADER_BYTES,
  getBlockType,
  RAW_BLOCK,
  RLE_BLOCK,
  type ZstdBlock,
} from '../../../../dsh/log/frames.ts';
import { FormatError, readBits } from './bitstream.ts';
import { type HuffmanStream, LiteralsReader } from './literals-reader.ts';
import { type Sequence, SequencesReader } from './sequences-reader.ts';

/** Bounds the memory of a trace. */
const MAX_TEXT_BYTES = MiB;

export class FrameTrace {
  readonly #frame: Uint8Array;
  readonly #literalsReader: LiteralsReader;
  readonly #sequencesReader: SequencesReader;
  readonly #text = new ByteWriter();
  /** In order. If the trace is incomplete, the last may be invalid. */
  readonly sequences: Sequence[] = [];
  /** By sequence, the offset in the text of its match. */
  readonly matchOffsets: number[] = [];
  /** By literal, its offset in the text. */
  readonly literalOffsets: number[] = [];
  /** The byte offsets of the literals and sequences sections reached. Each starts with a header and tables. */
  readonly sectionOffsets: number[] = [];
  /** The index of the first sequence whose match could be longer. An encoder writes none, but a misaligned decode soon does. */
  firstAnomaly: number | undefined;
  /** Whether every block was decoded. */
  readonly isComplete: boolean = false;

  /** The offsets of `blocks` are relative to `frame`. */
  constructor(frame: Uint8Array, blocks: readonly ZstdBlock[]) {
    this.#frame = frame;
    this.#literalsReader = new LiteralsReader(frame);
    this.#sequencesReader = new SequencesReader(frame);
    try {
      for (const block of blocks) this.#readBlock(block);
      this.isComplete = true;
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
    }
  }

  get text(): Buffer {
    return this.#text.getView();
  }

  get huffmanStreams(): readonly HuffmanStream[] {
    return this.#literalsReader.streams;
  }

  get declaredSequenceCount(): number {
    return this.#sequencesReader.declaredCount;
  }

  #readBlock({ start, end }: ZstdBlock): void {
    const header = readBits(this.#frame, 8 * start, 8 * BLOCK_HEADER_BYTES);
    const type = getBlockType(header);
    const contentStart = start + BLOCK_HEADER_BYTES;
    if (type !== RAW_BLOCK && type !== RLE_BLOCK) return this.#readCompressedBlock(contentStart, end);
    if (end > this.#frame.length) throw new FormatError(`the block at byte ${start} ends past the frame`);
    const offset = this.#extendText(header >> 3);
    if (end > contentStart)
      this.#text.buffer.fill(this.#frame.subarray(contentStart, end), offset, this.#text.length);
  }

  #readCompressedBlock(from: number, to: number): void {
    this.sectionOffsets.push(from);
    const sequencesOffset = this.#literalsReader.readSection(from);
    this.sectionOffsets.push(sequencesOffset);
    let previous: Sequence | undefined;
    for (const sequence of this.#sequencesReader.readSection(sequencesOffset, to)) {
      const previousEnd = this.#text.length;
      this.sequences.push(sequence);
      this.#appendLiterals(sequence.literalLength);
      this.#appendMatch(sequence);
      const { buffer } = this.#text;
      if (previous && buffer[previousEnd] === buffer[previousEnd - previous.offset])
        this.firstAnomaly ??= this.sequences.length - 2;
      previous = sequence;
    }
    this.#appendLiterals(this.#literalsReader.literals.length - this.literalOffsets.length);
  }

  #appendLiterals(count: number): void {
    const { literals } = this.#literalsReader;
    const remainingCount = literals.length - this.literalOffsets.length;
    if (count > remainingCount)
      throw new FormatError(`a sequence needs ${count} literals, but ${remainingCount} remain`);
    for (let offset = this.#extendText(count); offset < this.#text.length; offset++) {
      this.#text.buffer[offset] = literals[this.literalOffsets.length] as number;
      this.literalOffsets.push(offset);
    }
  }

  #appendMatch({ offset, matchLength }: Sequence): void {
    const start = this.#extendText(matchLength);
    if (offset < 1 || offset > start)
      throw new FormatError(`a match has offset ${offset}, expected 1 to ${start}`);
    this.matchOffsets.push(start);
    const { buffer, length } = this.#text;
    for (let index = start; index < length; index++) buffer[index] = buffer[index - offset] as number;
  }

  /** Returns the offset of the new bytes. */
  #extendText(count: number): number {
    const { length } = this.#text;
    if (length + count > MAX_TEXT_BYTES)
      throw new FormatError(`the text exceeds the limit of ${MAX_TEXT_BYTES} bytes`);
    this.#text.reserve(count);
    this.#text.length += count;
    return length;
  }
}
