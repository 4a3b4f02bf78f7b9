import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { DecompressorLease } from '../../base/bytes/zstd.ts';
import { ZstdError } from '../../base/bytes/zstd-context.ts';
import { FrameWalker } from './frames.ts';
import { type LogFile, readExactly } from './log-file.ts';

const READ_BYTES = 64 * 1024;
const MAGIC_BYTES = 4;

/**
 * Returns the offset of the frame that made zstd fail somewhere in the byte range `failedInput`. Decoding had started
 * with the frame at `firstFrame`. Only frames that overlap `failedInput` are decoded again.
 */
export function findBadFrame(
  file: LogFile,
  firstFrame: number,
  failedInput: { readonly from: number; readonly to: number },
): number {
  const walker = new FrameWalker(file, READ_BYTES);
  for (let start = firstFrame; ;) {
    const end = walker.findFrameEnd(start);
    if (typeof end === 'string' || end >= failedInput.to) return start;
    if (end > failedInput.from && !canDecodeFrame(file, start, end)) return start;
    start = end;
  }
}

function canDecodeFrame(file: LogFile, start: number, end: number): boolean {
  using lease = new BufferLease();
  using decompressor = new DecompressorLease();
  const readBuffer = lease.acquireWriter().reserve(READ_BYTES);
  const output = lease.acquireWriter().reserve(READ_BYTES);
  // zstd skips its window checks for a frame that arrives in one call, so the magic number is passed separately.
  for (let offset = start, length = MAGIC_BYTES; offset < end; offset += length, length = READ_BYTES) {
    let input = readExactly(file, readBuffer.subarray(0, Math.min(length, end - offset)), offset);
    try {
      while (input.length > 0) input = input.subarray(decompressor.context.write(input, output).consumed);
    } catch (error) {
      if (error instanceof ZstdError) return false;
      throw error;
    }
  }
  return true;
}
