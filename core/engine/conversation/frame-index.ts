/**
 * Divides a log into spans: ranges of whole frames that are decoded together. Spans depend only on the frame
 * headers, so they are the same with or without the catalog, and an append changes only the last ones.
 */
import { LRUCache } from 'lru-cache';
import { readCacheEntries, writeCacheEntries } from '../../store/catalog/catalog.ts';
import { getLogKey } from '../../dsh/home/log-ref.ts';
import { FrameWalker } from '../../dsh/log/frames.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { computeChecksum } from '../../dsh/log/checksum.ts';
import { createResynchronizer } from './frame-resync.ts';
import type { OpenLog } from './open-log.ts';

const SPAN_BYTES = { zstd: 64 * 1024, plain: 256 * 1024 };
/** Below this size, walking the frames is faster than opening the catalog. */
const MIN_CATALOG_BYTES = 4 * MiB;
const SAMPLE_BYTES = 4096;

export interface IndexedLog extends OpenLog {
  /** The file offset of each span. The last span ends at `size`. */
  readonly spans: readonly number[];
}

interface FrameIndex {
  readonly revision: string;
  readonly inode: number;
  readonly size: number;
  /** Checksum of the `SAMPLE_BYTES` bytes before the last span. */
  readonly sample: number;
  readonly spans: readonly number[];
}

const recentIndexes = new LRUCache<string, FrameIndex>({ max: 32 });

export async function indexSpans(log: OpenLog): Promise<IndexedLog> {
  if (log.encoding === 'plain') {
    const length = Math.ceil(log.size / SPAN_BYTES.plain);
    return { ...log, spans: Array.from({ length }, (_, span) => span * SPAN_BYTES.plain) };
  }
  const key = getLogKey(log);
  // The cache key omits the revision, because the index of an earlier revision can be extended after an append.
  const entry = { path: log.path, revision: '' };
  const usesCatalog = log.size >= MIN_CATALOG_BYTES;
  let index = recentIndexes.get(key);
  if (!index && usesCatalog)
    index = (await readCacheEntries<FrameIndex>(log.home, 'frames', [entry])).get(log.path);
  if (index?.revision !== log.revision) {
    const spans = findSpans(log, index && hasOnlyGrown(log, index) ? index.spans : [0]);
    index = {
      revision: log.revision,
      inode: log.inode,
      size: log.size,
      sample: computeSampleChecksum(log, spans),
      spans,
    };
    if (usesCatalog) await writeCacheEntries(log.home, 'frames', [{ log: entry, value: index }]);
  }
  recentIndexes.set(key, index);
  return { ...log, spans: index.spans };
}

function computeSampleChecksum(log: OpenLog, spans: readonly number[]): number {
  const lastSpanOffset = spans.at(-1) ?? 0;
  return computeChecksum(log, Math.max(0, lastSpanOffset - SAMPLE_BYTES), lastSpanOffset);
}

/** A rewrite preserves the mtime and may reuse the inode, but it moves the frames, which changes `sample`. */
const hasOnlyGrown = (log: OpenLog, index: FrameIndex): boolean =>
  log.inode === index.inode &&
  log.size > index.size &&
  computeSampleChecksum(log, index.spans) === index.sample;

function findSpans(log: OpenLog, knownSpans: readonly number[]): number[] {
  const spans = [...knownSpans];
  const walker = new FrameWalker(log);
  const resynchronize = createResynchronizer(
    log,
    log.size,
    (_start, end) => walker.findFrameEnd(end) !== 'bad-magic',
  );

  for (let spanStart = spans.at(-1) ?? 0, start = spanStart; start < log.size;) {
    const end = walker.findFrameEnd(start);
    const isFrame = typeof end === 'number' || end === 'torn';
    if (isFrame && start - spanStart >= SPAN_BYTES.zstd) spans.push((spanStart = start));
    start = typeof end === 'number' ? end : resynchronize(start);
  }
  return spans;
}
