/**
 * The content checksum of a zstd frame, which is the low 32 bits of XXH64 with seed 0. Node has no XXH64, and its zstd
 * cannot resume one in the middle of a text.
 */

const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const LANE_COUNT = 4;
const STRIPE_BYTES = 8 * LANE_COUNT;
const CHECKPOINT_BYTES = 8 * STRIPE_BYTES;

/** V8 compiles BigInt arithmetic on 64-bit values to machine instructions, if each result is truncated like this. */
function mixLane(lane: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + word * PRIME_2);
  return BigInt.asUintN(64, ((sum << 31n) | (sum >> 33n)) * PRIME_1);
}

function rotateLeft(value: bigint, count: bigint): bigint {
  const truncated = BigInt.asUintN(64, value);
  return BigInt.asUintN(64, (truncated << count) | (truncated >> (64n - count)));
}

const mixHighBits = (value: bigint, shift: bigint): bigint =>
  BigInt.asUintN(64, value) ^ (BigInt.asUintN(64, value) >> shift);

/** Recomputes the checksum of a text that is modified in place, starting near the first modified byte. */
export class ResumableChecksum {
  readonly #text: DataView;
  readonly #stripesEnd: number;
  /** In a typed array, because V8 would allocate for each value of a local variable. */
  readonly #lanes = BigUint64Array.of(PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1);
  /** The lanes at each multiple of `CHECKPOINT_BYTES` in the unmodified text. */
  readonly #checkpoints: BigUint64Array[] = [];

  constructor(text: Uint8Array) {
    this.#text = new DataView(text.buffer, text.byteOffset, text.length);
    this.#stripesEnd = text.length - (text.length % STRIPE_BYTES);
    for (let offset = 0; offset <= text.length; offset += CHECKPOINT_BYTES) {
      this.#checkpoints.push(this.#lanes.slice());
      this.#hashStripes(offset, Math.min(offset + CHECKPOINT_BYTES, this.#stripesEnd));
    }
  }

  /** The text before offset `from` must be unmodified. */
  computeChecksum(from: number): number {
    const index = Math.floor(from / CHECKPOINT_BYTES);
    this.#lanes.set(this.#checkpoints[index] as BigUint64Array);
    this.#hashStripes(index * CHECKPOINT_BYTES, this.#stripesEnd);
    const hash = this.#hashTail(this.#stripesEnd > 0 ? this.#mergeLanes() : PRIME_5);
    return Number(
      BigInt.asUintN(32, mixHighBits(mixHighBits(mixHighBits(hash, 33n) * PRIME_2, 29n) * PRIME_3, 32n)),
    );
  }

  #hashStripes(from: number, to: number): void {
    const lanes = this.#lanes;
    const text = this.#text;
    for (let offset = from; offset < to; offset += STRIPE_BYTES) {
      lanes[0] = mixLane(lanes[0] as bigint, text.getBigUint64(offset, true));
      lanes[1] = mixLane(lanes[1] as bigint, text.getBigUint64(offset + 8, true));
      lanes[2] = mixLane(lanes[2] as bigint, text.getBigUint64(offset + 16, true));
      lanes[3] = mixLane(lanes[3] as bigint, text.getBigUint64(offset + 24, true));
    }
  }

  #mergeLanes(): bigint {
    const lanes = this.#lanes;
    let hash = [1n, 7n, 12n, 18n].reduce(
      (sum, count, index) => sum + rotateLeft(lanes[index] as bigint, count),
      0n,
    );
    for (const lane of lanes) hash = BigInt.asUintN(64, (hash ^ mixLane(0n, lane)) * PRIME_1 + PRIME_4);
    return hash;
  }

  #hashTail(stripesHash: bigint): bigint {
    const text = this.#text;
    let hash = stripesHash + BigInt(text.byteLength);
    let offset = this.#stripesEnd;
    for (; offset + 8 <= text.byteLength; offset += 8)
      hash = rotateLeft(hash ^ mixLane(0n, text.getBigUint64(offset, true)), 27n) * PRIME_1 + PRIME_4;
    for (; offset + 4 <= text.byteLength; offset += 4)
      hash = rotateLeft(hash ^ (BigInt(text.getUint32(offset, true)) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
    for (; offset < text.byteLength; offset++)
      hash = rotateLeft(hash ^ (BigInt(text.getUint8(offset)) * PRIME_5), 11n) * PRIME_1;
    return hash;
  }
}
