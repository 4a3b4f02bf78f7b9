import { createTaskRunner } from '../../base/workers/pool.ts';

export const runTask = createTaskRunner<typeof import('./restore.worker.ts')>('restore', import.meta.url);
