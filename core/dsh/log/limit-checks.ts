import { MAX_EXPANSION, MAX_LINE_BYTES, MiB } from '../../base/bytes/limits.ts';
import { LogError } from '../../base/errors/failure.ts';

export const LINE_LIMIT_MESSAGE = `longer than the limit of ${MAX_LINE_BYTES / MiB} MiB`;

/** Throws `over-limit` if `byteCount` exceeds `MAX_LINE_BYTES`. `subject` starts the message. */
export function assertWithinLineLimit(byteCount: number, subject = 'a line'): void {
  if (byteCount > MAX_LINE_BYTES) throw new LogError('over-limit', `${subject} is ${LINE_LIMIT_MESSAGE}`);
}

/** Throws `over-limit` for a decompression bomb. */
export function assertWithinExpansionLimit(decodedBytes: number, storedBytes: number): void {
  if (decodedBytes <= MAX_EXPANSION.freeBytes + MAX_EXPANSION.ratio * storedBytes) return;
  throw new LogError(
    'over-limit',
    `the log decodes to more than the limit of ${MAX_EXPANSION.ratio} times its size: ${decodedBytes} bytes from ${storedBytes}`,
  );
}
