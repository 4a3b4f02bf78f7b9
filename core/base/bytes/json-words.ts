/**
 * Classifies four bytes of JSON at once, read as a little-endian 32-bit word. Fragments and gaps have a few bytes and
 * random lengths, so a loop over single bytes mispredicts a branch for each of them.
 */
export const WORD_BYTES = 4;

const HIGH_BITS = 0x80808080 | 0;
const ZERO_DIGITS = 0x30303030;

export const createDataView = (bytes: Buffer): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Returns the index of the first byte whose high bit is set in `flags`, or 4. */
export const findFirstFlag = (flags: number): number => (32 - Math.clz32(~flags & ((flags - 1) | 0))) >> 3;

/**
 * Flags the quotes, backslashes and control characters in `word`. Only the first flag is exact. XOR with 2 maps a
 * quote to 0x20, so that one subtraction finds it together with the control characters.
 */
export const flagSpecialBytes = (word: number): number =>
  (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & HIGH_BITS;

/** Returns how many of the eight bytes in `low` and `high` precede the first that `flagSpecialBytes` flags. */
export function countLiteralBytes(low: number, high: number): number {
  const lowCount = findFirstFlag(flagSpecialBytes(low));
  return lowCount + (findFirstFlag(flagSpecialBytes(high)) & -(lowCount >> 2));
}

export function countLeadingDigits(word: number): number {
  const digits = word ^ ZERO_DIGITS;
  return findFirstFlag(((digits + 0x76767676) | digits) & HIGH_BITS);
}

/** Returns the value of the first `digitCount` bytes of `word`, which must be one to three digits. */
export function parseLeadingDigits(word: number, digitCount: number): number {
  const digits = (word ^ ZERO_DIGITS) << (32 - 8 * digitCount);
  return ((digits >> 8) & 0xff) * 100 + ((digits >> 16) & 0xff) * 10 + (digits >> 24);
}
