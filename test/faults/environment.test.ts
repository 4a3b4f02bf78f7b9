import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readThroughCache } from '../core/dsh/projection-cache/dsh-cache.ts';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { damageLog } from '../support/damage.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import {
  copyHome,
  findLogs,
  listTemporaryFiles,
  readTexts,
  createTempDirectory,
  createTempHome,
} from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { performOperation, type OperationRequest } from './operations.ts';

/** Runs every operation on a damaged session, then undoes them. `afterEachOperation` returns the home's new path. */
async function expectRoundTrip(home: string, afterEachOperation = (current: string) => current) {
  const { id, intact } = damageLog(home, 'duplicate-frame');
  const [damaged, snapshot] = [readTexts(home), await loadDshSnapshot(intact)];
  const performStep = async (request: OperationRequest, status: string) => {
    const { files, outcome } = await performOperation(home, request);
    expect({ outcome, files }).toMatchObject({
      outcome: 'done',
      files: expect.arrayContaining([expect.objectContaining({ status })]),
    });
    expect(listTemporaryFiles(home)).toEqual([]);
    home = afterEachOperation(home);
  };

  await performStep({ operation: 'repair' }, 'repaired');
  await performStep({ operation: 'vacuum', all: true, keepOriginal: true }, 'vacuumed');
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  await performStep({ operation: 'restore' }, 'restored');
  await performStep({ operation: 'quarantine', sessions: [id] }, 'quarantined');
  expect(findLogs(home)).toEqual([]);
  await performStep({ operation: 'restore', sessions: [id] }, 'restored');
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  await performStep({ operation: 'restore', sessions: [id] }, 'restored');
  expect(readTexts(home)).toEqual(damaged);
}

test('paths may hold spaces, Chinese and glob characters', async () => {
  const home = join(createTempDirectory(), '我的 文件 [1] (新) 100%', '.dsh #1');
  makeLog(home, 'small', { cwd: '/用户/张 三/项目 🚀' });
  await expectRoundTrip(home);
});

test('the home may be moved between any two operations', async () => {
  const home = createTempHome();
  makeLog(home);
  await expectRoundTrip(home, (current) => {
    const moved = join(createTempDirectory(), 'moved');
    renameSync(current, moved);
    return moved;
  });
});

test('a copy of a vacuumed home restores, with new inodes and times', async () => {
  const home = createTempHome();
  makeLog(home);
  const texts = readTexts(home);
  await vacuumAll(home);
  const copy = copyHome(home);
  rmSync(home, { recursive: true });
  assertStatuses(await restoreHome(copy), 'restored');
  expect(readTexts(copy)).toEqual(texts);
});

const OTHER_DISK = '/dev/shm';
const hasOtherDisk = existsSync(OTHER_DISK) && statSync(OTHER_DISK).dev !== statSync(tmpdir()).dev;

test.skipIf(!hasOtherDisk)('sessions/ may be a link to another filesystem', async () => {
  const [home, otherDiskDirectory] = [createTempHome(), mkdtempSync(join(OTHER_DISK, 'dshv-'))];
  onTestFinished(() => rmSync(otherDiskDirectory, { recursive: true }));
  symlinkSync(otherDiskDirectory, join(home, 'sessions'));
  makeLog(home);
  await expectRoundTrip(home);
  expect(lstatSync(join(home, 'sessions')).isSymbolicLink()).toBe(true);
});

test.skipIf(process.getuid?.() !== 0)(
  "as root on another user's home, every file has that user as its owner",
  async () => {
    const owner = { uid: 12_345, gid: 23_456 };
    const home = createTempHome();
    const { path } = makeLog(home);
    await readThroughCache('0.1.0', home);
    chmodSync(path, 0o640);
    const listAllEntries = () => ['', ...readdirSync(home, { recursive: true, encoding: 'utf8' })];
    for (const name of listAllEntries()) chownSync(join(home, name), owner.uid, owner.gid);

    await expectRoundTrip(home, () => {
      for (const name of listAllEntries())
        expect({ name, ...lstatSync(join(home, name)) }).toMatchObject({ name, ...owner });
      return home;
    });
    expect(statSync(path).mode & 0o777).toBe(0o640);
  },
);
