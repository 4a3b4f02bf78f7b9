import type { RunContext } from '../../core/transaction/guard/context.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../core/store/settings/schema.ts';

export type ContextOverrides = Partial<Omit<RunContext, 'settings'>> & { settings?: Partial<Settings> };

/** Default settings and an empty process list: a DSH running on this machine must not block a test's home. */
export function createTestContext(
  home: string,
  { settings, ...overrides }: ContextOverrides = {},
): RunContext {
  return {
    home,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    trigger: 'cli',
    listProcesses: async () => [],
    now: Date.now,
    ...overrides,
  };
}
