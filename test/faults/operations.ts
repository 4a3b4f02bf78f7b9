import { resolve } from 'node:path';
import type { RunReport } from '../../core/base/errors/records.ts';
import { createTestContext } from '../support/context.ts';

/** Loaded on demand: each crash costs a new process. */
const OPERATIONS = {
  vacuum: async () => (await import('../../core/operations/vacuum/run-vacuum.ts')).runVacuum,
  restore: async () => (await import('../../core/operations/restore/run-restore.ts')).runRestore,
  repair: async () => (await import('../../core/operations/repair/run-repair.ts')).runRepair,
  quarantine: async () => (await import('../../core/operations/repair/run-quarantine.ts')).runQuarantine,
  prune: async () => (await import('../../core/operations/cleanup/run-prune.ts')).runPrune,
  delete: async () => (await import('../../core/operations/delete/run-delete.ts')).runDelete,
  empty: async () => (await import('../../core/operations/delete/run-empty.ts')).runEmpty,
  move: async () => (await import('../../core/operations/move/run-move.ts')).runMove,
  forget: async () => (await import('../../core/operations/cleanup/run-forget.ts')).runForget,
  clean: async () => (await import('../../core/operations/cleanup/run-clean.ts')).runClean,
};

export interface OperationRequest {
  operation: keyof typeof OPERATIONS;
  shouldApply?: boolean;
  all?: boolean;
  keepOriginal?: boolean;
  sessions?: string[];
  run?: string;
  what?: 'originals' | 'everything' | 'trash' | 'quarantine';
  /** Absolute, or relative to the home. */
  to?: string;
}

export async function performOperation(
  home: string,
  { operation, to, ...options }: OperationRequest,
): Promise<RunReport> {
  const run = await OPERATIONS[operation]();
  return run(createTestContext(home), {
    shouldApply: true,
    to: to && resolve(home, to),
    ...options,
    what: (options.what ?? 'originals') as never,
  });
}
