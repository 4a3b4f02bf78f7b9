/** Logs at a wrong path, and duplicate logs. */
import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  diagnoseHome,
  listFindingKinds,
  repairHome,
  readSessionFiles,
  undoChanges,
} from '../doctor/support.ts';
import { migrateToV3, observeSessions, loadDshSnapshot } from '../../../oracles/loaders.ts';
import { backdateLogs, createTempHome } from '../../../support/homes.ts';
import { backdateFile, readText, writeBackdatedFile } from '../../../support/log-file.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';

function createSession() {
  const home = createTempHome();
  const log = writeRichLog(home, 1, { unfinished: false });
  return { home, ...log, directory: dirname(log.path) };
}

/** Repairs, checks what DSH then sees, and undoes it. */
async function expectRepairTo(home: string, snapshot: unknown) {
  const damaged = readSessionFiles(home);
  // A repair does not move a file that was written within the live window.
  for (const path of Object.keys(damaged)) backdateFile(join(home, path));
  await expect(observeSessions('0.1.5', home)).rejects.toThrow();
  const results = await repairHome(home);
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  expect(listFindingKinds((await diagnoseHome(home)).filter(({ status }) => status !== 'healthy'))).toEqual(
    [],
  );
  await undoChanges(home, ...results.filter(({ status }) => status !== 'healthy').map(({ id }) => id));
  expect(readSessionFiles(home)).toEqual(damaged);
  return results.filter(({ status }) => status !== 'healthy');
}

test('a renamed session directory is renamed back', async () => {
  const { home, directory } = createSession();
  const snapshot = await loadDshSnapshot(home);
  renameSync(directory, `${directory} 备份`);
  expect(listFindingKinds(await expectRepairTo(home, snapshot))).toEqual(['misplaced-folder']);
});

test('a stray log is quarantined', async () => {
  const { home, path, directory } = createSession();
  const snapshot = await loadDshSnapshot(home);
  cpSync(path, `${directory}.jsonl.zstd`);
  expect(listFindingKinds(await expectRepairTo(home, snapshot))).toEqual(['stray-file']);
});

test('a plain log alone among compressed ones is compressed', async () => {
  const { home, path } = createSession();
  writeRichLog(home, 2);
  const snapshot = await loadDshSnapshot(home);
  writeBackdatedFile(path.replace(/\.zstd$/, ''), Buffer.from(readText(path)));
  rmSync(path);
  expect(listFindingKinds(await expectRepairTo(home, snapshot))).toEqual(['mixed-encodings']);
});

test('of two copies, the one with later turns is kept', async () => {
  const { home, path, directory } = createSession();
  cpSync(directory, join(home, 'shorter'), { recursive: true });
  continueLog(path, 5);
  const snapshot = await loadDshSnapshot(home);
  renameSync(directory, `${directory} copy`);
  renameSync(join(home, 'shorter'), directory);
  const results = await expectRepairTo(home, snapshot);
  expect(results.flatMap(({ findings }) => findings).every(({ loss }) => loss === 'nothing')).toBe(true);
});

test('an intact copy replaces a destroyed log', async () => {
  const { home, path, directory } = createSession();
  const snapshot = await loadDshSnapshot(home);
  cpSync(directory, `${directory} copy`, { recursive: true });
  writeFileSync(path, Buffer.alloc(500));
  await expectRepairTo(home, snapshot);
});

test('a diverged copy is quarantined, with loss "file"', async () => {
  const { home, path, directory } = createSession();
  cpSync(directory, `${directory} copy`, { recursive: true });
  continueLog(path, 5);
  continueLog(path.replace(directory, `${directory} copy`), 6);
  backdateLogs(home);
  const results = (await repairHome(home)).filter(({ status }) => status !== 'healthy');
  expect(results).toMatchObject([
    { status: 'quarantined', findings: [{ kind: 'duplicate-folder', loss: 'file' }] },
  ]);
  expect(existsSync(`${directory} copy`)).toBe(false);
});

test('when the newest generation is destroyed, DSH reads the older one', async () => {
  const { home } = createSession();
  const snapshot = await loadDshSnapshot(home);
  const [newest] = await migrateToV3(home, { keepOld: true });
  writeFileSync(newest!, Buffer.alloc(500));
  expect(listFindingKinds(await expectRepairTo(home, snapshot))).toEqual(['all-zero']);
});
