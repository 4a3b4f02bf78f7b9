import { BufferLease } from '../../../base/bytes/buffer-lease.ts';
import { MiB } from '../../../base/bytes/limits.ts';
import { appendFrame } from '../../../base/bytes/zstd.ts';
import { CHECKSUM_BYTES } from '../../../dsh/log/frames.ts';
import { type LogFile, readExactly } from '../../../dsh/log/log-file.ts';

const MAX_TEXT_BYTES = 32 * MiB;

/**
 * Whether only the checksum that ends at `end` is damaged, and `text` is intact. Changed text changes the whole
 * checksum, so the chance that three of its four bytes still match is one in four million.
 */
export function isOnlyChecksumDamaged(file: LogFile, end: number, text: Iterable<Buffer>): boolean {
  using lease = new BufferLease();
  const content = lease.acquireWriter();
  for (const block of text) {
    content.writeBytes(block);
    if (content.length > MAX_TEXT_BYTES) return false;
  }
  const frame = lease.acquireWriter();
  appendFrame(frame, content.getView(), { compressionLevel: -5 });
  const stored = readExactly(file, Buffer.alloc(CHECKSUM_BYTES), end - CHECKSUM_BYTES);
  const expected = frame.getView().subarray(-CHECKSUM_BYTES);
  return stored.filter((byte, index) => byte !== expected[index]).length === 1;
}
