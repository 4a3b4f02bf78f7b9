import { MiB } from '../core/base/bytes/limits.ts';

/** A command that ends before the first check keeps V8's faster defaults. */
const CHECK_INTERVAL_MS = 2000;
const LARGE_HEAP_BYTES = 48 * MiB;

/** In a very large home, V8's default growth of the heap would take the process above 300 MB. */
export function watchHeapSize(): void {
  const timer = setInterval(() => {
    if (process.memoryUsage().heapTotal < LARGE_HEAP_BYTES) return;
    clearInterval(timer);
    void import('../core/app/service/limit-heap-growth.ts').then(({ minimizeHeap }) => minimizeHeap());
  }, CHECK_INTERVAL_MS).unref();
}
