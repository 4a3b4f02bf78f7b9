import { compressFrame } from '../log-file.ts';

/** Packed as 7-bit codes, these letters spell zstd's magic number. UTF-8 alone never can: it has no byte fd. */
export const MAGIC_TEXT = '~KvRAxyz';

const [RAW, COMPRESSED] = [0, 2];

function encodeUint24(value: number) {
  const bytes = Buffer.alloc(3);
  bytes.writeUIntLE(value, 0, 3);
  return bytes;
}

const encodeBlock = (type: number, body: Buffer, isLast = false) => [
  encodeUint24((body.length << 3) | (type << 1) | Number(isLast)),
  body,
];

/** MAGIC_TEXT as Huffman literals under a table that gives all 128 ASCII characters the same weight. */
function encodeHuffmanBody() {
  const stream = Buffer.alloc(8);
  stream.writeBigUInt64LE(Buffer.from(MAGIC_TEXT).reduce((bits, code) => (bits << 7n) | BigInt(code), 1n));
  const table = Buffer.from(`fe${'1'.repeat(127)}0`, 'hex');
  const literalsHeader = encodeUint24(
    ((table.length + stream.length) << 14) | (MAGIC_TEXT.length << 4) | COMPRESSED,
  );
  const noSequences = Buffer.of(0);
  return Buffer.concat([literalsHeader, table, stream, noSequences]);
}

/** A valid frame for `text`, which holds MAGIC_TEXT once, with the magic number in the middle of it. */
export function createFrameContainingMagic(text: string) {
  const [before, after] = text.split(MAGIC_TEXT);
  return Buffer.concat([
    Buffer.from('28b52ffd0458', 'hex'),
    ...encodeBlock(RAW, Buffer.from(before!)),
    ...encodeBlock(COMPRESSED, encodeHuffmanBody()),
    ...encodeBlock(RAW, Buffer.from(after!), true),
    compressFrame(text).subarray(-4),
  ]);
}
