import { NEWLINE } from '../../base/bytes/ascii.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { DecompressorLease } from '../../base/bytes/zstd.ts';
import { type ZstdContext, ZstdError, type ZstdStep } from '../../base/bytes/zstd-context.ts';
import { LogError } from '../../base/errors/failure.ts';
import { findBadFrame } from './find-bad-frame.ts';
import { FrameWalker, MAX_BLOCK_BYTES, walkFrames, type ZstdBlock } from './frames.ts';
import { MAX_LINE_BYTES } from '../../base/bytes/limits.ts';
import { findLineEnd } from '../../base/bytes/lines.ts';
import { assertWithinExpansionLimit, assertWithinLineLimit } from './limit-checks.ts';
import { type LogFile, readExactly } from './log-file.ts';

const READ_BYTES = 256 * 1024;
const BLOCK_BYTES = 512 * 1024;
const NO_PROGRESS: ZstdStep = { consumed: 0, produced: 0 };
const EMPTY_BUFFER = Buffer.alloc(0);

export interface ReadRange {
  /** A frame start, or in a plain log any offset. */
  readonly from?: number;
  readonly to?: number;
  /** Called before each read with the file offset reached. May throw to stop. */
  readonly onRead?: (offset: number) => void;
  /** Read one damaged frame: the text ends with the last zstd block that decodes, and no fault is thrown. */
  readonly stopAtFault?: boolean;
}

export class BadFrameError extends LogError {
  /** Where the frame starts in the file. */
  readonly offset: number;

  constructor(offset: number, cause: string) {
    super('bad-frame', `the zstd frame at byte ${offset} is damaged: ${cause}`);
    this.offset = offset;
  }
}

/**
 * Yields the decoded text of a log in blocks of whole lines. Only the last block can lack its final newline.
 * Each block is overwritten by the next. A checksum is verified at the end of its frame, so text that was already
 * yielded may belong to a frame that then fails with `BadFrameError`.
 */
export function* readLineBlocks(file: LogFile, range: ReadRange = {}): Generator<Buffer, void> {
  using lease = new BufferLease();
  using decompressor = new DecompressorLease();
  const text = lease.acquireWriter();
  const source = new TextSource(file, range, lease.acquireWriter().buffer, decompressor.context);
  for (let carriedBytes = 0; source.appendText(text); carriedBytes = text.length) {
    const appended = text.getView().subarray(carriedBytes);
    if (text.length > MAX_LINE_BYTES) assertWithinLineLimit(carriedBytes + findLineEnd(appended, 0));
    const lineEnd = appended.lastIndexOf(NEWLINE) + 1;
    if (lineEnd === 0) continue;
    yield text.buffer.subarray(0, carriedBytes + lineEnd);
    text.buffer.copyWithin(0, carriedBytes + lineEnd, text.length);
    text.length -= carriedBytes + lineEnd;
  }
  if (text.length > 0) yield text.getView();
  source.assertLastFrameComplete();
}

/** Calls `visit` for each line of `block`. `end` is the offset after the newline. */
export function forEachLine(block: Buffer, visit: (start: number, end: number) => void): void {
  for (let start = 0; start < block.length;) {
    const end = findLineEnd(block, start);
    visit(start, end);
    start = end;
  }
}

class TextSource {
  readonly #file: LogFile;
  readonly #range: ReadRange;
  readonly #readBuffer: Buffer;
  readonly #decompressor: ZstdContext;
  readonly #from: number;
  readonly #to: number;
  /** The file offset after `#input`. */
  #position: number;
  #input: Buffer = EMPTY_BUFFER;
  #decodedBytes = 0;
  /** With `stopAtFault`: the zstd blocks not yet reached, and the end offset of the current one. */
  readonly #blocks: Generator<ZstdBlock, void> | undefined;
  #blockEnd: number;

  constructor(file: LogFile, range: ReadRange, readBuffer: Buffer, decompressor: ZstdContext) {
    this.#file = file;
    this.#range = range;
    this.#readBuffer = readBuffer.subarray(0, READ_BYTES);
    this.#decompressor = decompressor;
    this.#from = this.#position = this.#blockEnd = range.from ?? 0;
    this.#to = range.to ?? file.size;
    if (range.stopAtFault) this.#blocks = new FrameWalker({ ...file, size: this.#to }).walkBlocks(this.#from);
  }

  /** Returns false at the end of the range. */
  appendText(text: ByteWriter): boolean {
    const start = text.length;
    const output = text.reserve(BLOCK_BYTES).subarray(start, start + BLOCK_BYTES);
    text.length +=
      this.#file.encoding === 'plain' ? this.#readInput(output).length : this.#decodeInto(output);
    return text.length > start;
  }

  assertLastFrameComplete(): void {
    if (this.#file.encoding === 'plain' || this.#blocks || this.#from >= this.#to) return;
    try {
      this.#decompressor.finish(EMPTY_BUFFER, this.#readBuffer);
    } catch (error) {
      if (!(error instanceof ZstdError)) throw error;
      const { end } = walkFrames({ ...this.#file, size: this.#to }, () => undefined, this.#from);
      throw new LogError('torn-tail', `the last frame, at byte ${end}, is cut short`);
    }
  }

  /** The file offset of the first byte that the decompressor has not consumed. */
  get #inputOffset(): number {
    return this.#position - this.#input.length;
  }

  #readInput(destination: Buffer): Buffer {
    this.#range.onRead?.(this.#position);
    const bytes = readExactly(this.#file, destination.subarray(0, this.#to - this.#position), this.#position);
    this.#position += bytes.length;
    return bytes;
  }

  #decodeInto(output: Buffer): number {
    // `#decodeOneBlock` needs room for a whole block, so that no output is pending when the next one fails.
    const minFreeBytes = this.#blocks ? MAX_BLOCK_BYTES : 1;
    let filled = 0;
    while (output.length - filled >= minFreeBytes) {
      if (this.#input.length === 0) this.#input = this.#readInput(this.#readBuffer);
      const { consumed, produced } = this.#blocks
        ? this.#decodeOneBlock(this.#blocks, output.subarray(filled))
        : this.#decodeFrames(output.subarray(filled));
      if (produced === 0 && consumed === 0) break;
      filled += produced;
      this.#input = this.#input.subarray(consumed);
    }
    this.#decodedBytes += filled;
    assertWithinExpansionLimit(this.#decodedBytes, this.#inputOffset - this.#from);
    return filled;
  }

  /** One call decodes many frames, which matters because DSH's are small. It does not report where each one ends. */
  #decodeFrames(output: Buffer): ZstdStep {
    try {
      return this.#decompressor.write(this.#input, output);
    } catch (error) {
      if (!(error instanceof ZstdError)) throw error;
      const failedInput = { from: this.#inputOffset, to: this.#position };
      const offset = findBadFrame({ ...this.#file, size: this.#to }, this.#from, failedInput);
      throw new BadFrameError(offset, error.message);
    }
  }

  /** A failing call reports none of its output, so no call gets input past the end of the current block. */
  #decodeOneBlock(blocks: Generator<ZstdBlock, void>, output: Buffer): ZstdStep {
    if (this.#inputOffset === this.#blockEnd) this.#blockEnd = blocks.next().value?.end ?? this.#blockEnd;
    const input = this.#input.subarray(0, this.#blockEnd - this.#inputOffset);
    if (input.length === 0) return NO_PROGRESS;
    try {
      return this.#decompressor.write(input, output);
    } catch (error) {
      if (!(error instanceof ZstdError)) throw error;
      blocks.return();
      this.#blockEnd = this.#inputOffset;
      return NO_PROGRESS;
    }
  }
}
