import { BACKSLASH, CLOSE_BRACKET, COMMA, QUOTE, SPACE, ZERO } from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { getEscapeLength, type JsonCursor } from '../../base/bytes/json-cursor.ts';
import {
  countLeadingDigits,
  countLiteralBytes,
  parseLeadingDigits,
  WORD_BYTES,
} from '../../base/bytes/json-words.ts';

/** About 12 days. A longer gap between two fragments does not fit `gaps`, so they are not joined. */
export const MAX_GAP_MS = 2 ** 30 - 1;

/** A 32-bit integer with its sign and a comma. */
const MAX_GAP_CHARACTERS = 12;

/** Text is copied two words at a time. The bytes past a fragment's end are then overwritten. */
const STEP_BYTES = 2 * WORD_BYTES;

/** A gap below this fits one word together with its comma. */
const SHORT_GAP_LIMIT = 1000;
const SHORT_GAP_WORDS = new Int32Array(SHORT_GAP_LIMIT);
const SHORT_GAP_DIGIT_COUNTS = new Uint8Array(SHORT_GAP_LIMIT);
for (let gap = 0; gap < SHORT_GAP_LIMIT; gap++) {
  // Prepends the last digit to the comma, then each digit before it.
  let word = COMMA;
  for (let rest = gap; rest > 0 || word === COMMA; rest = (rest / 10) | 0)
    word = (word << 8) | (ZERO + (rest % 10));
  SHORT_GAP_WORDS[gap] = word;
  SHORT_GAP_DIGIT_COUNTS[gap] = countLeadingDigits(word);
}

const isContinuationByte = (code: number): boolean => (code & 0xc0) === 0x80;

/**
 * Consecutive stream fragments. Their text stays JSON-escaped, as in the log: joining escaped bytes
 * equals joining the strings, also where an emoji is split into two `\uXXXX` halves.
 */
export class FragmentBuffer {
  count = 0;
  /** The concatenated text of all fragments. */
  readonly text = new ByteWriter();
  /** The end offset of each fragment in `text`. */
  ends = new Int32Array(256);
  /** Milliseconds since the previous fragment; index 0 is unused. */
  gaps = new Int32Array(256);
  #gapCount = 0;

  clear(): void {
    this.count = this.text.length = 0;
    this.#gapCount = 1;
  }

  getStartOffset(index: number): number {
    return index === 0 ? 0 : (this.ends[index - 1] as number);
  }

  /** Milliseconds from fragment `from` to fragment `to`. */
  getElapsedMs(from: number, to: number): number {
    let total = 0;
    for (let index = from + 1; index <= to; index++) total += this.gaps[index] as number;
    return total;
  }

  reserve(count: number): void {
    if (count <= this.ends.length) return;
    const growArray = (array: Int32Array): Int32Array<ArrayBuffer> => {
      const larger = new Int32Array(Math.max(count, array.length * 2));
      larger.set(array);
      return larger;
    };
    this.ends = growArray(this.ends);
    this.gaps = growArray(this.gaps);
  }

  append(other: FragmentBuffer, gap: number): void {
    this.reserve(this.count + other.count);
    const { ends, gaps, count } = this;
    const baseOffset = this.text.length;
    for (let index = 0; index < other.count; index++) {
      ends[count + index] = baseOffset + (other.ends[index] as number);
      gaps[count + index] = other.gaps[index] as number;
    }
    gaps[count] = gap;
    this.count += other.count;
    this.text.writeBytes(other.text.buffer, 0, other.text.length);
  }

  /** Reads the elements of a `dt` array and its closing bracket. */
  scanGaps(cursor: JsonCursor): boolean {
    if (cursor.matchByte(CLOSE_BRACKET)) return true;
    const { bytes, dataView } = cursor;
    const lastWordOffset = bytes.length - WORD_BYTES;
    let { offset } = cursor;
    let count = this.#gapCount;
    for (; ; offset++) {
      if (count === this.gaps.length) this.reserve(count + 1);
      const word = offset <= lastWordOffset ? dataView.getInt32(offset, true) : 0;
      const digitCount = countLeadingDigits(word) & 3;
      const gap = parseLeadingDigits(word, digitCount);
      // The second condition rejects leading zeros, and a word with no digits or with four.
      if (bytes[offset + digitCount] === COMMA && SHORT_GAP_DIGIT_COUNTS[gap] === digitCount) {
        this.gaps[count++] = gap;
        offset += digitCount;
        continue;
      }
      cursor.offset = offset;
      if (!cursor.readInteger() || Math.abs(cursor.value) > MAX_GAP_MS) return false;
      this.gaps[count++] = cursor.value;
      offset = cursor.offset;
      if (bytes[offset] !== COMMA) break;
    }
    this.#gapCount = count;
    return cursor.matchByte(CLOSE_BRACKET);
  }

