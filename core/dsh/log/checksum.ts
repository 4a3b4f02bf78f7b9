import { crc32 } from 'node:zlib';
import { MiB } from '../../base/bytes/limits.ts';
import { type LogFile, readExactly } from './log-file.ts';

/** Returns the CRC-32 of the bytes in `[from, to)`, continuing from the checksum `previous`. */
export function computeChecksum(file: LogFile, from: number, to: number, previous = 0): number {
  const buffer = Buffer.allocUnsafe(Math.min(to - from, MiB));
  let checksum = previous;
  for (let offset = from; offset < to; offset += buffer.length) {
    checksum = crc32(readExactly(file, buffer.subarray(0, to - offset), offset), checksum);
  }
  return checksum;
}
