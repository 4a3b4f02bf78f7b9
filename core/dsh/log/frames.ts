import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { FRAME_TEXT_BYTES, MAX_WINDOW_LOG } from '../../base/bytes/limits.ts';
import { type LogFile, readExactly } from './log-file.ts';

export const FRAME_MAGIC = 0xfd2fb528;

export const MAX_BLOCK_BYTES = 128 * 1024;
export const BLOCK_HEADER_BYTES = 3;
export const RAW_BLOCK = 0;
export const CHECKSUM_BYTES = 4;
export const RLE_BLOCK = 1;
const RESERVED_BLOCK = 3;

/** `torn` is a frame truncated by the end of the file, as after a crash during an append. */
export type FrameFault = 'torn' | 'bad-magic' | 'bad-header' | 'bad-block' | 'window-too-large';

export const FRAME_FAULT_MESSAGES: Record<FrameFault, string> = {
  torn: 'is cut short',
  'bad-magic': 'does not start with the zstd magic number',
  'bad-header': 'has an invalid header',
  'bad-block': 'has an invalid block header',
  'window-too-large': `needs a zstd window above the limit of 2^${MAX_WINDOW_LOG} bytes`,
};

/** The file offsets of one block of a frame, including its header. */
export interface ZstdBlock {
  readonly start: number;
  readonly end: number;
}

const getSingleSegmentFlag = (descriptor: number): number => (descriptor >> 5) & 1;

/** Includes the magic number. */
function getFrameHeaderBytes(descriptor: number): number {
  const singleSegment = getSingleSegmentFlag(descriptor);
  const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : singleSegment;
  const dictionaryBytes = (1 << (descriptor & 3)) >> 1;
  return 6 - singleSegment + dictionaryBytes + sizeBytes;
}

export const getBlockType = (header: number): number => (header >> 1) & 3;

const isValidBlockHeader = (header: number): boolean =>
  getBlockType(header) !== RESERVED_BLOCK && header >> 3 <= MAX_BLOCK_BYTES;

const getBlockBytes = (header: number): number =>
  BLOCK_HEADER_BYTES + (getBlockType(header) === RLE_BLOCK ? 1 : header >> 3);

/** Finds zstd frames from their headers (RFC 8878), decoding nothing. The magic bytes can occur inside a frame. */
export class FrameWalker {
  readonly #file: LogFile;
  readonly #buffer: Buffer;
  #start = 0;
  #end = 0;

  constructor(file: LogFile, readAheadBytes = 256 * 1024) {
    this.#file = file;
    this.#buffer = Buffer.allocUnsafeSlow(Math.min(readAheadBytes, file.size));
  }

  /** Returns the end offset of the frame at `offset`, or its fault. */
  findFrameEnd(offset: number): number | FrameFault {
    const { size } = this.#file;
    if (offset + 4 > size) return 'torn';
    if (this.#readInteger(offset, 4) !== (FRAME_MAGIC | 0)) return 'bad-magic';
    if (offset + 6 > size) return 'torn';

    const descriptor = this.#readInteger(offset + 4, 1);
    if (descriptor & 0b11000) return 'bad-header';
    if (!getSingleSegmentFlag(descriptor) && this.#readInteger(offset + 5, 1) > (MAX_WINDOW_LOG - 10) << 3)
      return 'window-too-large';

    let position = offset + getFrameHeaderBytes(descriptor);
    for (let isLastBlock = 0; !isLastBlock;) {
      if (position + BLOCK_HEADER_BYTES > size) return 'torn';
      const header = this.#readInteger(position, BLOCK_HEADER_BYTES);
      if (!isValidBlockHeader(header)) return 'bad-block';
      position += getBlockBytes(header);
      isLastBlock = header & 1;
    }
    position += descriptor & 0b100;
    return position > size ? 'torn' : position;
  }

  /** Yields the blocks of the frame at `offset` until an invalid block header. The last may end past the file. */
  *walkBlocks(offset: number): Generator<ZstdBlock, void> {
    const { size } = this.#file;
    if (offset + 5 > size || this.#readInteger(offset, 4) !== (FRAME_MAGIC | 0)) return;
    let start = offset + getFrameHeaderBytes(this.#readInteger(offset + 4, 1));
    while (start + BLOCK_HEADER_BYTES <= size) {
      const header = this.#readInteger(start, BLOCK_HEADER_BYTES);
      if (!isValidBlockHeader(header)) return;
      const end = start + getBlockBytes(header);
      yield { start, end };
      if (header & 1) return;
      start = end;
    }
  }

  /** Reads a little-endian integer of `length` bytes, at most four. */
  #readInteger(position: number, length: number): number {
    if (position < this.#start || position + length > this.#end) this.#fillBuffer(position);
    let value = 0;
    for (let index = position - this.#start + length - 1; index >= position - this.#start; index--) {
      value = (value << 8) | (this.#buffer[index] as number);
    }
    return value;
  }

  #fillBuffer(position: number): void {
    this.#start = position;
    this.#end = Math.min(position + this.#buffer.length, this.#file.size);
    readExactly(this.#file, this.#buffer.subarray(0, this.#end - position), position);
  }
}

export interface WalkResult {
  /** The number of complete frames visited. */
  readonly frames: number;
  /** The end offset of the last of them: the file's size, unless there is a `fault`. */
  readonly end: number;
  readonly fault?: FrameFault;
}

/** Visits each complete frame from offset `from`, and stops at the first fault. */
export function walkFrames(file: LogFile, visit: (start: number, end: number) => void, from = 0): WalkResult {
  const walker = new FrameWalker(file);
  let frames = 0;
  for (let start = from; start < file.size; frames++) {
    const end = walker.findFrameEnd(start);
    if (typeof end === 'string') return { frames, end: start, fault: end };
    visit(start, end);
    start = end;
  }
  return { frames, end: file.size };
}

/** Reads each complete frame into `buffer` and visits it. A plain log is divided every `FRAME_TEXT_BYTES`. */
export function forEachStoredFrame(file: LogFile, buffer: ByteWriter, visit: (frame: Buffer) => void): void {
  const visitRange = (start: number, end: number): void => {
    buffer.length = 0;
    visit(readExactly(file, buffer.reserve(end - start).subarray(0, end - start), start));
  };
  if (file.encoding === 'zstd') walkFrames(file, visitRange);
  else
    for (let start = 0; start < file.size; start += FRAME_TEXT_BYTES)
      visitRange(start, Math.min(file.size, start + FRAME_TEXT_BYTES));
}
