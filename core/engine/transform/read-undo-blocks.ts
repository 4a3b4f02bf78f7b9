import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { createDamagedRecordError } from '../../store/history/undo-record.ts';
import { readExactly } from '../../dsh/log/log-file.ts';
import { BLOCK_HEADER_BYTES, getBlockSize } from './undo-block.ts';

/** Returns a function that reads the next block in the first `length` bytes of `fd`. It reuses one buffer. */
export function createBlockReader(fd: number, length: number): () => Buffer | undefined {
  const scratchBuffer = new ByteWriter();
  let position = 0;
  const readBytes = (size: number): Buffer => {
    if (position + size > length)
      throw createDamagedRecordError(
        `the block at offset ${position} needs ${size} bytes, but ${length - position} remain`,
      );
    return readExactly({ fd }, scratchBuffer.reserve(size).subarray(0, size), position);
  };
  return () => {
    if (position === length) return undefined;
    const block = readBytes(getBlockSize(readBytes(BLOCK_HEADER_BYTES)));
    position += block.length;
    return block;
  };
}
