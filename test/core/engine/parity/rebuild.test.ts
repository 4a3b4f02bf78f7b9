import { globSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runDoctor } from '../../../../core/operations/doctor/run-doctor.ts';
import { runForget } from '../../../../core/operations/cleanup/run-forget.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { restoreHome, listStatuses, vacuumHome } from '../../../support/operations.ts';
import { createTestContext } from '../../../support/context.ts';
import { copyHome, snapshotTree, createTempHome } from '../../../support/homes.ts';
import { readRows, readText, splitFrames, writeBackdatedFile } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { continueLog, writeRichLog, type RichOptions } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { convertToV4 } from '../../../support/v4.ts';

const SECTOR_BYTES = 4096;
const FIRST_SEED = Number(process.env.SEED ?? 1);

const repairHome = (home: string) => runRepair(createTestContext(home), { shouldApply: true });
const listFindings = async (home: string) =>
  (await runDoctor(createTestContext(home))).files.flatMap(({ findings }) =>
    findings.filter(({ severity }) => severity === 'damage'),
  );
const findParityFiles = (home: string) =>
  globSync('sessions/*/*/.dsh-vacuum/*.parity', { cwd: home }).map((path) => join(home, path));

function editBytes(path: string, edit: (bytes: Buffer) => unknown) {
  const bytes = readFileSync(path);
  edit(bytes);
  writeBackdatedFile(path, bytes);
}

const flipBit = (path: string, offset: number, bit = 0) =>
  editBytes(path, (bytes) => (bytes[offset]! ^= 1 << bit));

function zeroSector(path: string, offset: number) {
  const start = offset - (offset % SECTOR_BYTES);
  editBytes(path, (bytes) => bytes.fill(0, start, Math.min(bytes.length, start + SECTOR_BYTES)));
}

async function createVacuumedLog(
  seed: number,
  { version = 3, ...options }: Omit<RichOptions, 'version'> & { version?: number } = {},
) {
  const home = createTempHome();
  const layout = { unfinished: false, turns: 6, words: 120, rowsPerFrame: 1, ...options };
  const created = writeRichLog(home, seed, { ...layout, version: Math.min(version, 3) as 3 }).path;
  const path = version === 4 ? convertToV4(home, created) : created;
  const originalText = readText(path);
  expect(listStatuses(await vacuumHome(home, { all: true }))).toEqual(['vacuumed']);
  return { home, path, originalText, vacuumedBytes: statSync(path).size };
}

test.for(Array.from({ length: 40 }, (_, index) => FIRST_SEED + index))(
  'one flipped bit or zeroed sector is rebuilt exactly, and the vacuum still undone (seed %i)',
  async (seed) => {
    const random = new Random(seed);
    random.nextHex(8);
    const version = seed % 5;
    const container = version < 4 && random.nextBoolean(0.25) ? 'plain' : 'zstd';
    const size = random.pick([
      { turns: 3, words: 400 },
      { turns: 6, words: 120 },
      { turns: 15, words: 300 },
    ]);
    const { home, path, originalText, vacuumedBytes } = await createVacuumedLog(seed, {
      version,
      container,
      ...size,
    });
    const hasLaterTurns = version < 4 && random.nextBoolean(0.5);
    if (hasLaterTurns) continueLog(path, seed, { unfinished: false });
    const undamagedHome = copyHome(home);
    const expectedBytes = readFileSync(path);

    // A sector that also holds later turns is not wholly in the vacuumed part.
    const zeroableBytes = hasLaterTurns ? vacuumedBytes - (vacuumedBytes % SECTOR_BYTES) : vacuumedBytes;
    if (zeroableBytes > 0 && random.nextBoolean(0.5))
      zeroSector(path, random.nextBetween(0, zeroableBytes - 1));
    else
      flipBit(
        path,
        random.nextBetween(0, random.nextBoolean(0.3) ? 200 : vacuumedBytes - 1),
        random.nextBetween(0, 7),
      );

    expect(await listFindings(home)).toMatchObject([
      { kind: 'bad-sector', remedy: 'rebuild', loss: 'nothing' },
    ]);
    expect(listStatuses(await repairHome(home))).toEqual(['repaired']);
    expect(readFileSync(path).equals(expectedBytes)).toBe(true);
    expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
    await restoreHome(undamagedHome);
    expect(readText(path)).toBe(hasLaterTurns ? readText(path.replace(home, undamagedHome)) : originalText);
  },
);

