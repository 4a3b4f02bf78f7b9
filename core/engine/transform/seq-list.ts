import { COMMA } from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import type { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { WORD_BYTES } from '../../base/bytes/json-words.ts';

/**
 * Flat lists of consecutive seqs are a quarter of a fragment-heavy log. Between two multiples of 1,000
 * only the last three digits change, so an entry is handled as three 32-bit words, not digit by digit.
 */
const SPAN = 1000;
/** Above this, the leading digits no longer fit two words. */
const WORD_LIMIT = 1e11;

/** `000,` to `999,`. */
const ENDINGS = Int32Array.from({ length: SPAN }, (_, low) =>
  Buffer.from(`${String(low).padStart(3, '0')},`).readInt32LE(),
);

const leadingDigits = new ByteWriter(32);
const expectedText = new ByteWriter(16 * SPAN);

/** Writes `first` to `last`, each followed by a comma. */
export function writeSeqs(output: ByteWriter, first: number, last: number): void {
  for (let seq = first; seq <= last;) {
    if (seq < SPAN || seq >= WORD_LIMIT || seq === last) {
      output.writeDecimal(seq++);
      output.writeByte(COMMA);
    } else {
      const count = Math.min(last + 1 - seq, SPAN - (seq % SPAN));
      writeWithinSpan(output, seq, count);
      seq += count;
    }
  }
}

function writeWithinSpan(output: ByteWriter, first: number, count: number): void {
  const low = (first % SPAN) | 0;
  leadingDigits.length = 0;
  leadingDigits.writeDecimal((first - low) / SPAN);
  const digitCount = leadingDigits.length;
  const firstWord = leadingDigits.buffer.readInt32LE(0);
  const secondWord = leadingDigits.buffer.readInt32LE(WORD_BYTES);
  output.reserve(count * 3 * WORD_BYTES);
  const view = output.dataView;
  let offset = output.length;
  for (let ending = low, end = low + count; ending < end; ending++) {
    view.setInt32(offset, firstWord, true);
    view.setInt32(offset + WORD_BYTES, secondWord, true);
    view.setInt32(offset + digitCount, ENDINGS[ending] as number, true);
    offset += digitCount + WORD_BYTES;
  }
  output.length = offset;
}

/**
 * Advances `cursor`, which is just past `seq` in a list that ends at offset `listEnd`, over the entries
 * `seq + 1`, `seq + 2` and so on. Returns the last seq skipped.
 */
export function skipConsecutiveSeqs(cursor: JsonCursor, seq: number, listEnd: number): number {
  let last = seq;
  // Generating the expected text and calling `Buffer.compare` is much faster than parsing.
  for (let count = SPAN; count >= 16;) {
    expectedText.length = 0;
    const maxCount = Math.floor((listEnd - cursor.offset) / (String(last + count).length + 1));
    count = Math.min(count, maxCount);
    if (count < 16 || cursor.bytes[cursor.offset] !== COMMA) break;
    writeSeqs(expectedText, last + 1, last + count - 1);
    const start = cursor.offset + 1;
    if (
      expectedText.buffer.compare(
        cursor.bytes,
        start,
        start + expectedText.length,
        0,
        expectedText.length,
      ) === 0
    ) {
      cursor.offset += expectedText.length;
      last += count - 1;
    } else {
      count >>= 2;
    }
  }
  for (let offset = cursor.offset; ; offset = cursor.offset, last++) {
    if (cursor.matchByte(COMMA) && cursor.readCount() && cursor.value === last + 1) continue;
    cursor.offset = offset;
    return last;
  }
}
