/** Bit access to a zstd frame (RFC 8878). A position counts bits from the frame's start, lowest bit of a byte first. */

/** The frame violates the format. */
export class FormatError extends Error {}

export const floorLog2 = (value: number): number => 31 - Math.clz32(value);

/** Reads the `count` bits from `position` up as a little-endian integer, exact up to 25 bits. Bits outside `frame` are 0. */
export function readBits(frame: Uint8Array, position: number, count: number): number {
  const offset = position >> 3;
  const word =
    (frame[offset] ?? 0) |
    ((frame[offset + 1] ?? 0) << 8) |
    ((frame[offset + 2] ?? 0) << 16) |
    ((frame[offset + 3] ?? 0) << 24);
  return (word >>> (position & 7)) & ((1 << count) - 1);
}

export function flipBit(frame: Uint8Array, position: number): void {
  frame[position >> 3] = (frame[position >> 3] as number) ^ (1 << (position & 7));
}

/** A stream that is read from the highest set bit of its last byte down to its first byte. */
export class BackwardBitstream {
  readonly #frame: Uint8Array;
  /** The position of its lowest bit. */
  readonly floor: number;
  /** The position of the last bit read. */
  position: number;

  /** `from` and `to` are byte offsets. */
  constructor(frame: Uint8Array, from: number, to: number) {
    const lastByte = frame[to - 1];
    if (to <= from || !lastByte) throw new FormatError(`the bitstream before byte ${to} has no end mark`);
    this.#frame = frame;
    this.floor = 8 * from;
    this.position = 8 * (to - 1) + floorLog2(lastByte);
  }

  readBits(count: number): number {
    return readBits(this.#frame, (this.position -= count), count);
  }
}
