import { createTaskRunner } from '../../base/workers/pool.ts';

export const runTask = createTaskRunner<typeof import('./vacuum.worker.ts')>('vacuum', import.meta.url);
