import { readFileSync, statSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ColumnReader } from '../../../../core/engine/transform/column-reader.ts';
import { decodeBlock } from '../../../../core/engine/transform/undo-block.ts';
import { LogBuilder } from '../../../support/log-builder.ts';
import { assertStatuses, listStatuses, restoreHome, vacuumHome } from '../../../support/operations.ts';
import { copyHome, findLogs, readTexts, snapshotTree, createTempHome } from '../../../support/homes.ts';
import { readFrames, readRows, readText } from '../../../support/log-file.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const logOptionsArbitrary = fc.record({
  version: fc.constantFrom(4, 4, 0, 0, 1, 2, 3),
  container: fc.constantFrom('zstd', 'zstd', 'plain'),
  newline: fc.constantFrom('\n', '\n', '\r\n'),
  ranges: fc.boolean(),
  words: fc.integer({ min: 1, max: 200 }),
});

test('restore(vacuum(log)) is the log', async () => {
  const home = createTempHome();
  (await fc.sample(logOptionsArbitrary, { seed: 1, numRuns: 150 })).forEach((options, seed) =>
    writeRichLog(home, seed + 1, options),
  );
  const before = readTexts(home);

  const { files } = assertStatuses(await vacuumHome(home, { all: true }), 'vacuumed', 'below-threshold');
  expect(files.filter(({ lossless }) => lossless)).toEqual([]);
  expect(files.filter((file) => file.eventsAfter! < file.eventsBefore!).length).toBeGreaterThan(100);

  assertStatuses(await restoreHome(home), 'restored');
  expect(readTexts(home)).toEqual(before);
});

test('any text survives being split into any fragments', async () => {
  const fragments = fc.array(
    fc.string({
      unit: fc.constantFrom('', ' ', '\n', '"', '\\', 'u', '\ud83d', '\ude00', '中', '\0', '\u3000'),
    }),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(fragments, async (texts) => {
      const { home, path } = new LogBuilder().addTurn((builder) => builder.addDeltas(...texts)).write();
      const before = readText(path);
      expect(listStatuses(await vacuumHome(home, { all: true }))).toEqual(['vacuumed']);
      const joined = readRows(path)
        .slice(7)
        .flatMap((row) => row.data.chunk?.text ?? []);
      expect(joined.join('')).toBe(texts.join(''));
      await restoreHome(home);
      expect(readText(path)).toBe(before);
    }),
    { seed: 2, numRuns: 40 },
  );
});

test('after many rounds of vacuum and continue, restore gives the log that was never vacuumed', async () => {
  const home = createTempHome();
  for (let seed = 1; seed <= 12; seed++) writeRichLog(home, seed, { ranges: seed % 3 === 0, words: 80 });
  const controlHome = copyHome(home);
  for (let round = 1; round <= 6; round++) {
    await vacuumHome(home, { all: true, lossless: round === 3 });
    for (const homeDirectory of [home, controlHome])
      findLogs(homeDirectory).forEach((path, index) =>
        continueLog(path, 100 * round + index, { unfinished: false }),
      );
  }
  assertStatuses(await restoreHome(home), 'restored');
  // Seqs inside text stay as they were written: in a placeholder result's id, and in the prompt for a title.
  const readMaskedTexts = (homeDirectory) =>
    JSON.stringify(readTexts(homeDirectory)).replace(/(interrupted-tool-result-\w+-|\\"seq\\+":)\d+/g, '$1');
  expect(readMaskedTexts(home)).toBe(readMaskedTexts(controlHome));
});

test('a large log, processed by two threads, gets frames of bounded size and is restored exactly', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'cold-open', { scale: 0.6 });
  const before = readText(path);
  const { mode, mtimeMs } = statSync(path);

  assertStatuses(await vacuumHome(home), 'vacuumed');
  const [header, ...frames] = readFrames(path);
  expect(header!.toString()).toMatch(/^\{"type":"session"[^\n]*\n$/);
  expect(frames.length).toBeGreaterThan(1);
  for (const frame of frames) expect([frame.at(-1), frame.length < 2 ** 21]).toEqual([0x0a, true]);
  expect(statSync(path).mode).toBe(mode);
  expect(statSync(path).mtimeMs).toBeCloseTo(mtimeMs, 1);

  assertStatuses(await restoreHome(home), 'restored');
  expect(readText(path) === before).toBe(true);
});

test('a second run changes nothing', async () => {
  const home = createTempHome();
  for (let seed = 1; seed <= 30; seed++) writeRichLog(home, seed, { version: seed % 4, words: 100 });
  await vacuumHome(home, { all: true });
  const takeSnapshot = () => snapshotTree(`${home}/sessions`);
  const before = takeSnapshot();
  assertStatuses(await vacuumHome(home, { all: true }), 'below-threshold');
  expect(takeSnapshot()).toEqual(before);
});

test('with keepOriginal restore reproduces the file byte for byte, and the saving counts the copy', async () => {
  const home = createTempHome();
  const { path } = makeLog(home);
  const before = readFileSync(path);
  const { files } = await vacuumHome(home, {}, { settings: { keepOriginal: true } });
  expect(files[0]).toMatchObject({ status: 'vacuumed', savedBytes: expect.toSatisfy((saved) => saved < 0) });
  await restoreHome(home);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('an undo record holds no conversation text', async () => {
  const { home, path } = new LogBuilder().addTurn().write();
  await vacuumHome(home, { all: true });
  const record = readFileSync(path.replace('session.jsonl.zstd', '.dsh-vacuum/v0-zstd.1.vacuum.undo'));
  const readers = { shapes: new ColumnReader(), lengths: new ColumnReader(), gaps: new ColumnReader() };
  decodeBlock(record, readers);
  expect(readers.lengths.remaining).toBe(59);
  expect(
    Buffer.concat([record, ...Object.values(readers).map(({ column }) => column.getView())]).toString(),
  ).not.toMatch(/word|Hello/);
});
