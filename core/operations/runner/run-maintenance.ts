import type { RunContext } from '../../transaction/guard/context.ts';
import { performRun } from './perform-run.ts';

/**
 * Runs only the preparation of an applying run: crash recovery, migration of undo data and creation of
 * missing parity. It changes no log and writes nothing to the run log. Never rejects.
 */
export async function runMaintenance(context: RunContext): Promise<void> {
  const plan = { operation: 'vacuum', shouldApply: true, isMaintenance: true } as const;
  await performRun(context, plan, () => Promise.resolve()).catch(() => undefined);
}
