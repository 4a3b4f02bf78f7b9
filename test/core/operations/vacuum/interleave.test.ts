import { expect, test } from 'vitest';
import { interleaveBySize } from '../../../../core/operations/vacuum/interleave.ts';

test.for<[number[], number[]]>([
  [[], []],
  [
    [0, 0],
    [0, 0],
  ],
  [
    [101, 100, 4, 3, 2, 1],
    [101, 1, 2, 100, 3, 4],
  ],
])('sizes %j are ordered as %j', ([sizes, expected]) => {
  expect(interleaveBySize(sizes.map((size) => ({ size }))).map(({ size }) => size)).toEqual(expected);
});
