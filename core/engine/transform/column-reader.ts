import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { createDamagedRecordError } from '../../store/history/undo-record.ts';

/** Reads one decoded column of an undo block. */
export class ColumnReader {
  readonly column = new ByteWriter();
  offset = 0;

  get remaining(): number {
    return this.column.length - this.offset;
  }

  readVarint(): number {
    const { buffer, length } = this.column;
    for (let value = 0, scale = 1; this.offset < length && scale < 2 ** 53; scale *= 128) {
      const byte = buffer[this.offset++] as number;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw createDamagedRecordError(
      `the varint before column offset ${this.offset} is truncated or too large`,
    );
  }

  readZigzag(): number {
    const zigzag = this.readVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}
