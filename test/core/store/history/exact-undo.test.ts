import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listBackups } from '../../../../core/store/history/backups.ts';
import { runForget } from '../../../../core/operations/cleanup/run-forget.ts';
import { listQuarantineEntries } from '../../../../core/transaction/quarantine/list.ts';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { restoreHome, listStatuses, vacuumAll, vacuumHome } from '../../../support/operations.ts';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import { createTestContext } from '../../../support/context.ts';
import { backdateLogs, findLogs, createTempHome } from '../../../support/homes.ts';
import { appendRows, readRows, readText, writeBackdatedFile } from '../../../support/log-file.ts';
import { continueLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const applyRepair = (home: string) => runRepair(createTestContext(home), { shouldApply: true });
const appendZeros = (path: string) => writeBackdatedFile(path, Buffer.alloc(64), 'a');
const addTurns = (path: string, turns: number) => continueLog(path, 1, { turns, unfinished: false });
const findDataFiles = (home: string, suffix: string) =>
  globSync(`sessions/*/*/.dsh-vacuum/*.${suffix}`, { cwd: home }).map((path) => join(home, path));

function createHome() {
  const home = createTempHome();
  return { home, ...makeLog(home, 'small') };
}

describe('a vacuum before a repair', () => {
  test('is refused, by run and by id, and the later turns are preserved', async () => {
    const { home, path } = createHome();
    const { run } = await vacuumAll(home);
    appendZeros(path);
    await applyRepair(home);
    addTurns(path, 5);
    const bytes = readFileSync(path);
    const operations = [(await listBackups(home))[0]!.operations[1]!.id];
    for (const request of [{ run }, { operations }]) {
      const { files, totals } = await restoreHome(home, request);
      expect(files).toMatchObject([{ status: 'restore-refused', reason: 'later-repair' }]);
      expect(totals.failed).toBe(1);
    }
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });
});

describe('undoing a repair', () => {
  async function createRepairedLog() {
    const log = createHome();
    appendZeros(log.path);
    const damagedBytes = readFileSync(log.path);
    return { ...log, damagedBytes, run: (await applyRepair(log.home)).run };
  }

  test.for([false, true])(
    'refuses to remove later turns, and counts them (vacuumed since: %s)',
    async (isVacuumed) => {
      const { home, path, id } = await createRepairedLog();
      const operations = [(await listBackups(home))[0]!.operations[0]!.id];
      addTurns(path, 3);
      if (isVacuumed) await vacuumAll(home);
      const bytes = readFileSync(path);
      for (const request of isVacuumed ? [{ operations }] : [{ operations }, { sessions: [id] }])
        expect((await restoreHome(home, request)).files).toMatchObject([
          { reason: 'later-turns', laterTurns: 3 },
        ]);
      expect(readFileSync(path).equals(bytes)).toBe(true);
    },
  );

  test('proceeds with discardLaterTurns, and forget then requires force', async () => {
    const { home, path, run, damagedBytes } = await createRepairedLog();
    addTurns(path, 2);
    const bytes = readFileSync(path);
    expect((await restoreHome(home, { run, discardLaterTurns: true })).files).toMatchObject([
      { status: 'restored', laterTurns: 2 },
    ]);
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);

    const applyForget = (force: boolean) =>
      runForget(createTestContext(home), { shouldApply: true, what: 'originals', force });
    expect((await applyForget(false)).files).toMatchObject([
      { status: 'remove-refused', reason: 'only-copy' },
    ]);
    expect(readFileSync(findDataFiles(home, 'restore.original')[0]!).equals(bytes)).toBe(true);
    expect(listStatuses(await applyForget(true))).toEqual(['removed']);
    expect(findDataFiles(home, 'original')).toEqual([]);
  });

  test('also undoes a later vacuum, as previewed; session/end-seed does not count as a turn', async () => {
    const { home, path, run, damagedBytes } = await createRepairedLog();
    const { seq, time } = readRows(path).at(-1)!;
    appendRows(path, [{ type: 'session/end-seed', seq: seq + 1, time, data: {} }]);
    await vacuumAll(home);
    const undoes = [{ operation: 'vacuum' }, { operation: 'repair', run }];
    expect((await restoreHome(home, { run, shouldApply: false })).files).toMatchObject([
      { status: 'would-restore', undoes },
    ]);
    expect((await restoreHome(home, { run })).files).toMatchObject([{ status: 'restored', undoes }]);
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);
  });
});

