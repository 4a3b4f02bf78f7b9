import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { appendContent, appendFrame, type CompressionParameters } from '../../base/bytes/zstd.ts';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { createDamagedRecordError } from '../../store/history/undo-record.ts';
import { MAX_LINE_BYTES } from '../../base/bytes/limits.ts';
import type { ColumnReader } from './column-reader.ts';

/** Storing each kind of number in its own column improves compression. See docs/undo-format.md. */
export const COLUMNS = ['shapes', 'lengths', 'gaps'] as const;
export type Columns<Column = ByteWriter> = Record<(typeof COLUMNS)[number], Column>;

export const createColumns = (): Columns => ({
  shapes: new ByteWriter(),
  lengths: new ByteWriter(),
  gaps: new ByteWriter(),
});

/** Two 32-bit sizes per column: decoded and compressed. */
export const BLOCK_HEADER_BYTES = COLUMNS.length * 8;
const MAX_COLUMN_BYTES = 2 * MAX_LINE_BYTES;

/** The columns are nearly random, so short matches cost more than entropy coding does. */
const COMPRESSION: CompressionParameters = { compressionLevel: 1, minMatch: 7, hashLog: 6 };

/** Appends the columns to `output` as one block, and empties them. */
export function encodeBlock(output: ByteWriter, columns: Columns): void {
  const headerOffset = output.length;
  output.reserve(BLOCK_HEADER_BYTES);
  output.length += BLOCK_HEADER_BYTES;
  COLUMNS.forEach((name, index) => {
    const start = output.length;
    appendFrame(output, columns[name].getView(), COMPRESSION);
    output.buffer.writeUInt32LE(columns[name].length, headerOffset + index * 8);
    output.buffer.writeUInt32LE(output.length - start, headerOffset + index * 8 + 4);
    columns[name].length = 0;
  });
}

/** The size of the whole block that starts with `header`. */
export function getBlockSize(header: Buffer): number {
  return COLUMNS.reduce((size, _, index) => size + header.readUInt32LE(index * 8 + 4), BLOCK_HEADER_BYTES);
}

/** Replaces the content of the readers' columns with that of `block`. */
export function decodeBlock(block: Buffer, readers: Columns<ColumnReader>): void {
  let offset = BLOCK_HEADER_BYTES;
  try {
    COLUMNS.forEach((name, index) => {
      const size = block.readUInt32LE(index * 8);
      if (size > MAX_COLUMN_BYTES)
        throw new Error(`column ${name} has ${size} bytes, above the limit of ${MAX_COLUMN_BYTES}`);
      const reader = readers[name];
      reader.offset = reader.column.length = 0;
      appendContent(
        reader.column,
        block.subarray(offset, (offset += block.readUInt32LE(index * 8 + 4))),
        size,
      );
    });
  } catch (error) {
    throw createDamagedRecordError(getErrorMessage(error));
  }
}
