/** Retries file operations that fail because another process has the file open. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorCode } from '../errors/system-errors.ts';

export interface Backoff {
  /** The error codes that are retried. */
  readonly codes: readonly string[];
  /** The delays end this long after the first attempt started. */
  readonly timeoutMs: number;
}

/**
 * Windows cannot replace or move a file while a virus scanner, an indexer or a backup program has it open, and
 * reports that with the codes of a permission error. Elsewhere this happens only on network shares.
 */
export const getBackoff = (platform: NodeJS.Platform): Backoff =>
  platform === 'win32'
    ? { codes: ['EPERM', 'EBUSY', 'EACCES'], timeoutMs: 30_000 }
    : { codes: ['EPERM', 'EBUSY'], timeoutMs: 300 };

const FIRST_DELAY_MS = 10;
const MAX_DELAY_MS = 1000;

/** The conditions under which the enclosing operation may still retry. They never prevent a first attempt. */
export interface RetryGuard {
  /** Ends the backoff, which then rejects with the signal's reason. */
  readonly signal: AbortSignal;
  /** Runs after each delay, and rejects if the preconditions of the operation no longer hold. */
  beforeRetry(): Promise<void>;
}

const guardStorage = new AsyncLocalStorage<{ guard?: RetryGuard }>();

/** Applies `guard` to every retry that `operation` starts before it settles. */
export async function runWithRetryGuard<Result>(
  guard: RetryGuard,
  operation: () => Promise<Result>,
): Promise<Result> {
  const scope: { guard?: RetryGuard } = { guard };
  try {
    return await guardStorage.run(scope, operation);
  } finally {
    // A timer that `operation` started keeps the scope.
    scope.guard = undefined;
  }
}

/** Calls `attempt` with exponential backoff. After the timeout, rejects with the last error. */
export async function retryOnSharingViolation<Result>(
  attempt: () => Promise<Result>,
  { codes, timeoutMs }: Backoff = getBackoff(process.platform),
): Promise<Result> {
  const deadline = performance.now() + timeoutMs;
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      const remainingMs = deadline - performance.now();
      // A first attempt that alone exceeds the timeout is still retried once.
      const hasTimedOut = remainingMs <= 0 && delayMs > FIRST_DELAY_MS;
      if (hasTimedOut || !codes.includes(getErrorCode(error) ?? '')) throw error;
      await waitForRetry(Math.max(0, Math.min(delayMs, remainingMs)));
    }
  }
}

async function waitForRetry(delayMs: number): Promise<void> {
  const guard = guardStorage.getStore()?.guard;
  await sleep(delayMs, undefined, { signal: guard?.signal }).catch(() => guard?.signal.throwIfAborted());
  await guard?.beforeRetry();
}
