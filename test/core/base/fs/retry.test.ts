import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { getBackoff, retryOnSharingViolation, runWithRetryGuard } from '../../../../core/base/fs/retry.ts';

const clock = vi.hoisted(() => ({ nowMs: 0 }));

vi.mock('node:timers/promises', () => ({
  async setTimeout(delayMs: number, _value: unknown, { signal }: { signal?: AbortSignal }) {
    if (signal?.aborted) throw new Error('AbortError');
    clock.nowMs += delayMs;
  },
}));

beforeEach(() => {
  clock.nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs);
});
afterEach(() => vi.restoreAllMocks());

/** Rejects with `code` until the clock reaches `untilMs`. */
const createAttempt = (code: string, untilMs = Infinity) =>
  vi.fn(async () => {
    if (clock.nowMs < untilMs) throw Object.assign(new Error(code), { code });
    return 'done';
  });

const createGuard = (signal = new AbortController().signal) => ({
  signal,
  beforeRetry: vi.fn(async () => {}),
});

test.each<[NodeJS.Platform, string, number]>([
  ['win32', 'EPERM', 30_000],
  ['win32', 'EBUSY', 30_000],
  ['win32', 'EACCES', 30_000],
  ['win32', 'ENOSPC', 0],
  ['linux', 'EACCES', 0],
  ['linux', 'EPERM', 300],
  ['darwin', 'EBUSY', 300],
])('on %s, a permanent %s is reported after %i ms', async (platform, code, expectedMs) => {
  await expect(retryOnSharingViolation(createAttempt(code), getBackoff(platform))).rejects.toMatchObject({
    code,
  });
  expect(clock.nowMs).toBe(expectedMs);
});

test.each([1, 700, 12_345, 30_000])(
  'succeeds within a second of a release after %i ms',
  async (releaseMs) => {
    const [attempt, guard] = [createAttempt('EPERM', releaseMs), createGuard()];
    expect(await runWithRetryGuard(guard, () => retryOnSharingViolation(attempt, getBackoff('win32')))).toBe(
      'done',
    );
    expect(clock.nowMs - releaseMs).toBeLessThan(1000);
    expect(guard.beforeRetry).toHaveBeenCalledTimes(attempt.mock.calls.length - 1);
  },
);

test('an aborted guard allows the first attempt, and rejects with its reason instead of a retry', async () => {
  const [attempt, guard] = [createAttempt('EBUSY'), createGuard(AbortSignal.abort('cancelled'))];
  await expect(runWithRetryGuard(guard, () => retryOnSharingViolation(attempt))).rejects.toBe('cancelled');
  expect(attempt).toHaveBeenCalledOnce();
});

test('a rejected check prevents the retry', async () => {
  const [attempt, guard] = [createAttempt('EBUSY', 1), createGuard()];
  guard.beforeRetry.mockRejectedValue('DSH started');
  await expect(runWithRetryGuard(guard, () => retryOnSharingViolation(attempt))).rejects.toBe('DSH started');
  expect(attempt).toHaveBeenCalledOnce();
});

test('a guard does not apply to work that outlives its operation', async () => {
  const trigger: PromiseWithResolvers<void> = Promise.withResolvers();
  const { result } = await runWithRetryGuard(createGuard(AbortSignal.abort()), async () => ({
    result: trigger.promise.then(() => retryOnSharingViolation(createAttempt('EBUSY', 1))),
  }));
  trigger.resolve();
  expect(await result).toBe('done');
});
