import { ZERO, MINUS } from './ascii.ts';
import { createDataView } from './json-words.ts';

/** Up to this length, a loop is faster than a call into native code. */
const SHORT_COPY_BYTES = 40;
const BILLION = 1e9;

/** A growable, reusable buffer. Copying into it is cheaper than allocating new memory. */
export class ByteWriter {
  buffer: Buffer;
  /** Covers `buffer`. */
  dataView: DataView;
  length = 0;

  constructor(capacity = 4096) {
    this.buffer = Buffer.allocUnsafeSlow(capacity);
    this.dataView = createDataView(this.buffer);
  }

  /** Returns the written bytes, valid until the next write. */
  getView(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** Ensures capacity for `count` more bytes and returns the buffer, for callers that fill it themselves. */
  reserve(count: number): Buffer {
    if (this.length + count > this.buffer.length) this.#growBuffer(count);
    return this.buffer;
  }

  writeByte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  writeBytes(source: Buffer, start = 0, end = source.length): void {
    const buffer = this.reserve(end - start);
    if (end - start > SHORT_COPY_BYTES) {
      source.copy(buffer, this.length, start, end);
    } else {
      for (let from = start, to = this.length; from < end;) buffer[to++] = source[from++] as number;
    }
    this.length += end - start;
  }

  writeText(value: string): void {
    this.length += this.reserve(Buffer.byteLength(value)).write(value, this.length);
  }

  /** Writes the safe integer `value` as JSON. */
  writeDecimal(value: number): void {
    if (value < 0) this.writeByte(MINUS);
    const magnitude = Math.abs(value);
    if (magnitude < BILLION) return this.#writeDigits(magnitude | 0, countDigits(magnitude));
    const low = magnitude % BILLION;
    this.writeDecimal((magnitude - low) / BILLION);
    this.#writeDigits(low | 0, 9);
  }

  /** Writes the non-negative safe integer `value` as unsigned LEB128. */
  writeVarint(value: number): void {
    if (value < 128) return this.writeByte(value);
    const buffer = this.reserve(8);
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) buffer[this.length++] = (rest % 128) | 128;
    buffer[this.length++] = rest;
  }

  #growBuffer(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.buffer.length * 2));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
    this.dataView = createDataView(larger);
  }

  #writeDigits(value: number, count: number): void {
    const buffer = this.reserve(count);
    for (let offset = this.length + count - 1, rest = value; offset >= this.length; offset--) {
      const tens = (rest / 10) | 0;
      buffer[offset] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.length += count;
  }
}

function countDigits(value: number): number {
  let count = 1;
  for (let limit = 10; value >= limit; limit *= 10) count++;
  return count;
}
