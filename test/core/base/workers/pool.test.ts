import { expect, test } from 'vitest';
import { createPool, createTaskRunner, POOL_THREADS } from '../../../../core/base/workers/pool.ts';

function createThreadIdReader() {
  const runTask = createTaskRunner<typeof import('./thread-id.worker.ts')>(
    'thread-id',
    import.meta.url,
    createPool(1),
  );
  return (gate?: Int32Array) => runTask('getThreadId', gate);
}

test('above the thread limit, only the least recently used idle pool ends', async () => {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const readBusyThreadId = createThreadIdReader();
  const busyThreadId = await readBusyThreadId();
  const blockedTask = readBusyThreadId(gate);
  const readers = Array.from({ length: POOL_THREADS }, createThreadIdReader);
  const threadIds: number[] = [];
  for (const readThreadId of readers) threadIds.push(await readThreadId());

  for (const index of [...readers.keys()].slice(1)) expect(await readers[index]!()).toBe(threadIds[index]);
  expect(await readers[0]!()).not.toBe(threadIds[0]);
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  expect(await blockedTask).toBe(busyThreadId);
});
