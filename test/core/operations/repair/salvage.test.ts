/** Damage inside a frame that holds the whole history, as a DSH migration writes it. There is no parity. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FrameWalker } from '../../../../core/dsh/log/frames.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import type { Diagnosis } from '../../../../core/engine/diagnosis/model/findings.ts';
import { diagnoseHome, repairHome, THOROUGH } from '../doctor/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { createTempHome } from '../../../support/homes.ts';
import {
  compressFrame,
  getLogPath,
  readRows,
  type Row,
  toLines,
  writeBackdatedFile,
} from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { generateRichRows } from '../../../support/rich-log.ts';

const SECTOR_BYTES = 4096;
const ZSTD_BLOCK_BYTES = 128 * 1024;

function generateHistory(version: 0 | 3) {
  const [header, ...events] = generateRichRows(5, { version, fork: false, turns: 80, unfinished: false });
  const text = toLines(events);
  return { header: header!, events, text, frame: compressFrame(text) };
}

function writeSession(home: string, header: Row, frames: Buffer[]) {
  const path = getLogPath(home, header);
  writeBackdatedFile(path, Buffer.concat([compressFrame(toLines([header])), ...frames]));
  return path;
}

const selectDamage = (diagnoses: readonly Pick<Diagnosis, 'findings'>[]) =>
  diagnoses.flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'damage'));

const countEqualRows = (actual: Row[], expected: Row[]) =>
  actual.filter((row, index) => JSON.stringify(row) === JSON.stringify(expected[index])).length;

test.each([0, 3] as const)(
  'v%i: the rows before a flipped bit or a zeroed sector are kept',
  async (version) => {
    const { header, events, text, frame } = generateHistory(version);
    expect(text.length).toBeGreaterThan(4 * ZSTD_BLOCK_BYTES);
    const random = new Random(7919 * THOROUGH + version);
    const home = createTempHome();
    const faultPositions = new Map<string, number>();
    for (let index = 0; index < 6 * THOROUGH; index++) {
      const damaged = Buffer.from(frame);
      const offset = random.nextBetween(frame.length >> 1, frame.length - SECTOR_BYTES - 8);
      if (index % 3 === 0) damaged.fill(0, offset, offset + SECTOR_BYTES);
      else damaged[offset]! ^= 1 << random.nextBelow(8);
      writeSession(home, { ...header, id: `session-${index}` }, [damaged]);
      faultPositions.set(`session-${index}`, offset / frame.length);
    }

    for (const { id, path, status, findings } of await repairHome(home)) {
      expect(status, id).toBe('repaired');
      const damage = selectDamage([{ findings }]);
      expect(damage, id).toMatchObject([
        { kind: 'bad-frame', loss: 'damaged-part', message: expect.stringContaining('may be altered') },
      ]);
      const rows = readRows(join(home, path)).slice(1);
      expect(damage[0]!.unverifiedRows).toBeGreaterThan(events.length / 4);
      // The zstd block that holds the fault may be lost, and the compression ratio varies.
      const expectedShare = faultPositions.get(id)! - (1.5 * ZSTD_BLOCK_BYTES) / text.length;
      expect(countEqualRows(rows, events) / events.length, id).toBeGreaterThan(expectedShare);
    }
    expect((await diagnoseHome(home)).filter(({ status }) => status === 'damaged')).toEqual([]);
    const observed = await observeSessions(version === 0 ? '0.1.0' : '0.1.5', home, { resume: true });
    expect(observed).toHaveLength(faultPositions.size);
    expect(observed.filter((session) => 'error' in session)).toEqual([]);
  },
);

test('text that only the checksum reveals as altered is declared unverified', async () => {
  const { header, events, frame } = generateHistory(3);
  const altered = structuredClone(events);
  altered.find(({ type }) => type === 'user/message')!.data.id = randomUUID();
  const home = createTempHome();
  writeSession(home, header, [compressFrame(toLines(altered)).subarray(0, -4), frame.subarray(-4)]);
  expect(selectDamage(await diagnoseHome(home))).toMatchObject([
    { kind: 'bad-frame', loss: 'damaged-part', unverifiedRows: events.length },
  ]);
});

test('one flipped bit anywhere in a small frame is corrected exactly', async () => {
  const [header, ...events] = generateRichRows(5, {
    version: 4,
    fork: false,
    turns: 1,
    words: 2,
    unfinished: false,
  });
  const frame = compressFrame(toLines(events));
  const random = new Random(7919 * THOROUGH);
  const headerOffsets = Array(10).keys();
  const payloadOffsets = Array.from({ length: 3 * THOROUGH }, () => random.nextBelow(frame.length));
  const home = createTempHome();
  for (const [index, offset] of [...headerOffsets, ...payloadOffsets].entries()) {
    const damaged = Buffer.from(frame);
    // A frame still decodes with bit 2 (the checksum flag) or bit 4 (unused) of its descriptor flipped.
    damaged[offset]! ^= 1 << (offset === 4 ? 0 : random.nextBelow(8));
    writeSession(home, { ...header, id: `session-${index}` }, [damaged]);
  }
  const results = await repairHome(home);
  expect(results.filter(({ status }) => status === 'repaired').length).toBeGreaterThan(10);
  for (const { id, path, findings } of results) {
    expect(readRows(join(home, path)).slice(1), id).toEqual(events);
    expect(
      findings.filter(({ loss }) => loss !== 'nothing'),
      id,
    ).toEqual([]);
  }
});

test('a flipped bit in a block header of a large frame is corrected, although it looks like a torn tail', async () => {
  const { header, events, frame } = generateHistory(3);
  const home = createTempHome();
  const path = writeSession(home, header, [frame]);
  {
    using file = openLogFile({ file: path, encoding: 'zstd' });
    const frameOffset = file.size - frame.length;
    const lastBlock = [...new FrameWalker(file).walkBlocks(frameOffset)].at(-1)!;
    frame[lastBlock.start - frameOffset]! ^= 1;
  }
  writeSession(home, header, [frame]);
  expect(selectDamage(await repairHome(home))).toMatchObject([{ kind: 'bad-frame', loss: 'nothing' }]);
  expect(readRows(path).slice(1)).toEqual(events);
});

test('the turns after a damaged frame are kept too', async () => {
  const { header, events } = generateHistory(3);
  const split = events.findLastIndex(({ type }) => type === 'turn/start');
  const frame = compressFrame(toLines(events.slice(0, split)));
  frame.fill(0, frame.length >> 1, (frame.length >> 1) + SECTOR_BYTES);
  const home = createTempHome();
  const path = writeSession(home, header, [frame, compressFrame(toLines(events.slice(split)))]);
  expect(selectDamage(await repairHome(home))).toMatchObject([{ kind: 'bad-frame', remedy: 'rewrite' }]);
  const rows = readRows(path).slice(1);
  expect(rows.slice(0, 100)).toEqual(events.slice(0, 100));
  const findLastPrompt = (all: Row[]) =>
    all.findLast(({ data }) => data.source?.kind === 'user' && data.content)!.data;
  expect(findLastPrompt(rows)).toEqual(findLastPrompt(events));
});

test('a frame that yields no row is one bad-frame finding, whose remedy is the quarantine', async () => {
  const { header, frame } = generateHistory(3);
  const home = createTempHome();
  writeSession(home, header, [frame.fill(0, 0, SECTOR_BYTES)]);
  expect(await repairHome(home)).toMatchObject([
    { status: 'quarantined', findings: [{ kind: 'bad-frame', remedy: 'quarantine', loss: 'file' }] },
  ]);
});

test.each([
  { frameCount: 600, text: '{}\n', message: 'damaged frames' },
  { frameCount: 40, text: 'x'.repeat(4_000_000), message: 'times its size' },
])(
  '$frameCount damaged frames in a small log exceed the limit on $message',
  async ({ frameCount, text, message }) => {
    const [header] = generateRichRows(5, { version: 4, fork: false, turns: 1 });
    const frame = compressFrame(text);
    const pair = [frame.fill('x', frame.length - 4), compressFrame('')];
    const home = createTempHome();
    writeSession(home, header!, Array.from({ length: frameCount }, () => pair).flat());
    expect(await repairHome(home)).toMatchObject([
      { status: 'unreadable', reason: 'over-limit', message: expect.stringContaining(message) },
    ]);
  },
);
