import { FRAME_MAGIC, FrameWalker } from './frames.ts';
import { type LogFile, readExactly } from './log-file.ts';

const MAGIC = Buffer.alloc(4);
MAGIC.writeUInt32LE(FRAME_MAGIC);
const READ_BYTES = 64 * 1024;
const HEADER_READ_BYTES = 4096;

/**
 * Resynchronises after damage: returns the offset of the first complete frame in `[from, to)` that `isValid` accepts.
 * `mayTryCandidate` runs before each occurrence of the magic number; it bounds the work by returning false or throwing.
 */
export function findNextFrame(
  file: LogFile,
  { from, to }: { readonly from: number; readonly to: number },
  isValid: (start: number, end: number) => boolean,
  mayTryCandidate: () => boolean,
): number | undefined {
  const walker = new FrameWalker({ ...file, size: to }, HEADER_READ_BYTES);
  for (const start of findFrameCandidates(file, from, to)) {
    if (!mayTryCandidate()) break;
    const end = walker.findFrameEnd(start);
    if (typeof end === 'number' && isValid(start, end)) return start;
  }
  return undefined;
}

/** Yields each offset of the frame magic number in `[from, to)`. It can also occur inside a frame. */
function* findFrameCandidates(file: LogFile, from: number, to: number): Generator<number, void> {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  for (let offset = from; offset + MAGIC.length <= to; offset += READ_BYTES - MAGIC.length + 1) {
    const bytes = readExactly(file, buffer.subarray(0, to - offset), offset);
    for (let index = bytes.indexOf(MAGIC); index >= 0; index = bytes.indexOf(MAGIC, index + 1))
      yield offset + index;
  }
}
