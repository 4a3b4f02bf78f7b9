/** V8 reads each flag of this module when it collects garbage, so it takes effect in a running process. */
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { MiB } from '../../base/bytes/limits.ts';

const GROWTH_FLAGS = [
  // By default, the old generation grows to up to four times its live size before it is collected.
  '--heap-growing-percent=10',
  // By default, the young generation grows to 64 MB, and collecting it then blocks the thread for over 20 ms.
  '--semi-space-growth-factor=1',
  // A worker's young generation cannot grow either, so it starts at the size that its pool allows.
  '--min-semi-space-size=4',
];

/** In a heap above this size, fragmentation costs tens of MB. Below it, compaction would only lengthen the pauses. */
const MIN_BYTES_FOR_COMPACTION = 56 * MiB;

/** Also compacts the heap at every full collection. Affects the whole process. */
export function minimizeHeap(): void {
  for (const flag of [...GROWTH_FLAGS, '--memory-saver-mode']) setFlagsFromString(flag);
}

/** Trades more frequent garbage collection for a lower peak. Affects the whole process: call it before `startService`. */
export function limitHeapGrowth(): void {
  for (const flag of GROWTH_FLAGS) setFlagsFromString(flag);
  const observer = new PerformanceObserver(() => {
    if (getHeapStatistics().used_heap_size < MIN_BYTES_FOR_COMPACTION) return;
    minimizeHeap();
    observer.disconnect();
  });
  observer.observe({ type: 'gc' });
}