  /** Reads comma-separated strings: one more than the number of gaps that `scanGaps` read. */
  scanTexts(cursor: JsonCursor): boolean {
    const { bytes, dataView } = cursor;
    const { ends, text } = this;
    const count = this.#gapCount;
    const lastStepOffset = bytes.length - STEP_BYTES;
    let offset = cursor.offset;
    let length = 0;
    // Replacing `output` inside the loop would halve its speed, so a scan that outgrows it starts again.
    const { buffer: output, dataView: outputView } = text;
    const maxLength = output.length - STEP_BYTES - 1;
    for (let index = 0; index < count; index++) {
      if (index > 0 && bytes[offset++] !== COMMA) return false;
      // Joining the halves of a broken UTF-8 sequence would turn two replacement characters into text.
      if (bytes[offset++] !== QUOTE || isContinuationByte(bytes[offset] as number)) return false;
      for (;;) {
        if (length > maxLength) return this.#growAndScanTexts(cursor);
        if (offset <= lastStepOffset) {
          const low = dataView.getInt32(offset, true);
          const high = dataView.getInt32(offset + WORD_BYTES, true);
          outputView.setInt32(length, low, true);
          outputView.setInt32(length + WORD_BYTES, high, true);
          const literalCount = countLiteralBytes(low, high);
          offset += literalCount;
          length += literalCount;
          if (literalCount === STEP_BYTES) continue;
        }
        const code = bytes[offset++] as number;
        if (code === QUOTE) break;
        if (!(code >= SPACE)) return false;
        output[length++] = code;
        if (code !== BACKSLASH) continue;
        if (getEscapeLength(bytes, offset - 1) === 0) return false;
        output[length++] = bytes[offset++] as number;
      }
      ends[index] = length;
    }
    cursor.offset = offset;
    text.length = length;
    this.count = count;
    return true;
  }

  #growAndScanTexts(cursor: JsonCursor): boolean {
    this.text.reserve(2 * this.text.buffer.length);
    return this.scanTexts(cursor);
  }

  /** Writes the `dt` values between fragments `from` and `to - 1`, separated by commas. */
  writeGaps(output: ByteWriter, from: number, to: number): void {
    if (to - from < 2) return;
    const { gaps } = this;
    output.reserve(MAX_GAP_CHARACTERS * (to - from));
    const { dataView } = output;
    let length = output.length;
    for (let index = from + 1; index < to; index++) {
      const gap = gaps[index] as number;
      if (gap >= 0 && gap < SHORT_GAP_LIMIT) {
        dataView.setInt32(length, SHORT_GAP_WORDS[gap] as number, true);
        length += (SHORT_GAP_DIGIT_COUNTS[gap] as number) + 1;
      } else {
        output.length = length;
        output.writeDecimal(gap);
        output.writeByte(COMMA);
        length = output.length;
      }
    }
    output.length = length - 1;
  }

  /** Writes fragments `from` to `to - 1` as strings, separated by commas. */
  writeTexts(output: ByteWriter, from: number, to: number): void {
    let start = this.getStartOffset(from);
    this.text.reserve(STEP_BYTES);
    const buffer = output.reserve(this.getStartOffset(to) - start + 3 * (to - from) + STEP_BYTES);
    const { ends } = this;
    const source = this.text.dataView;
    const target = output.dataView;
    let length = output.length;
    for (let index = from; index < to; index++) {
      const end = ends[index] as number;
      buffer[length++] = QUOTE;
      const shift = length - start;
      for (let offset = start; offset < end; offset += STEP_BYTES) {
        target.setInt32(offset + shift, source.getInt32(offset, true), true);
        target.setInt32(offset + shift + WORD_BYTES, source.getInt32(offset + WORD_BYTES, true), true);
      }
      length = end + shift;
      buffer[length++] = QUOTE;
      buffer[length++] = COMMA;
      start = end;
    }
    output.length = length - 1;
  }

  /** Writes fragments `from` to `to - 1` as one string. */
  writeJoined(output: ByteWriter, from: number, to: number): void {
    output.writeByte(QUOTE);
    output.writeBytes(this.text.buffer, this.getStartOffset(from), this.getStartOffset(to));
    output.writeByte(QUOTE);
  }
}
