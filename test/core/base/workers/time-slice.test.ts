import { afterEach, expect, test, vi } from 'vitest';
import {
  filterWithYield,
  forEachWithYield,
  groupWithYield,
  yieldToEventLoop,
} from '../../../../core/base/workers/iterate-with-yield.ts';

afterEach(() => vi.restoreAllMocks());

test('consecutive short loops share one time slice', async () => {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const firstIterationEnd = yieldToEventLoop().then(() => nowMs);
  for (let loopCount = 0; loopCount < 10; loopCount++)
    await forEachWithYield([1, 1], (costMs) => (nowMs += costMs));
  expect(await firstIterationEnd).toBe(4);
});

test('filterWithYield and groupWithYield keep the order of their items', async () => {
  const items = [3, 2, 5, 4, 1];
  const isOdd = (item: number) => item % 2 === 1;
  expect(await filterWithYield(items, isOdd)).toEqual([3, 5, 1]);
  expect([...(await groupWithYield(items, isOdd))]).toEqual([...Map.groupBy(items, isOdd)]);
});
