import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  MINUS,
  NEWLINE,
  NINE,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  CARRIAGE_RETURN,
  SPACE,
  ZERO,
} from './ascii.ts';
import { createDataView, findFirstFlag, flagSpecialBytes, WORD_BYTES } from './json-words.ts';

/** Up to this many digits, every integer is exact, and so is the difference of two. */
const MAX_DIGITS = 15;

const IS_SIMPLE_ESCAPE = Uint8Array.from({ length: 256 }, (_, code) =>
  Number('"\\/bfnrt'.includes(String.fromCharCode(code))),
);
const HEX_DIGITS = new Set(Buffer.from('0123456789abcdefABCDEF'));
const LETTER_U = 0x75;

const NO_BYTES = Buffer.alloc(0);
const NO_WORDS = createDataView(NO_BYTES);

/** Returns the length of the JSON escape whose backslash is at `offset`, or 0 if it is invalid. */
export function getEscapeLength(bytes: Buffer, offset: number): number {
  if (IS_SIMPLE_ESCAPE[bytes[offset + 1] as number]) return 2;
  if (bytes[offset + 1] !== LETTER_U) return 0;
  for (let digit = 2; digit < 6; digit++) if (!HEX_DIGITS.has(bytes[offset + digit] as number)) return 0;
  return 6;
}

/**
 * Scans JSON formatted exactly as `JSON.stringify` formats it, without building values. Each method advances
 * `offset` and returns true, or returns false. Only `matchLineEnd` passes a newline.
 */
export class JsonCursor {
  bytes: Buffer = NO_BYTES;
  /** Covers `bytes`. */
  dataView = NO_WORDS;
  offset = 0;
  /** The integer last read. */
  value = 0;

  moveTo(bytes: Buffer, offset: number): this {
    if (bytes !== this.bytes) this.dataView = createDataView(bytes);
    this.bytes = bytes;
    this.offset = offset;
    return this;
  }

  matchByte(expected: number): boolean {
    if (this.bytes[this.offset] !== expected) return false;
    this.offset++;
    return true;
  }

  matchLiteral(expected: Buffer): boolean {
    const { bytes, offset } = this;
    const { length } = expected;
    for (let index = 0; index < length; index++) if (bytes[offset + index] !== expected[index]) return false;
    this.offset += length;
    return true;
  }

  /** Reads a non-negative integer into `value`. */
  readCount(): boolean {
    const { bytes, offset: start } = this;
    let offset = start;
    let value = 0;
    for (let code = bytes[offset] as number; code >= ZERO && code <= NINE; code = bytes[++offset] as number) {
      value = value * 10 + code - ZERO;
    }
    const digits = offset - start;
    if (digits === 0 || digits > MAX_DIGITS || (digits > 1 && bytes[start] === ZERO)) return false;
    this.offset = offset;
    this.value = value;
    return true;
  }

  readInteger(): boolean {
    if (!this.matchByte(MINUS)) return this.readCount();
    if (!this.readCount() || this.value === 0) return false;
    this.value = -this.value;
    return true;
  }

  scanString(): boolean {
    const { bytes, dataView } = this;
    if (bytes[this.offset] !== QUOTE) return false;
    const lastWordOffset = bytes.length - WORD_BYTES;
    for (let offset = this.offset + 1; ;) {
      for (; offset <= lastWordOffset; offset += WORD_BYTES) {
        const flags = flagSpecialBytes(dataView.getInt32(offset, true));
        if (flags === 0) continue;
        offset += findFirstFlag(flags);
        break;
      }
      const code = bytes[offset] as number;
      if (code === QUOTE) {
        this.offset = offset + 1;
        return true;
      }
      const length = code === BACKSLASH ? getEscapeLength(bytes, offset) : Number(code >= SPACE);
      if (length === 0) return false;
      offset += length;
    }
  }

  /** Skips any value, up to the comma or bracket after it. Only its strings are validated. */
  skipValue(): boolean {
    for (let depth = 0; ;) {
      const code = this.bytes[this.offset] as number;
      if (code === QUOTE) {
        if (!this.scanString()) return false;
        continue;
      }
      if (!(code >= SPACE)) return false;
      const isClosing = code === CLOSE_BRACE || code === CLOSE_BRACKET;
      if (depth === 0 && (isClosing || code === COMMA)) return true;
      if (isClosing) depth--;
      else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
      this.offset++;
    }
  }

  skipMember(): boolean {
    return this.scanString() && this.matchByte(COLON) && this.skipValue();
  }

  /** From the end of a member, skips the rest of its object. */
  skipRemainingMembers(): boolean {
    while (this.matchByte(COMMA)) if (!this.skipMember()) return false;
    return this.matchByte(CLOSE_BRACE);
  }

  /** Matches LF or CRLF. Sets `value` to 1 for CRLF and 0 for LF. */
  matchLineEnd(): boolean {
    this.value = Number(this.matchByte(CARRIAGE_RETURN));
    return this.matchByte(NEWLINE);
  }
}
