import { createTaskRunner } from '../../base/workers/pool.ts';

export const runTask = createTaskRunner<typeof import('./doctor.worker.ts')>('doctor', import.meta.url);
