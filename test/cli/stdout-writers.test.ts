import { PassThrough } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { spoolOutput } from '../../cli/reading/stdout-writers.ts';

test('spoolOutput lets the producer finish while stdout is stalled', async () => {
  const stdout = new PassThrough();
  const chunk = '长🚀'.repeat(50_000);
  const produced = Promise.withResolvers<undefined>();
  const result = spoolOutput(stdout, async (write) => {
    for (let index = 0; index < 3; index++) await write(chunk);
    produced.resolve(undefined);
    return 'result';
  });
  await produced.promise;
  const output = readAll(stdout);
  expect(await result).toBe('result');
  stdout.end();
  expect(await output).toBe(chunk.repeat(3));
});
