import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { FrameWalker } from '../../../../core/dsh/log/frames.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { BitCorrector } from '../../../../core/engine/diagnosis/salvage/bit-correction/bit-corrector.ts';
import { flipBit } from '../../../../core/engine/diagnosis/salvage/bit-correction/bitstream.ts';
import { CandidateSelector } from '../../../../core/engine/diagnosis/salvage/bit-correction/candidate-selector.ts';
import { FrameTrace } from '../../../../core/engine/diagnosis/salvage/bit-correction/frame-trace.ts';
import { ResumableChecksum } from '../../../../core/engine/diagnosis/salvage/bit-correction/resumable-checksum.ts';
import { SearchBudget } from '../../../../core/engine/diagnosis/salvage/bit-correction/search-budget.ts';
import { createTempDirectory } from '../../../support/homes.ts';
import { compressFrame, toLines } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { THOROUGH } from '../../operations/doctor/support.ts';

const ROWS = Buffer.from(toLines(generateRichRows(5, { version: 4, fork: false, turns: 40 })));
const generateNoise = (outputLength: number) => createHash('shake256', { outputLength }).digest();
const readChecksum = (frame: Buffer) => frame.readUInt32LE(frame.length - 4);

function openBytes(bytes: Buffer) {
  const path = join(createTempDirectory(), 'frames');
  writeFileSync(path, bytes);
  return openLogFile({ file: path, encoding: 'zstd' });
}

function listBlocks(frame: Buffer) {
  using file = openBytes(frame);
  return [...new FrameWalker(file).walkBlocks(0)];
}

function copyWithFlip(frame: Buffer, position: number) {
  const copy = Buffer.from(frame);
  flipBit(copy, position);
  return copy;
}

test('the checksum equals that of zstd, also when it is resumed after a change', () => {
  for (const length of [...Array(70).keys(), 255, 256, 257, 512, 1000]) {
    const text = generateNoise(length + 1).subarray(1);
    const checksum = new ResumableChecksum(text);
    expect(checksum.computeChecksum(length), `${length}`).toBe(readChecksum(compressFrame(text)));
    const from = Math.floor(0.7 * length);
    text.fill('x', from);
    expect(checksum.computeChecksum(from), `${length}`).toBe(readChecksum(compressFrame(text)));
  }
});

describe('a trace', () => {
  test.each(
    Object.entries({
      'one short row': ROWS.subarray(0, 300),
      'several blocks': ROWS.subarray(0, 300_000),
      'no matches': Buffer.from(generateNoise(3000).toString('base64')),
      'few symbols': Buffer.from(generateNoise(3000).map((byte) => (byte * byte) % 7)),
      'raw and RLE blocks': Buffer.concat([
        generateNoise(1 << 17),
        Buffer.alloc(1 << 18, 'x'),
        generateNoise(99),
      ]),
    }),
  )('reproduces the text of %s', (_, text) => {
    for (const level of [-1, 3, 6, 19]) {
      const frame = zstdCompressSync(text, { params: { [constants.ZSTD_c_compressionLevel]: level } });
      const trace = new FrameTrace(frame, listBlocks(frame));
      expect(trace.isComplete && trace.text.equals(text), `level ${level}`).toBe(true);
    }
  });

  test('of an intact frame has no anomaly', () => {
    const frame = compressFrame(ROWS);
    expect(new FrameTrace(frame, listBlocks(frame)).firstAnomaly).toBeUndefined();
  });
});

test('a flipped bit is never ruled out, and is nearly always among the few likely bits', () => {
  const frame = compressFrame(ROWS.subarray(0, 5000));
  const blocks = listBlocks(frame);
  const random = new Random(7919 * THOROUGH);
  const sampleCount = 150;
  let likelyCount = 0;
  for (let index = 0; index < sampleCount; index++) {
    const position = random.nextBetween(8 * (blocks[0]!.start + 3), 8 * (frame.length - 5));
    const damaged = copyWithFlip(frame, position);
    const selector = new CandidateSelector(
      damaged,
      new FrameTrace(damaged, blocks),
      new SearchBudget(Infinity),
    );
    const isFlipped = (candidate: number) => candidate === position;
    if (selector.selectLikelyBits().some(isFlipped)) likelyCount++;
    else expect(selector.selectRemainingBits().some(isFlipped), `bit ${position}`).toBe(true);
  }
  expect(likelyCount / sampleCount).toBeGreaterThan(0.9);
});

describe('the corrector', () => {
  const frame = compressFrame(ROWS.subarray(0, 100_000));
  /** It decodes, so every stage of the search runs. */
  const uncorrectable = Buffer.from(frame).fill('x', frame.length - 4);

  /** Searches the `index`th of `frames`, which have equal lengths, and counts the decodes by zstd. */
  function searchFrame(corrector: BitCorrector, frames: Buffer[], index = 0) {
    using file = openBytes(Buffer.concat(frames));
    const range = { from: index * frame.length, to: (index + 1) * frame.length, searchesPayload: true };
    let decodeCount = 0;
    const correction = corrector.findCorrection(file, range, () => decodeCount++);
    return { correction, decodeCount };
  }

  test('finds a bit anywhere in a frame of over 10 kB, with decodes for under a tenth of its bits', () => {
    expect(frame.length).toBeGreaterThan(10_000);
    const random = new Random(7919 * THOROUGH);
    for (let index = 0; index < 8 * THOROUGH; index++) {
      const position = random.nextBetween(8 * 5, 8 * frame.length - 1);
      const { correction, decodeCount } = searchFrame(new BitCorrector(), [copyWithFlip(frame, position)]);
      expect(correction, `bit ${position}`).toEqual({ offset: position >> 3, value: frame[position >> 3] });
      expect(decodeCount).toBeLessThan((8 * frame.length) / 10);
    }
  });

  test('searches a frame once, leaves budget for the next, and stops when the budget of the log is spent', () => {
    const position = 8 * 12;
    const frames = [uncorrectable, copyWithFlip(frame, position), ...Array<Buffer>(6).fill(uncorrectable)];
    const corrector = new BitCorrector();
    const results = frames.map((_, index) => searchFrame(corrector, frames, index));
    expect(results[0]!.decodeCount).toBeGreaterThan(0);
    expect(results.flatMap(({ correction }) => correction ?? [])).toEqual([
      { offset: frame.length + 12, value: frame[12] },
    ]);
    expect(results.at(-1)!.decodeCount).toBe(0);
    expect(searchFrame(corrector, frames, 1)).toEqual({ correction: results[1]!.correction, decodeCount: 0 });
  });
});
