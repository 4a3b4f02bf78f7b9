import { vi } from 'vitest';

/** Calls `check` until it stops throwing, and returns its result. Rejects with its last error after `timeoutMs`. */
export const waitUntil = <T>(check: () => T | Promise<T>, timeoutMs = 30_000) =>
  vi.waitFor(check, { timeout: timeoutMs });
