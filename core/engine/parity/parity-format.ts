/** The layout of a parity file, which docs/undo-format.md describes. */
import type { Digest } from '../../base/bytes/digest.ts';
import { type LogFile, readExactly } from '../../dsh/log/log-file.ts';

export const SECTOR_BYTES = 4096;

const MAGIC = Buffer.from('DSHVPRTY');
const FORMAT_VERSION = 1;
const LENGTH_BYTES = 6;
const SHA256_BYTES = 32;
const TRAILER_BYTES = LENGTH_BYTES + SHA256_BYTES + 1 + MAGIC.length;
const UINT32_BYTES = 4;

/** Consecutive sectors of the log, of which any one can be rebuilt from the others. */
export interface ParityGroup {
  /** The CRC-32 of each sector. */
  readonly checksums: readonly number[];
  /** The XOR of the sectors, as long as the first of them. */
  readonly parity: Buffer;
}

export function encodeGroup({ checksums, parity }: ParityGroup): Buffer {
  const numbers = Buffer.alloc(UINT32_BYTES * (1 + checksums.length));
  [checksums.length, ...checksums].forEach((value, index) =>
    numbers.writeUInt32LE(value, UINT32_BYTES * index),
  );
  return Buffer.concat([numbers, parity]);
}

/** `covered` is the digest of the log's first bytes, which the groups protect. */
export function encodeParityTrailer(covered: Digest): Buffer {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUIntLE(covered.bytes, 0, LENGTH_BYTES);
  return Buffer.concat([length, Buffer.from(covered.sha256, 'hex'), Buffer.of(FORMAT_VERSION), MAGIC]);
}

type ParityFile = Pick<LogFile, 'fd' | 'size'>;

/** Returns undefined if the trailer is damaged or has another format version. */
export function readParityTrailer(file: ParityFile): Digest | undefined {
  if (file.size < TRAILER_BYTES) return undefined;
  const trailer = readExactly(file, Buffer.alloc(TRAILER_BYTES), file.size - TRAILER_BYTES);
  const covered = {
    bytes: trailer.readUIntLE(0, LENGTH_BYTES),
    sha256: trailer.toString('hex', LENGTH_BYTES, LENGTH_BYTES + SHA256_BYTES),
  };
  return trailer.equals(encodeParityTrailer(covered)) ? covered : undefined;
}

/** Yields each group with the log offset of its first sector. Stops at an out-of-range sector count. */
export function* readGroups(
  file: ParityFile,
  coveredBytes: number,
): Generator<ParityGroup & { readonly offset: number }> {
  const end = file.size - TRAILER_BYTES;
  for (let position = 0, offset = 0; position + UINT32_BYTES < end && offset < coveredBytes;) {
    const sectorCount = readExactly(file, Buffer.alloc(UINT32_BYTES), position).readUInt32LE();
    const checksumBytes = UINT32_BYTES * sectorCount;
    const groupBytes = checksumBytes + Math.min(SECTOR_BYTES, coveredBytes - offset);
    position += UINT32_BYTES;
    const lastOffset = offset + (sectorCount - 1) * SECTOR_BYTES;
    if (sectorCount === 0 || lastOffset >= coveredBytes || position + groupBytes > end) return;
    const group = readExactly(file, Buffer.alloc(groupBytes), position);
    const checksums = Array.from({ length: sectorCount }, (_, index) =>
      group.readUInt32LE(UINT32_BYTES * index),
    );
    yield { offset, checksums, parity: group.subarray(checksumBytes) };
    position += groupBytes;
    offset += sectorCount * SECTOR_BYTES;
  }
}

/** The XOR of any number of sectors. A short sector counts as padded with zeros. */
export class SectorSum {
  readonly #sum = new Int32Array(SECTOR_BYTES / UINT32_BYTES);
  readonly #operand = new Int32Array(SECTOR_BYTES / UINT32_BYTES);
  readonly #operandBytes = Buffer.from(this.#operand.buffer);

  add(sector: Buffer): void {
    this.#operandBytes.fill(0, sector.copy(this.#operandBytes));
    const [sum, operand] = [this.#sum, this.#operand];
    for (let index = 0; index < sum.length; index++)
      sum[index] = (sum[index] as number) ^ (operand[index] as number);
  }

  /** Returns the first `length` bytes of the sum, and resets it. */
  take(length: number): Buffer {
    const bytes = Buffer.copyBytesFrom(this.#sum).subarray(0, length);
    this.#sum.fill(0);
    return bytes;
  }
}
