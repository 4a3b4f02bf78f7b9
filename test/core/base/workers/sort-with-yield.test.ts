import { expect, test } from 'vitest';
import { sortWithYield } from '../../../../core/base/workers/sort-with-yield.ts';
import { Random } from '../../../support/random.ts';

test.each([0, 1, 2048, 2049, 9001])('sorts %i items stably, as toSorted does', async (length) => {
  const random = new Random(length + 1);
  const items = Array.from({ length }, (_, index) => ({ index, key: random.nextBelow(100) }));
  const compareKeys = (a: { key: number }, b: { key: number }) => a.key - b.key;
  expect(await sortWithYield(items, compareKeys)).toEqual(items.toSorted(compareKeys));
});
