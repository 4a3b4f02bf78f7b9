import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MiB } from '../../../../core/base/bytes/limits.ts';
import { FrameWalker } from '../../../../core/dsh/log/frames.ts';
import { readLineBlocks, type ReadRange } from '../../../../core/dsh/log/line-blocks.ts';
import { type LogFile, openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { decodePartialBlock } from '../../../../core/engine/diagnosis/salvage/partial-block.ts';
import { createTempDirectory } from '../../../support/homes.ts';

const createText = (lineCount: number) =>
  Array.from(
    { length: lineCount },
    (_, index) => `${createHash('sha1').update(`${index}`).digest('hex')} text\n`,
  ).join('');

/** Like DSH's appended frames, these declare no content size. */
const compressFrame = (text: string | Buffer) =>
  zstdCompressSync(text, {
    params: { [constants.ZSTD_c_checksumFlag]: 1, [constants.ZSTD_c_contentSizeFlag]: 0 },
  });

function withLog<T>(bytes: Buffer, callback: (log: LogFile) => T) {
  const file = join(createTempDirectory('frames'), 'session.jsonl.zstd');
  writeFileSync(file, bytes);
  using log = openLogFile({ file, encoding: 'zstd' });
  return callback(log);
}

const readText = (bytes: Buffer, range?: ReadRange) =>
  withLog(bytes, (log) => Array.from(readLineBlocks(log, range), String).join(''));

const LARGE_TEXT = createText(15_000);
const LARGE_FRAME = compressFrame(LARGE_TEXT);
const SMALL_FRAME = compressFrame(createText(3));

/** Frames that span several reads and output blocks, and the offsets of one of them. */
const logs = fc
  .tuple(fc.array(fc.constantFrom(SMALL_FRAME, SMALL_FRAME, LARGE_FRAME), { minLength: 1 }), fc.nat())
  .map(([frames, choice]) => {
    const index = choice % frames.length;
    const start = Buffer.concat(frames.slice(0, index)).length;
    return { frames, start, end: start + frames[index]!.length };
  });

test('reports the offset of the frame with a wrong checksum or magic number', () => {
  fc.assert(
    fc.property(logs, fc.boolean(), ({ frames, start, end }, damagesChecksum) => {
      const bytes = Buffer.concat(frames);
      bytes[damagesChecksum ? end - 1 : start]! ^= 1;
      expect(() => readText(bytes)).toThrow(expect.objectContaining({ reason: 'bad-frame', offset: start }));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('reports the offset of a truncated last frame', () => {
  fc.assert(
    fc.property(logs, fc.nat(), ({ frames, start, end }, choice) => {
      const bytes = Buffer.concat(frames).subarray(0, start + 1 + (choice % (end - start - 1)));
      expect(() => readText(bytes)).toThrow(`the last frame, at byte ${start}, is cut short`);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('rejects a window above 2^27 bytes', () => {
  const withWindowLog = (windowLog: number) => Buffer.from(SMALL_FRAME.with(5, (windowLog - 10) << 3));
  expect(readText(withWindowLog(27))).toBe(createText(3));
  expect(() => readText(withWindowLog(28))).toThrow(
    expect.objectContaining({ reason: 'bad-frame', offset: 0 }),
  );
});

test('streams one huge frame through one buffer', () => {
  const text = Buffer.alloc(48 * MiB, 'one line of text'.padEnd(63) + '\n');
  const buffers = new Set<ArrayBufferLike>();
  let offset = 0;
  withLog(compressFrame(text), (log) => {
    for (const block of readLineBlocks(log)) {
      buffers.add(block.buffer);
      expect(block.equals(text.subarray(offset, (offset += block.length)))).toBe(true);
    }
  });
  expect(offset).toBe(text.length);
  expect([...buffers].map(({ byteLength }) => byteLength < 6 * MiB)).toEqual([true]);
});

test('stopAtFault returns the blocks before the damaged one, and nothing of the next frame', () => {
  const blocks = withLog(LARGE_FRAME, (log) => [...new FrameWalker(log).walkBlocks(0)]);
  expect(blocks.length).toBeGreaterThan(4);
  const lengths = blocks.map(({ start, end }) => {
    const bytes = Buffer.from(LARGE_FRAME).fill(0xff, start + 3, end);
    const text = readText(bytes, { stopAtFault: true });
    expect(text).toBe(readText(LARGE_FRAME, { to: start, stopAtFault: true }));
    expect(LARGE_TEXT.startsWith(text)).toBe(true);
    return text.length;
  });
  expect(new Set(lengths).size).toBe(blocks.length);
  expect(readText(Buffer.concat([LARGE_FRAME, SMALL_FRAME]), { stopAtFault: true })).toBe(LARGE_TEXT);
});

test('decodePartialBlock returns the start of a failing block in a frame without a content size', () => {
  const text = createText(500);
  const frame = compressFrame(text);
  // The sequences of a block are read backwards from its end, so this damages a late one.
  const salvagedTexts = Array.from({ length: 40 }, (_, index) => frame.length - 20 - index * 5)
    .map((offset) => Buffer.from(frame).fill(0xff, offset, offset + 2))
    .filter((bytes) => readText(bytes, { stopAtFault: true }) === '')
    .map((bytes) => withLog(bytes, (log) => String(decodePartialBlock(log, 0, log.size))));
  expect(salvagedTexts.some((salvaged) => salvaged.startsWith(createText(5)))).toBe(true);
});
