import { threadId } from 'node:worker_threads';
import { defineTask } from '../../../../core/base/workers/task.ts';

/** With `gate`, blocks until its first element is not 0. */
export const getThreadId = defineTask((gate?: Int32Array) => {
  if (gate) Atomics.wait(gate, 0, 0);
  return threadId;
});
