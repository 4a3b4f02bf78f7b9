import { expect, test } from 'vitest';
import { toFailure } from '../../../../core/base/errors/failure.ts';
import { createTaskRunner } from '../../../../core/base/workers/pool.ts';
import type * as tasks from './example.worker.ts';

test.each([
  ['EIO', 'io-error'],
  ['UNKNOWN', 'io-error'],
  ['ENOSPC', 'disk-full'],
  ['EACCES', 'no-permission'],
  ['ERR_OUT_OF_RANGE', 'internal-error'],
  [undefined, 'internal-error'],
])('an error with code %s has reason %s', (code, reason) => {
  expect(toFailure(Object.assign(new Error('failed'), { code }))).toMatchObject({ status: 'error', reason });
});

test('an unexpected exception in a worker keeps its class, stack and cause', async () => {
  const runTask = createTaskRunner<typeof tasks>('example', import.meta.url);
  const error = await runTask('throwTypeError', undefined).catch((error) => error);
  expect(toFailure(error)).toEqual({
    status: 'error',
    reason: 'internal-error',
    message: expect.stringMatching(
      /^field is undefined \(TypeError at readMissingField .*example\.worker\.ts:\d+/,
    ),
  });
  expect(error.cause).toBeInstanceOf(TypeError);
  expect(error.cause.stack).toContain('readMissingField');
  expect(error.cause.cause.message).toBe('index 7');
});
