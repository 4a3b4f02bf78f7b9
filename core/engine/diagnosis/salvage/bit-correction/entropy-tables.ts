/** Reads the FSE and Huffman decoding tables of a zstd block (RFC 8878, section 4). */
import { BackwardBitstream, floorLog2, FormatError, readBits } from './bitstream.ts';

export interface FseState {
  readonly symbol: number;
  /** The next state is `baseline` plus the value of the next `bitCount` bits. */
  readonly bitCount: number;
  readonly baseline: number;
}

/** By state. Its length is a power of two. */
export type FseTable = readonly FseState[];

export interface FseLimits {
  readonly maxAccuracyLog: number;
  readonly maxSymbol: number;
}

export interface HuffmanTable {
  readonly maxBitCount: number;
  /** Both are indexed by the value of the next `maxBitCount` bits. */
  readonly symbols: Uint8Array;
  readonly bitCounts: Uint8Array;
}

/** A table, and the byte offset after its description. */
interface ParsedTable<Table> {
  readonly table: Table;
  readonly end: number;
}

const WEIGHT_LIMITS: FseLimits = { maxAccuracyLog: 6, maxSymbol: 12 };
const MAX_HUFFMAN_BITS = 11;
const MAX_WEIGHT_COUNT = 255;

/** `counts` holds the number of states of each symbol. -1 stands for one state with a lower probability. */
export function buildFseTable(counts: readonly number[]): FseTable {
  const size = counts.reduce((sum, count) => sum + Math.abs(count), 0);
  const symbols = new Uint8Array(size);
  let limit = size;
  for (const [symbol, count] of counts.entries()) if (count < 0) symbols[--limit] = symbol;
  let state = 0;
  for (const [symbol, count] of counts.entries()) {
    for (let index = 0; index < count; index++) {
      symbols[state] = symbol;
      do state = (state + (size >> 1) + (size >> 3) + 3) % size;
      while (state >= limit);
    }
  }
  const ranks = counts.map(Math.abs);
  return Array.from(symbols, (symbol) => {
    const rank = ranks[symbol] as number;
    ranks[symbol] = rank + 1;
    const bitCount = floorLog2(size) - floorLog2(rank);
    return { symbol, bitCount, baseline: (rank << bitCount) - size };
  });
}

export function readFseTable(frame: Uint8Array, offset: number, limits: FseLimits): ParsedTable<FseTable> {
  let position = 8 * offset;
  const readField = (bitCount: number): number =>
    readBits(frame, (position += bitCount) - bitCount, bitCount);
  const accuracyLog = readField(4) + 5;
  const counts: number[] = [];
  for (let remaining = 1 << accuracyLog; remaining > 0;) {
    if (accuracyLog > limits.maxAccuracyLog || counts.length > limits.maxSymbol)
      throw new FormatError(`the FSE table at byte ${offset} has too many states or symbols`);
    const shortBitCount = floorLog2(remaining + 1);
    const shortValueCount = (2 << shortBitCount) - remaining - 2;
    let value = readField(shortBitCount);
    if (value >= shortValueCount && readField(1)) value += (1 << shortBitCount) - shortValueCount;
    counts.push(value - 1);
    remaining -= Math.abs(value - 1);
    // A count of 0 is followed by the number of further zeros, in fields that continue while they are 3.
    for (let zeroCount = 3; value === 1 && zeroCount === 3;)
      counts.push(...[0, 0, 0].slice(0, (zeroCount = readField(2))));
  }
  return { table: buildFseTable(counts), end: Math.ceil(position / 8) };
}

export const readFirstState = (table: FseTable, stream: BackwardBitstream): FseState =>
  table[stream.readBits(floorLog2(table.length))] as FseState;

export const readNextState = (table: FseTable, stream: BackwardBitstream, state: FseState): FseState =>
  table[state.baseline + stream.readBits(state.bitCount)] as FseState;

export function readHuffmanTable(frame: Uint8Array, offset: number): ParsedTable<HuffmanTable> {
  const header = frame[offset] ?? 0;
  if (header < 128) {
    const end = offset + 1 + header;
    return { table: buildHuffmanTable(decodeWeights(frame, offset + 1, end)), end };
  }
  // Four bits for each weight, the high half of a byte first.
  const weights = Array.from({ length: header - 127 }, (_, index) =>
    readBits(frame, 8 * (offset + 1) + 4 * (index ^ 1), 4),
  );
  return { table: buildHuffmanTable(weights), end: offset + 1 + Math.ceil(weights.length / 2) };
}

/** Two states alternate, until one reads past the stream. */
function decodeWeights(frame: Uint8Array, from: number, to: number): number[] {
  const { table, end } = readFseTable(frame, from, WEIGHT_LIMITS);
  const stream = new BackwardBitstream(frame, end, to);
  let [state, otherState] = [readFirstState(table, stream), readFirstState(table, stream)];
  const weights: number[] = [];
  while (stream.position >= stream.floor && weights.length < MAX_WEIGHT_COUNT) {
    weights.push(state.symbol);
    [state, otherState] = [otherState, readNextState(table, stream, state)];
  }
  return [...weights, state.symbol];
}

/** The last symbol's weight is not stored: it fills the table. */
function buildHuffmanTable(storedWeights: readonly number[]): HuffmanTable {
  const storedSize = storedWeights.reduce((sum, weight) => sum + ((1 << weight) >> 1), 0);
  const maxBitCount = floorLog2(storedSize) + 1;
  const lastSize = (1 << maxBitCount) - storedSize;
  if (storedSize === 0 || maxBitCount > MAX_HUFFMAN_BITS || (lastSize & (lastSize - 1)) !== 0)
    throw new FormatError(`Huffman weights that fill ${storedSize} entries form no complete table`);
  const entries = [...[...storedWeights, floorLog2(lastSize) + 1].entries()].sort(([, a], [, b]) => a - b);
  const [symbols, bitCounts] = [new Uint8Array(1 << maxBitCount), new Uint8Array(1 << maxBitCount)];
  let start = 0;
  for (const [symbol, weight] of entries) {
    const end = start + ((1 << weight) >> 1);
    symbols.fill(symbol, start, end);
    bitCounts.fill(maxBitCount + 1 - weight, start, end);
    start = end;
  }
  return { maxBitCount, symbols, bitCounts };
}
