import { MiB } from '../../base/bytes/limits.ts';
import { getLogKey } from '../../dsh/home/log-ref.ts';
import type { IndexedLog } from './frame-index.ts';
import { decodeSpan, MAX_PREVERIFIED_BYTES } from './span-text.ts';

export const CACHE_BYTES = 32 * MiB;

/**
 * Ring buffer of decoded spans. With one buffer per span, scrolling through a large log would allocate several
 * times `CACHE_BYTES` before garbage collection.
 */
const ring = Buffer.allocUnsafeSlow(CACHE_BYTES);
const cachedSpans = new Map<string, { readonly start: number; readonly chunks: readonly Buffer[] }>();
/** Total bytes written. Like each `start`, it does not wrap at the end of the ring. */
let writtenBytes = 0;

function copyToRing(chunk: Buffer): Buffer {
  const remainingBytes = CACHE_BYTES - (writtenBytes % CACHE_BYTES);
  if (chunk.length > remainingBytes) writtenBytes += remainingBytes;
  const offset = writtenBytes % CACHE_BYTES;
  writtenBytes += chunk.length;
  for (const [key, { start }] of cachedSpans) {
    if (start >= writtenBytes - CACHE_BYTES) break;
    cachedSpans.delete(key);
  }
  return ring.subarray(offset, offset + chunk.copy(ring, offset));
}

/** `decodeSpan` with a cache, for paging. A span above `MAX_PREVERIFIED_BYTES` is streamed and not cached. */
export function* decodeSpanCached(log: IndexedLog, span: number): Generator<Buffer, void> {
  const key = [getLogKey(log), log.revision, span].join('\0');
  const cachedSpan = cachedSpans.get(key);
  if (cachedSpan) return yield* cachedSpan.chunks;

  const start = writtenBytes;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (const chunk of decodeSpan(log, span)) {
    bytes += chunk.length;
    if (bytes <= MAX_PREVERIFIED_BYTES) chunks.push(copyToRing(chunk));
    else yield* [...chunks.splice(0), chunk];
  }
  if (bytes <= MAX_PREVERIFIED_BYTES) cachedSpans.set(key, { start, chunks });
  yield* chunks;
}