test("--session undoes the old generation's vacuum, not the current one's earlier repair", async () => {
  const { home, path, id } = createHome();
  const originalText = readText(path);
  await migrateToV3(home, { keepOld: true });
  const currentPath = findLogs(home).find((other) => other !== path)!;
  appendZeros(currentPath);
  backdateLogs(home);
  await applyRepair(home);
  const repairedBytes = readFileSync(currentPath);
  await vacuumHome(home, { paths: [path.slice(home.length + 1)] });
  expect((await restoreHome(home, { sessions: [id] })).totals.changed).toBe(1);
  expect(readText(path)).toBe(originalText);
  expect(readFileSync(currentPath).equals(repairedBytes)).toBe(true);
});

describe('a quarantine entry is restored by its key', () => {
  test('and not another stray of the same name', async () => {
    const { home } = createHome();
    const strays = ['--a--', '--b--'].map((project) => join(home, 'sessions', project, 'session.jsonl'));
    for (const stray of strays) writeBackdatedFile(stray, stray);
    await applyRepair(home);
    const { key } = (await listQuarantineEntries(home)).find(({ path }) => path.includes('--a--'))!;
    expect(listStatuses(await restoreHome(home, { operations: [key] }))).toEqual(['restored']);
    expect(strays.map(existsSync)).toEqual([true, false]);
  });

  test("without undoing the real session's vacuum", async () => {
    const { home, path, id } = createHome();
    cpSync(dirname(path), join(home, 'sessions/--copy--', id), { recursive: true, preserveTimestamps: true });
    await applyRepair(home);
    await vacuumAll(home);
    const bytes = readFileSync(path);
    await restoreHome(home, { operations: (await listQuarantineEntries(home)).map(({ key }) => key) });
    expect(findLogs(home)).toHaveLength(2);
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });
});

test('a run reports each log that it cannot undo', async () => {
  const home = createTempHome();
  const [damaged, quarantined, deleted, intact] = [1, 2, 3, 4].map((seed) =>
    makeLog(home, 'small', { seed }),
  );
  const { run } = await vacuumAll(home);
  truncateSync(
    findDataFiles(home, 'undo').find((file) => file.includes(damaged!.id))!,
    100,
  );
  await runQuarantine(createTestContext(home), { shouldApply: true, sessions: [quarantined!.id] });
  rmSync(dirname(deleted!.path), { recursive: true });
  const { files, totals } = await restoreHome(home, { run });
  expect(Object.fromEntries(files.map(({ id, status, reason }) => [id, reason ?? status]))).toEqual({
    [damaged!.id]: 'record-damaged',
    [quarantined!.id]: 'in-quarantine',
    [deleted!.id]: 'no-record',
    [intact!.id]: 'restored',
  });
  expect(totals.failed).toBe(2);
});

test('an id that no longer exists undoes nothing else', async () => {
  const { home } = createHome();
  await vacuumAll(home);
  const operations = [(await listBackups(home))[0]!.operations[0]!.id];
  await restoreHome(home, { operations });
  await vacuumAll(home);
  expect((await restoreHome(home, { operations })).totals).toMatchObject({ changed: 0, failed: 1 });
});

describe('undo data stays with its session', () => {
  const misplacements = {
    'the directory is moved': (path: string, home: string) => {
      mkdirSync(join(home, 'sessions/--elsewhere--'));
      renameSync(dirname(path), join(home, 'sessions/--elsewhere--/wrong-name'));
    },
    'the log and its data have the wrong version in their names': (path: string, home: string) => {
      renameSync(path, path.replace('session.jsonl', 'session.v2.jsonl'));
      for (const file of findDataFiles(home, '*')) renameSync(file, file.replace('v0-zstd', 'v2-zstd'));
    },
  };
  test.for(Object.entries(misplacements))('when %s and a repair moves it back', async ([, misplace]) => {
    const { home, path } = createHome();
    const originalText = readText(path);
    await vacuumAll(home);
    misplace(path, home);
    expect(listStatuses(await applyRepair(home))).toEqual(['repaired']);
    expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
    expect(readText(path)).toBe(originalText);
  });

  test('and is deleted when DSH deletes the session', async () => {
    const { home, path } = createHome();
    await vacuumHome(home, { all: true, keepOriginal: true });
    rmSync(dirname(path), { recursive: true });
    expect(globSync('dsh-vacuum/**/*.{undo,original,parity}', { cwd: home })).toEqual([]);
    expect(await listBackups(home)).toEqual([]);
  });
});
