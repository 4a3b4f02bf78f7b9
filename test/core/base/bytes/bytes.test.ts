import { zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findUpperBound } from '../../../../core/base/bytes/binary-search.ts';
import { tryDecompress } from '../../../../core/base/bytes/zstd.ts';

test('findUpperBound agrees with a linear search', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20)), fc.integer({ min: -1, max: 21 }), (keys, value) => {
      keys.sort((a, b) => a - b);
      expect(findUpperBound(keys, value, (key) => key)).toBe(keys.filter((key) => key <= value).length);
    }),
    { seed: 1 },
  );
});

test('tryDecompress distinguishes a small output buffer from a damaged frame', () => {
  const content = Buffer.alloc(1000, 'text');
  const frame = zstdCompressSync(content);
  expect(tryDecompress(Buffer.alloc(999), frame)).toBe('too-large');
  expect(tryDecompress(Buffer.alloc(1000), frame.subarray(0, -1))).toBe('damaged');
  expect(tryDecompress(Buffer.alloc(2000), frame)).toEqual(content);
});
