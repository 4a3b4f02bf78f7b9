import { NEWLINE } from '../../../base/bytes/ascii.ts';
import { MiB } from '../../../base/bytes/limits.ts';
import { tryDecompress } from '../../../base/bytes/zstd.ts';
import { FRAME_MAGIC, FrameWalker } from '../../../dsh/log/frames.ts';
import { type LogFile, readExactly } from '../../../dsh/log/log-file.ts';

/** Bounds the memory of `decodePartialBlock`. Past this much text, one more block matters little. */
export const MAX_PARTIAL_TEXT_BYTES = 4 * MiB;

/** A single segment with a four-byte content size and no checksum (RFC 8878). */
const FRAME_DESCRIPTOR = 0b1010_0000;
const EMPTY_LAST_BLOCK = Buffer.from([1, 0, 0]);

/**
 * The lines that a one-pass decode of the damaged frame at `from` writes before it fails. Unlike the streaming
 * decoder's output they include the start of the failing block. zstd does not specify the output buffer after a
 * failure, so it starts zeroed and the caller must validate every row.
 */
export function decodePartialBlock(file: LogFile, from: number, to: number): Buffer {
  const output = Buffer.alloc(MAX_PARTIAL_TEXT_BYTES);
  // The failure is expected; `output` holds what preceded it.
  tryDecompress(output, rebuildFrame({ ...file, size: Math.min(to, from + MAX_PARTIAL_TEXT_BYTES) }, from));
  return output.subarray(0, output.lastIndexOf(NEWLINE, output.indexOf(0)) + 1);
}

/**
 * Wraps the complete blocks of the frame at `from` in a new frame. zstd decodes in one pass, directly into the output
 * buffer, only if a frame is complete and declares a content size that fits that buffer.
 */
function rebuildFrame(file: LogFile, from: number): Buffer {
  let start: number | undefined;
  let end = from;
  for (const block of new FrameWalker(file).walkBlocks(from)) {
    if (block.end > file.size) break;
    start ??= block.start;
    end = block.end;
  }
  start ??= end;
  const header = Buffer.alloc(9);
  header.writeUInt32LE(FRAME_MAGIC, 0);
  header.writeUInt8(FRAME_DESCRIPTOR, 4);
  header.writeUInt32LE(MAX_PARTIAL_TEXT_BYTES, 5);
  return Buffer.concat([header, readExactly(file, Buffer.alloc(end - start), start), EMPTY_LAST_BLOCK]);
}
