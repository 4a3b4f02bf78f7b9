import { createPool, createTaskRunner } from '../../base/workers/pool.ts';
import { getLogKey, type LogRef } from '../../dsh/home/log-ref.ts';
import { ScanTracker } from './scan-tracker.ts';
import type { Reader } from './types.ts';

type Tasks = typeof import('./reader.worker.ts');

const MAX_PREFETCHED_LOGS = 5;

/** Pages are read by one dedicated worker, which caches decoded spans. Whole-log scans use a separate pool. */
export function createReader(): Reader {
  const runPageTask = createTaskRunner<Tasks>('reader', import.meta.url, createPool(1));
  const runScanTask = createTaskRunner<Tasks>('reader', import.meta.url, createPool(2));
  const scans = new ScanTracker();
  const searches = new Map<string, AbortController>();
  const pendingHeaders = new Map<string, ReturnType<Reader['readHeader']>>();
  /** The page worker runs its tasks in order, so all earlier ones have ended when this one has. */
  let lastPageTask: Promise<unknown> | undefined;
  let prefetchQueue: LogRef[] = [];
  let prefetching: Promise<void> | undefined;

  const readHeader: Reader['readHeader'] = ({ home, path }) => {
    const key = getLogKey({ home, path });
    return pendingHeaders.getOrInsertComputed(key, () =>
      scans
        .runScan(home, (control) => runScanTask('readHeaderTask', { home, path, control }))
        .finally(() => pendingHeaders.delete(key)),
    );
  };

  async function drainPrefetchQueue(): Promise<void> {
    for (let log = prefetchQueue.shift(); log; log = prefetchQueue.shift()) {
      const request = log;
      const prefetchPage = (): Promise<unknown> => runPageTask('prefetchTask', request);
      await Promise.allSettled([scans.runScan(log.home, prefetchPage), readHeader(log)]);
    }
  }

  return {
    readHeader,
    readPage: (request) => (lastPageTask = runPageTask('readPageTask', request)),
    async findText(request) {
      const key = getLogKey(request);
      searches.get(key)?.abort();
      const search = new AbortController();
      searches.set(key, search);
      using stack = new DisposableStack();
      stack.defer(() => {
        if (searches.get(key) === search) searches.delete(key);
      });
      return await scans.runScan(
        request.home,
        (control) => runScanTask('findTextTask', { ...request, control }),
        search.signal,
      );
    },
    prefetch(logs) {
      prefetchQueue = logs.slice(0, MAX_PREFETCHED_LOGS);
      return (prefetching ??= drainPrefetchQueue().finally(() => (prefetching = undefined)));
    },
    exportLog: (request) =>
      scans.runScan(request.home, (control) => runScanTask('exportLogTask', { ...request, control })),
    async releaseLogs(home) {
      const [suspension] = await Promise.all([scans.suspendScans(home), Promise.allSettled([lastPageTask])]);
      return suspension;
    },
    async close() {
      prefetchQueue = [];
      await Promise.allSettled([scans.close(), prefetching]);
    },
  };
}
