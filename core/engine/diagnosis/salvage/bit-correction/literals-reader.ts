/** Reads the literals section of each block of a frame (RFC 8878, section 3.1.1.3.1). */
import { MAX_BLOCK_BYTES } from '../../../../dsh/log/frames.ts';
import { BackwardBitstream, flipBit, FormatError, readBits } from './bitstream.ts';
import { type HuffmanTable, readHuffmanTable } from './entropy-tables.ts';

const [RAW, RLE, COMPRESSED] = [0, 1, 2];
const JUMP_TABLE_BYTES = 6;

/** One Huffman-coded stream, decoded until its bits end. */
export class HuffmanStream {
  readonly #frame: Uint8Array;
  readonly #table: HuffmanTable;
  readonly #floor: number;
  readonly #expectedCount: number;
  /** The index in the frame's literals of its first symbol. */
  readonly firstLiteral: number;
  readonly symbols: number[] = [];
  /** Descending. Symbol `i` has the bits from position `boundaries[i + 1]` up to `boundaries[i]`. */
  readonly boundaries: number[];

  constructor(
    frame: Uint8Array,
    table: HuffmanTable,
    stream: BackwardBitstream,
    firstLiteral: number,
    expectedCount: number,
  ) {
    this.#frame = frame;
    this.#table = table;
    this.#floor = stream.floor;
    this.#expectedCount = expectedCount;
    this.firstLiteral = firstLiteral;
    this.boundaries = [stream.position];
    for (let { position } = stream; position > stream.floor;)
      this.boundaries.push((position = this.#decodeSymbol(position, this.symbols)));
  }

  /** Whether it has the declared number of symbols, and they use exactly its bits. */
  get isValid(): boolean {
    return this.boundaries.at(-1) === this.#floor && this.symbols.length === this.#expectedCount;
  }

  /**
   * Decodes from symbol `index`, with its bit at `flipped` flipped, until the symbols align with the stored ones again.
   * Appends them to `output`, and returns whether the stream would be valid.
   */
  decodeWithFlip(index: number, flipped: number, output: number[]): boolean {
    const { boundaries } = this;
    let position = boundaries[index] as number;
    let nextIndex = index;
    flipBit(this.#frame, flipped);
    do {
      position = this.#decodeSymbol(position, output);
      while ((boundaries[nextIndex] ?? -1) > position) nextIndex++;
    } while (position > this.#floor && (position > flipped || boundaries[nextIndex] !== position));
    flipBit(this.#frame, flipped);
    const hasEnded = position <= this.#floor;
    const count = index + output.length + (hasEnded ? 0 : this.symbols.length - nextIndex);
    return count === this.#expectedCount && (hasEnded ? position : boundaries.at(-1)) === this.#floor;
  }

  /** Returns the position after the symbol. */
  #decodeSymbol(position: number, output: number[]): number {
    const { maxBitCount, symbols, bitCounts } = this.#table;
    const code = readBits(this.#frame, position - maxBitCount, maxBitCount);
    output.push(symbols[code] as number);
    return position - (bitCounts[code] as number);
  }
}

export class LiteralsReader {
  readonly #frame: Uint8Array;
  #table: HuffmanTable | undefined;
  /** Those of all blocks so far. */
  readonly literals: number[] = [];
  /** Only the last can be invalid. */
  readonly streams: HuffmanStream[] = [];

  constructor(frame: Uint8Array) {
    this.#frame = frame;
  }

  /** Returns the offset after the section at `offset`. */
  readSection(offset: number): number {
    const frame = this.#frame;
    const readField = (position: number, bitCount: number): number =>
      readBits(frame, 8 * offset + position, bitCount);
    const [type, sizeFormat] = [readField(0, 2), readField(2, 2)];
    if (type === RAW || type === RLE) {
      const headerBytes = sizeFormat & 1 ? 2 + (sizeFormat >> 1) : 1;
      const count = headerBytes === 1 ? readField(3, 5) : readField(4, 8 * headerBytes - 4);
      const start = offset + headerBytes;
      this.#assertBlockSize(count);
      for (let index = 0; index < count; index++)
        this.literals.push(frame[type === RAW ? start + index : start] ?? 0);
      return start + (type === RAW ? count : 1);
    }
    const headerBytes = Math.max(3, sizeFormat + 2);
    const sizeBitCount = 4 * headerBytes - 2;
    const count = readField(4, sizeBitCount);
    let start = offset + headerBytes;
    const end = start + readField(4 + sizeBitCount, sizeBitCount);
    if (type === COMPRESSED) ({ table: this.#table, end: start } = readHuffmanTable(frame, start));
    if (sizeFormat === 0) this.#readStream(start, end, count);
    else this.#readFourStreams(start, end, count);
    return end;
  }

  #assertBlockSize(count: number): void {
    if (count > MAX_BLOCK_BYTES)
      throw new FormatError(`a block has ${count} literals, expected at most ${MAX_BLOCK_BYTES}`);
  }

  #readFourStreams(jumpTable: number, end: number, count: number): void {
    const countPerStream = Math.ceil(count / 4);
    let start = jumpTable + JUMP_TABLE_BYTES;
    for (let offset = jumpTable; offset < jumpTable + JUMP_TABLE_BYTES; offset += 2)
      this.#readStream(start, (start += readBits(this.#frame, 8 * offset, 16)), countPerStream);
    this.#readStream(start, end, count - 3 * countPerStream);
  }

  #readStream(from: number, to: number, count: number): void {
    if (!this.#table) throw new FormatError(`the literals at byte ${from} reuse a table, but there is none`);
    const bits = new BackwardBitstream(this.#frame, from, to);
    const stream = new HuffmanStream(this.#frame, this.#table, bits, this.literals.length, count);
    this.streams.push(stream);
    if (!stream.isValid)
      throw new FormatError(`the stream at byte ${from} does not hold exactly ${count} literals`);
    for (const symbol of stream.symbols) this.literals.push(symbol);
  }
}
