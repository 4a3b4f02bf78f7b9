import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { getLegacyStem } from '../../../../core/store/history/entries.ts';
import { listBackups } from '../../../../core/store/history/backups.ts';
import { runMaintenance } from '../../../../core/operations/runner/run-maintenance.ts';
import { restoreHome, listStatuses, vacuumHome } from '../../../support/operations.ts';
import { createTestContext } from '../../../support/context.ts';
import { copyHome, findLogs, readTexts, snapshotTree, createTempHome } from '../../../support/homes.ts';
import { readText } from '../../../support/log-file.ts';
import { continueLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const copyReleasedHome = () => copyHome(join(import.meta.dirname, '../../../fixtures/history/0.1.0/home'));
const listOperations = async (home: string) =>
  Object.fromEntries((await listBackups(home)).map(({ path, operations }) => [path, operations]));

test('data of release 0.1.0 is read in place, and then moved beside its logs with the same ids', async () => {
  const home = copyReleasedHome();
  const [texts, operations, sessions] = [
    readTexts(home),
    await listOperations(home),
    snapshotTree(`${home}/sessions`),
  ];
  const legacyFileCount = readdirSync(`${home}/dsh-vacuum/history`).length;
  expect((await restoreHome(home, { shouldApply: false })).totals).toMatchObject({ changed: 6, failed: 0 });
  expect(snapshotTree(`${home}/sessions`)).toEqual(sessions);

  await runMaintenance(createTestContext(home));
  expect(existsSync(`${home}/dsh-vacuum/history`)).toBe(false);
  expect(globSync('sessions/*/*/.dsh-vacuum/*.{undo,original}', { cwd: home })).toHaveLength(legacyFileCount);
  expect(globSync('sessions/*/*/.dsh-vacuum/*.parity', { cwd: home })).toHaveLength(7);
  expect([readTexts(home), await listOperations(home)]).toEqual([texts, operations]);
});

test('data whose session was deleted is listed, and data whose session was moved is migrated to the new directory', async () => {
  const home = copyReleasedHome();
  const [deleted, moved] = findLogs(home).slice(1).map(dirname) as [string, string];
  rmSync(deleted, { recursive: true });
  mkdirSync(`${home}/sessions/--other--`);
  renameSync(moved, `${home}/sessions/--other--/${basename(moved)}`);
  await runMaintenance(createTestContext(home));
  expect((await listBackups(home)).filter(({ logExists }) => !logExists)).toMatchObject([
    { id: basename(deleted) },
  ]);
  expect(listStatuses(await restoreHome(home, { sessions: [basename(moved)] }))).toEqual(['restored']);
});

test('a vacuum that release 0.1.0 made after a migration is undone before the migrated ones', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  const originalText = readText(path);
  await vacuumHome(home, { all: true });
  continueLog(path, 1, { turns: 6, words: 200, unfinished: false });
  await vacuumHome(home, { all: true });
  const record = join(dirname(path), '.dsh-vacuum/v0-zstd.2.vacuum.undo');
  const recordBytes = readFileSync(record);
  mkdirSync(`${home}/dsh-vacuum/history`);
  renameSync(
    record,
    `${home}/dsh-vacuum/history/${getLegacyStem(path.slice(home.length + 1))}.1.vacuum.undo`,
  );
  rmSync(record.replace(/undo$/, 'parity'));

  await runMaintenance(createTestContext(home));
  expect(readFileSync(record).equals(recordBytes)).toBe(true);
  expect((await restoreHome(home)).files).toMatchObject([{ status: 'restored', undoes: { length: 2 } }]);
  expect(readText(path).startsWith(originalText)).toBe(true);
});
