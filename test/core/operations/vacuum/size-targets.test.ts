import { expect, test } from 'vitest';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import { measureVacuumRatio } from '../../../support/operations.ts';
import { decompressHome, createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';

// A tenth of `incident` keeps this quick; the benchmark measures all of it.
test.each([
  { shape: 'cold-open', scale: 1, maxRatio: 0.2 },
  { shape: 'incident', scale: 0.1, maxRatio: 0.25 },
  { shape: 'tool-heavy', scale: 1, maxRatio: 0.4 },
] as const)(
  '$shape, including its undo data and parity, shrinks to $maxRatio of its size',
  async ({ shape, scale, maxRatio }) => {
    const home = createTempHome();
    makeLog(home, shape, { seed: 3, scale });
    expect(await measureVacuumRatio(home)).toBeLessThanOrEqual(maxRatio);
  },
);

test.each([
  ['v3', migrateToV3],
  ['plain', decompressHome],
])('a %s log shrinks by a quarter or more', async (_name, convert) => {
  const home = createTempHome();
  makeLog(home, 'cold-open', { seed: 3, scale: 0.4 });
  await convert(home);
  expect(await measureVacuumRatio(home)).toBeLessThanOrEqual(0.75);
});
