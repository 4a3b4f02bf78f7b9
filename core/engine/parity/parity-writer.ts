import { crc32 } from 'node:zlib';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import type { Digest } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { VerifiedFileWriter } from '../../dsh/log/verified-file-writer.ts';
import { encodeGroup, encodeParityTrailer, SECTOR_BYTES, SectorSum } from './parity-format.ts';

/**
 * Writes the parity of a log, one group for each frame. A sector that spans frames belongs to the last
 * of them, so the header's small frame needs no group of its own.
 */
export class ParityWriter {
  readonly #fileWriter: VerifiedFileWriter;
  readonly #readBackBuffer = new ByteWriter();
  readonly #sum = new SectorSum();
  readonly #partialSector = new ByteWriter(SECTOR_BYTES);
  #checksums: number[] = [];
  #groupBytes = 0;

  constructor(fileWriter: VerifiedFileWriter) {
    this.#fileWriter = fileWriter;
  }

  addFrame(frame: Buffer): void {
    this.#endGroup();
    const sector = this.#partialSector;
    for (let offset = 0; offset < frame.length;) {
      const end = Math.min(frame.length, offset + SECTOR_BYTES - sector.length);
      sector.writeBytes(frame, offset, end);
      offset = end;
      if (sector.length === SECTOR_BYTES) this.#endSector();
    }
  }

  /** `covered` is the digest of all the frames. Returns the size of the parity file. */
  finish(covered: Digest): number {
    if (this.#partialSector.length > 0) this.#endSector();
    this.#endGroup();
    this.#writeVerified(encodeParityTrailer(covered));
    return this.#fileWriter.bytes;
  }

  #endSector(): void {
    const sector = this.#partialSector.getView();
    this.#checksums.push(crc32(sector));
    this.#sum.add(sector);
    this.#groupBytes += sector.length;
    this.#partialSector.length = 0;
  }

  #endGroup(): void {
    if (this.#groupBytes === 0) return;
    this.#writeVerified(
      encodeGroup({ checksums: this.#checksums, parity: this.#sum.take(this.#groupBytes) }),
    );
    this.#checksums = [];
    this.#groupBytes = 0;
  }

  #writeVerified(bytes: Buffer): void {
    if (this.#fileWriter.write(bytes, this.#readBackBuffer).equals(bytes)) return;
    throw new LogError('proof-failed', `${bytes.length} bytes of parity read back differently than written`);
  }
}
