/** Decodes one span. An undecodable range is replaced by a damage row, and decoding continues after it. */
import { tryDecompress } from '../../base/bytes/zstd.ts';
import { FRAME_FAULT_MESSAGES, FrameWalker } from '../../dsh/log/frames.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { readLineBlocks } from '../../dsh/log/line-blocks.ts';
import { type LogFile, readExactly } from '../../dsh/log/log-file.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { IndexedLog } from './frame-index.ts';
import { createResynchronizer } from './frame-resync.ts';

/** Decoded text up to this size is verified against its frame checksums before any of it is returned. */
export const MAX_PREVERIFIED_BYTES = 8 * MiB;
export const DAMAGE_ROW = 'dsh-vacuum/damage';

export const createDamageRow = (text: string): Buffer =>
  Buffer.from(`\n${JSON.stringify({ type: DAMAGE_ROW, data: { text } })}\n`);

// Uninitialized buffers use physical memory only for the pages that are written.
const inputBuffer = Buffer.allocUnsafeSlow(MAX_PREVERIFIED_BYTES);
const idleOutputBuffers: Buffer[] = [];

/** Yields chunks of decoded text that may end mid-line. Each chunk is overwritten by the next. */
export function* decodeSpan(log: IndexedLog, span: number): Generator<Buffer, void> {
  const from = log.spans[span] ?? log.size;
  const to = log.spans[span + 1] ?? log.size;
  using stack = new DisposableStack();
  const output = stack.adopt(
    idleOutputBuffers.pop() ?? Buffer.allocUnsafeSlow(MAX_PREVERIFIED_BYTES),
    (buffer) => idleOutputBuffers.push(buffer),
  );
  const content =
    log.encoding === 'plain'
      ? readExactly(log, output.subarray(0, to - from), from)
      : decodeRange(log, from, to, output);
  yield* typeof content === 'string' ? decodeFrameByFrame(log, from, to, output) : [content];
}

function decodeRange(
  file: LogFile,
  from: number,
  to: number,
  output: Buffer,
): Buffer | 'too-large' | 'damaged' {
  if (to - from > inputBuffer.length) return 'too-large';
  const frames = readExactly(file, inputBuffer.subarray(0, to - from), from);
  return tryDecompress(output, frames);
}

function* decodeFrameByFrame(
  log: LogFile,
  from: number,
  to: number,
  output: Buffer,
): Generator<Buffer, void> {
  const walker = new FrameWalker({ ...log, size: to });
  const resynchronize = createResynchronizer(
    log,
    to,
    (start, end) => decodeRange(log, start, end, output) !== 'damaged',
  );

  for (let start = from; start < to;) {
    const end = walker.findFrameEnd(start);
    const text = typeof end === 'number' ? decodeRange(log, start, end, output) : 'damaged';
    if (typeof end === 'number' && text !== 'damaged') {
      yield* text === 'too-large' ? streamFrame(log, start, end) : [text];
      start = end;
      continue;
    }
    const next = resynchronize(start);
    if (end === 'torn' && next === log.size) {
      yield* streamFrame(log, start, next);
    } else {
      const fault = typeof end === 'string' ? FRAME_FAULT_MESSAGES[end] : 'is damaged';
      yield createDamageRow(
        `${next - start} bytes cannot be read: the zstd frame at byte ${start} ${fault}.`,
      );
    }
    start = next;
  }
}

/** Streams a frame above `MAX_PREVERIFIED_BYTES`, or a last frame truncated by a crash or an append in progress. */
function* streamFrame(log: LogFile, from: number, to: number): Generator<Buffer, void> {
  try {
    yield* readLineBlocks(log, { from, to });
  } catch (error) {
    if (!(error instanceof LogError) || error.reason === 'changed-meanwhile') throw error;
    if (error.reason === 'torn-tail') return;
    yield createDamageRow(`The preceding text may be altered or incomplete: ${error.message}.`);
  }
}