test('one sector of every frame is rebuilt at once', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'tool-heavy', { scale: 0.3 });
  await vacuumHome(home, { all: true });
  const expectedBytes = readFileSync(path);
  const [header, ...frames] = splitFrames(expectedBytes);
  let offset = header.length;
  for (const { length } of frames) {
    zeroSector(path, offset + (length >> 1));
    offset += length;
  }
  expect(frames.length).toBeGreaterThan(1);
  expect(await listFindings(home)).toMatchObject([{ remedy: 'rebuild', count: frames.length }]);
  await repairHome(home);
  expect(readFileSync(path).equals(expectedBytes)).toBe(true);
});

test('a sector that also held later turns costs only those, also when the repair is undone and repeated', async () => {
  const { home, path, vacuumedBytes } = await createVacuumedLog(3);
  const vacuumedRows = readRows(path);
  continueLog(path, 1, { turns: 4, unfinished: false });
  zeroSector(path, vacuumedBytes - 1);
  for (let round = 0; round < 2; round++) {
    const { run, files } = await repairHome(home);
    expect(files).toMatchObject([{ status: 'repaired' }]);
    expect(readRows(path).slice(0, vacuumedRows.length)).toEqual(vacuumedRows);
    expect(listStatuses(await restoreHome(home, { run }))).toEqual(['restored']);
  }
});

test('a restored log, whose frames are merged too, has parity; forget leaves it', async () => {
  const { home, path, originalText } = await createVacuumedLog(4);
  await restoreHome(home);
  await runForget(createTestContext(home), { shouldApply: true, what: 'everything' });
  expect(findParityFiles(home)).toHaveLength(1);
  flipBit(path, 900);
  await repairHome(home);
  expect(readText(path)).toBe(originalText);
});

test('a rebuild is undone by its run, and can then be repeated', async () => {
  const { home, path } = await createVacuumedLog(5);
  const expectedBytes = readFileSync(path);
  flipBit(path, 900);
  const damagedBytes = readFileSync(path);
  const { run } = await repairHome(home);
  expect((await restoreHome(home, { run })).files).toMatchObject([{ undoes: [{ operation: 'rebuild' }] }]);
  expect(readFileSync(path).equals(damagedBytes)).toBe(true);
  await repairHome(home);
  expect(readFileSync(path).equals(expectedBytes)).toBe(true);
});

test('a plain log with a flipped bit is not vacuumed again, which would replace its parity', async () => {
  const { home, path } = await createVacuumedLog(6, { container: 'plain' });
  continueLog(path, 1, { unfinished: false });
  flipBit(path, readFileSync(path).indexOf('"text":"') + 8);
  expect((await vacuumHome(home, { all: true })).files).toMatchObject([
    { status: 'unreadable', reason: 'bad-frame' },
  ]);
});

describe('parity never changes a valid log', () => {
  async function expectUntouched(home: string) {
    const before = snapshotTree(join(home, 'sessions'));
    expect(await listFindings(home)).toEqual([]);
    expect((await repairHome(home)).totals.changed).toBe(0);
    expect(snapshotTree(join(home, 'sessions'))).toEqual(before);
  }

  test('when the parity is damaged anywhere', async () => {
    const { home, path, originalText } = await createVacuumedLog(7);
    const [parityPath] = findParityFiles(home) as [string];
    const parity = readFileSync(parityPath);
    for (const offset of [
      0,
      1,
      3,
      4,
      9,
      2000,
      ...[55, 47, 44, 30, 9, 1].map((back) => parity.length - back),
    ]) {
      writeFileSync(parityPath, parity);
      flipBit(parityPath, offset);
      await expectUntouched(home);
    }
    truncateSync(parityPath, 10);
    await expectUntouched(home);
    await restoreHome(home);
    expect(readText(path)).toBe(originalText);
  });

  test('when a person has edited a word of a plain log', async () => {
    const { home, path } = await createVacuumedLog(8, { container: 'plain' });
    editBytes(path, (bytes) => bytes.write('XXXX', bytes.indexOf('"model":"') + 9));
    await expectUntouched(home);
  });

  test('when another program has rewritten the log', async () => {
    const home = createTempHome();
    const { path } = writeRichLog(home, 9, { turns: 2, words: 150, rowsPerFrame: 1, unfinished: false });
    const originalBytes = readFileSync(path);
    await vacuumHome(home, { all: true });
    writeBackdatedFile(path, originalBytes);
    await expectUntouched(home);
  });
});

test('missing parity is written by the next run that is not a dry run, identically', async () => {
  const { home } = await createVacuumedLog(10);
  const [parityPath] = findParityFiles(home) as [string];
  const parity = readFileSync(parityPath);
  rmSync(parityPath);
  await vacuumHome(home);
  expect(readFileSync(parityPath).equals(parity)).toBe(true);
});
