/** Reads the sequences section of each block of a frame (RFC 8878, section 3.1.1.3.2). */
import { BackwardBitstream, FormatError, readBits } from './bitstream.ts';
import {
  buildFseTable,
  type FseLimits,
  type FseTable,
  readFirstState,
  readFseTable,
  readNextState,
} from './entropy-tables.ts';

/** Appends `literalLength` literals to the text, then `matchLength` bytes from `offset` bytes earlier. */
export interface Sequence {
  readonly literalLength: number;
  readonly matchLength: number;
  readonly offset: number;
  /** The sequence that stores `offset`, if this one repeats it. */
  readonly origin: Sequence | undefined;
  /** Whether it refers to a recent offset instead of storing one. */
  readonly isRepeat: boolean;
  /** Its bits are those from position `lowBit` up to `highBit`. The top `offsetBitCount` of them are the offset's. */
  readonly lowBit: number;
  readonly highBit: number;
  readonly offsetBitCount: number;
}

/** A stored offset is this much larger than its value. The smaller numbers select a recent offset. */
export const OFFSET_BIAS = 3;

const [PREDEFINED, RLE, COMPRESSED] = [0, 1, 2];

const repeat = (value: number, length: number): number[] => Array<number>(length).fill(value);

interface CodeDefinition extends FseLimits {
  readonly predefined: FseTable;
}

/** Those of literal lengths, offsets and match lengths. */
const CODE_DEFINITIONS: readonly CodeDefinition[] = [
  {
    maxAccuracyLog: 9,
    maxSymbol: 35,
    predefined: buildFseTable([
      4,
      3,
      ...repeat(2, 11),
      1,
      1,
      1,
      ...repeat(2, 9),
      3,
      2,
      ...repeat(1, 5),
      ...repeat(-1, 4),
    ]),
  },
  {
    maxAccuracyLog: 8,
    maxSymbol: 31,
    predefined: buildFseTable([...repeat(1, 6), 2, 2, 2, ...repeat(1, 15), ...repeat(-1, 5)]),
  },
  {
    maxAccuracyLog: 9,
    maxSymbol: 52,
    predefined: buildFseTable([1, 4, 3, ...repeat(2, 6), ...repeat(1, 37), ...repeat(-1, 7)]),
  },
];

/** By symbol: a length is `baseline` plus the value of the next `bitCount` bits. */
type LengthCodes = readonly { readonly baseline: number; readonly bitCount: number }[];

function createLengthCodes(minLength: number, bitCounts: readonly number[]): LengthCodes {
  let end = minLength;
  return bitCounts.map((bitCount) => ({ baseline: (end += 1 << bitCount) - (1 << bitCount), bitCount }));
}

const LONG_BIT_COUNTS = [7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const LITERAL_LENGTHS = createLengthCodes(0, [
  ...repeat(0, 16),
  1,
  1,
  1,
  1,
  2,
  2,
  3,
  3,
  4,
  6,
  ...LONG_BIT_COUNTS,
]);
const MATCH_LENGTHS = createLengthCodes(3, [
  ...repeat(0, 32),
  1,
  1,
  1,
  1,
  2,
  2,
  3,
  3,
  4,
  4,
  5,
  ...LONG_BIT_COUNTS,
]);

function readLength(codes: LengthCodes, symbol: number, stream: BackwardBitstream): number {
  const { baseline, bitCount } = codes[symbol] as LengthCodes[number];
  return baseline + stream.readBits(bitCount);
}

type RecentOffset = Pick<Sequence, 'offset' | 'origin'>;

export class SequencesReader {
  readonly #frame: Uint8Array;
  readonly #tables: FseTable[] = [];
  /** Most recent first. */
  readonly #recentOffsets: RecentOffset[] = [1, 4, 8].map((offset) => ({ offset, origin: undefined }));
  /** The number of sequences that the sections so far declare. */
  declaredCount = 0;

  constructor(frame: Uint8Array) {
    this.#frame = frame;
  }

  /** Yields the sequences of the section between the byte offsets `from` and `to`. */
  *readSection(from: number, to: number): Generator<Sequence, void> {
    const frame = this.#frame;
    const [first = 0, second = 0, third = 0] = frame.subarray(from);
    const [count, countBytes] =
      first < 128
        ? [first, 1]
        : first < 255
          ? [((first - 128) << 8) + second, 2]
          : [0x7f00 + second + (third << 8), 3];
    if (count === 0) return;
    this.declaredCount += count;
    const stream = new BackwardBitstream(frame, this.#readTables(from + countBytes), to);
    const [literalTable, offsetTable, matchTable] = this.#tables as [FseTable, FseTable, FseTable];
    let literalState = readFirstState(literalTable, stream);
    let offsetState = readFirstState(offsetTable, stream);
    let matchState = readFirstState(matchTable, stream);
    for (let index = 1; index <= count && stream.position >= stream.floor; index++) {
      const highBit = stream.position;
      const offsetBitCount = offsetState.symbol;
      const storedOffset = 2 ** offsetBitCount + stream.readBits(offsetBitCount);
      const matchLength = readLength(MATCH_LENGTHS, matchState.symbol, stream);
      const literalLength = readLength(LITERAL_LENGTHS, literalState.symbol, stream);
      if (index < count) {
        literalState = readNextState(literalTable, stream, literalState);
        matchState = readNextState(matchTable, stream, matchState);
        offsetState = readNextState(offsetTable, stream, offsetState);
      }
      const isRepeat = storedOffset <= OFFSET_BIAS;
      const { offset, origin } = isRepeat
        ? this.#takeRecentOffset(storedOffset - Number(literalLength > 0))
        : { offset: storedOffset - OFFSET_BIAS, origin: undefined };
      const lowBit = stream.position;
      const sequence = {
        literalLength,
        matchLength,
        offset,
        origin,
        isRepeat,
        lowBit,
        highBit,
        offsetBitCount,
      };
      this.#recentOffsets.unshift({ offset, origin: isRepeat ? origin : sequence });
      this.#recentOffsets.length = 3;
      yield sequence;
    }
    if (stream.position !== stream.floor)
      throw new FormatError(`the section at byte ${from} does not hold exactly ${count} sequences`);
  }

  /** Index 3 stands for the most recent offset minus 1, which removes none. */
  #takeRecentOffset(index: number): RecentOffset {
    if (index < 3) return this.#recentOffsets.splice(index, 1)[0] as RecentOffset;
    const { offset, origin } = this.#recentOffsets[0] as RecentOffset;
    return { offset: offset - 1, origin };
  }

  /** Returns the offset after the tables. */
  #readTables(modesOffset: number): number {
    const frame = this.#frame;
    let end = modesOffset + 1;
    for (const [index, definition] of CODE_DEFINITIONS.entries()) {
      const mode = readBits(frame, 8 * modesOffset + 6 - 2 * index, 2);
      let table = this.#tables[index];
      if (mode === PREDEFINED) table = definition.predefined;
      else if (mode === COMPRESSED) ({ table, end } = readFseTable(frame, end, definition));
      else if (mode === RLE) {
        const symbol = frame[end++] ?? 0;
        table = symbol > definition.maxSymbol ? undefined : [{ symbol, bitCount: 0, baseline: 0 }];
      }
      if (!table) throw new FormatError(`table ${index} after byte ${modesOffset} is missing or invalid`);
      this.#tables[index] = table;
    }
    return end;
  }
}
