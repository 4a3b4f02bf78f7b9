import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { areDigestsEqual, type Digest, Digester } from '../../base/bytes/digest.ts';
import type { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { appendContent, appendFrame, type CompressionParameters } from '../../base/bytes/zstd.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { Encoding } from '../../dsh/format/versions.ts';
import { forEachStoredFrame } from '../../dsh/log/frames.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';
import { ParityWriter } from '../parity/parity-writer.ts';
import type { VerifiedFileWriter } from '../../dsh/log/verified-file-writer.ts';

export interface WrittenLog {
  readonly digest: Digest;
  readonly parityBytes: number;
}

/** Writes a log and its parity frame by frame. The parity and the digest are computed from the bytes read back. */
export class FrameWriter {
  readonly #logWriter: VerifiedFileWriter;
  readonly #encoding: Encoding;
  readonly #frame: ByteWriter;
  readonly #text: ByteWriter;
  readonly #digester = new Digester();
  readonly #parity: ParityWriter;
  #lastFrame: Buffer = Buffer.alloc(0);
  #lastTextBytes = 0;
  /** The number of frames written. */
  frames = 0;

  constructor(
    writers: { log: VerifiedFileWriter; parity: VerifiedFileWriter },
    encoding: Encoding,
    lease: BufferLease,
  ) {
    this.#logWriter = writers.log;
    this.#parity = new ParityWriter(writers.parity);
    this.#encoding = encoding;
    this.#frame = lease.acquireWriter();
    this.#text = lease.acquireWriter();
  }

  /** Writes `text` as one frame. */
  write(text: Buffer, compression: CompressionParameters): void {
    this.#frame.length = 0;
    if (this.#encoding === 'zstd') appendFrame(this.#frame, text, compression);
    this.writeEncoded(this.#encoding === 'zstd' ? this.#frame.getView() : text, text.length);
  }

  /** Writes a `frame` that already has the log's encoding, and decodes to `textBytes` bytes. */
  writeEncoded(frame: Buffer, textBytes: number): void {
    this.#lastTextBytes = textBytes;
    this.#writeFrame(frame);
  }

  /** Returns the text of the last frame written, decoded from the file. It is valid until the next call of any method. */
  decodeLastFrame(): Buffer {
    if (this.#encoding === 'plain') return this.#lastFrame;
    this.#text.length = 0;
    appendContent(this.#text, this.#lastFrame, this.#lastTextBytes);
    return this.#text.getView();
  }

  /** Starts the file with the first `prefix.bytes` bytes of `source`. Throws unless they read back with that digest. */
  copyFrames(source: LogFile, prefix: Digest): void {
    forEachStoredFrame({ ...source, size: prefix.bytes }, this.#frame, (frame) => this.#writeFrame(frame));
    if (areDigestsEqual(this.getDigest(), prefix)) return;
    throw new LogError(
      'proof-failed',
      `the ${prefix.bytes} bytes copied from the log do not read back with SHA-256 ${prefix.sha256}`,
    );
  }

  /** The digest of the frames written so far. */
  getDigest(): Digest {
    return this.#digester.digest();
  }

  finish(): WrittenLog {
    const digest = this.getDigest();
    return { digest, parityBytes: this.#parity.finish(digest) };
  }

  #writeFrame(bytes: Buffer): void {
    this.frames++;
    // `bytes` is not needed after the write, so `#frame` is reused as the read-back buffer.
    this.#lastFrame = this.#logWriter.write(bytes, this.#frame);
    this.#digester.update(this.#lastFrame);
    this.#parity.addFrame(this.#lastFrame);
  }
}
