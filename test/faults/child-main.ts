/** The entry point that child-process.ts forks: runs operations with inject.ts preloaded. */
import { serveParent } from '../support/child-rpc.ts';
import type { Fault } from './faults.ts';
import { injectionState } from './inject.ts';
import { performOperation, type OperationRequest } from './operations.ts';

const childApi = {
  async run(home: string, request: OperationRequest, fault?: Fault) {
    injectionState.reset({ fault, steps: [] });
    const started = performance.now();
    const report = await performOperation(home, request);
    return { report, durationMs: performance.now() - started, ...injectionState.update((state) => state)! };
  },
};

export type ChildApi = typeof childApi;

serveParent(childApi);
