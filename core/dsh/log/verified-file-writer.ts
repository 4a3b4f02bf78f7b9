import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { readExactly } from './log-file.ts';

/** A new private file whose every write is read back. Without a path, as in a dry run, it only counts bytes. */
export class VerifiedFileWriter {
  readonly #fd: number | undefined;
  bytes = 0;

  constructor(path: string | undefined) {
    this.#fd = path === undefined ? undefined : openSync(path, 'wx+', 0o600);
  }

  /** Appends `bytes`, then reads them back from the file into `readBackBuffer` and returns that copy. */
  write(bytes: Buffer, readBackBuffer: ByteWriter): Buffer {
    const position = this.bytes;
    this.bytes += bytes.length;
    if (this.#fd === undefined) return bytes;
    writeFileSync(this.#fd, bytes);
    readBackBuffer.length = 0;
    return readExactly(
      { fd: this.#fd },
      readBackBuffer.reserve(bytes.length).subarray(0, bytes.length),
      position,
    );
  }

  [Symbol.dispose](): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }
}
