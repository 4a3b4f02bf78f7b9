import {
  chownSync,
  globSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createSessionLockFile, tryLockSession } from '../../../core/dsh/process/session-lock.ts';
import { runForget } from '../../../core/operations/cleanup/run-forget.ts';
import { runQuarantine } from '../../../core/operations/repair/run-quarantine.ts';
import { getEntryPaths } from '../../../core/transaction/quarantine/manifest.ts';
import { listQuarantineKeys } from '../../../core/transaction/quarantine/list.ts';
import { runCliInProcess } from '../../cli/support.ts';
import { repairHome } from '../../core/operations/doctor/support.ts';
import { createTestContext } from '../../support/context.ts';
import { createTempHome, listTemporaryFiles, snapshotTree } from '../../support/homes.ts';
import { readText, writeBackdatedFile } from '../../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../support/operations.ts';
import { continueLog } from '../../support/rich-log.ts';
import { listWithDsh, startDsh, writeSmallLog } from './support.ts';

const WITH_DSH = { listProcesses: listWithDsh };

function createMixedHome() {
  const home = createTempHome();
  return { home, current: writeSmallLog(home, 1, 3), legacy: writeSmallLog(home, 2, 0) };
}

const getResults = ({ files }) =>
  Object.fromEntries(files.map(({ id, status, reason }) => [id, reason ?? status]));

async function holdLock(logPath: string) {
  await createSessionLockFile(dirname(logPath));
  const lock = (await tryLockSession(dirname(logPath)))!;
  onTestFinished(lock.release);
  return lock;
}

test.each([
  [0, 'dsh-running'],
  [1, 'dsh-running'],
  [2, 'vacuumed'],
  [3, 'vacuumed'],
] as const)('beside DSH, the result for a v%i log is %s', async (version, expected) => {
  const home = createTempHome();
  const [log, other] = [writeSmallLog(home, 1, version), writeSmallLog(home, 2, 3)];
  const bytesBefore = readFileSync(log.path);
  const report = await vacuumAll(home, {}, WITH_DSH);
  expect(getResults(report)).toEqual({ [log.id]: expected, [other.id]: 'vacuumed' });
  expect(report.outcome).toBe(expected === 'vacuumed' ? 'done' : 'dsh-running');
  expect(readFileSync(log.path).equals(bytesBefore)).toBe(expected !== 'vacuumed');
});

test.each([false, true])(
  'beside DSH, a restore with keepOriginal %s changes only the v3 log',
  async (keepOriginal) => {
    const { home, current, legacy } = createMixedHome();
    const expectedText = readText(current.path);
    assertStatuses(await vacuumAll(home, { keepOriginal }), 'vacuumed');
    // A cache of an unknown version fails any restore that tries to edit it.
    writeBackdatedFile(
      join(home, 'storages/session_projcache/sessions', `${current.id}.json`),
      '{"version":99}',
    );
    const report = await restoreHome(home, {}, WITH_DSH);
    expect(getResults(report)).toEqual({ [current.id]: 'restored', [legacy.id]: 'dsh-running' });
    expect(readText(current.path)).toBe(expectedText);
  },
);

test('a v0 log with nothing to save does not count as left undone', async () => {
  const { home } = createMixedHome();
  await vacuumAll(home);
  assertStatuses(await vacuumAll(home, {}, WITH_DSH), 'below-threshold');
});

test('a session that DSH has open is skipped, reveals DSH, and does not stop the run', async () => {
  const { home, current, legacy } = createMixedHome();
  const locked = writeSmallLog(home, 3, 3);
  await startDsh(home).rpc.holdSession(locked.id);
  const expectedTree = snapshotTree(dirname(locked.path));
  const report = await vacuumAll(home);
  expect(getResults(report)).toEqual({
    [current.id]: 'vacuumed',
    [legacy.id]: 'dsh-running',
    [locked.id]: 'session-locked',
  });
  expect(report.message).toContain(
    `2 logs were left unchanged. DSH is running: it holds the lock of ${locked.id}`,
  );
  expect(snapshotTree(dirname(locked.path))).toEqual(expectedTree);
});

test('the lock file is created with the mode and size that DSH gives it', async () => {
  const { home, current } = createMixedHome();
  const opened = writeSmallLog(home, 3, 3);
  await startDsh(home).rpc.holdSession(opened.id);
  await vacuumAll(home);
  const [actual, expected] = [current, opened].map(({ path }) =>
    statSync(join(dirname(path), 'session.lock')),
  );
  expect(actual).toMatchObject({ mode: expected!.mode, size: 0, nlink: 1 });
});

test.runIf(process.getuid?.() === 0)("under sudo, the lock file belongs to the session's owner", async () => {
  const directory = createTempHome();
  chownSync(directory, 1234, 1235);
  await createSessionLockFile(directory);
  expect(statSync(join(directory, 'session.lock'))).toMatchObject({ uid: 1234, gid: 1235 });
});

test('the live window applies beside DSH, and a held lock is reported in its place', async () => {
  const home = createTempHome();
  const [locked, recent] = [writeSmallLog(home, 1, 3), writeSmallLog(home, 2, 3)];
  for (const { path } of [locked, recent]) utimesSync(path, new Date(), new Date());
  await holdLock(locked.path);
  expect(getResults(await vacuumAll(home, {}, WITH_DSH))).toEqual({
    [locked.id]: 'session-locked',
    [recent.id]: 'recently-written',
  });
});

test('a DSH that starts during the run blocks only the v0 log', async () => {
  const { home, current, legacy } = createMixedHome();
  let callCount = 0;
  const listProcesses = async () => (callCount++ === 0 ? [] : listWithDsh());
  const report = await vacuumAll(home, {}, { listProcesses });
  expect(getResults(report)).toEqual({ [current.id]: 'vacuumed', [legacy.id]: 'dsh-running' });
  expect([report.outcome, listTemporaryFiles(home)]).toEqual(['dsh-running', []]);
});

test('a turn appended after verification is kept, and the lock is free until the final check', async () => {
  const home = createTempHome();
  const { id, path } = writeSmallLog(home, 1, 3);
  let [callCount, expectedText] = [0, ''];
  const listProcesses = async () => {
    if (++callCount === 2) {
      await using _lock = await holdLock(path);
      continueLog(path, 1);
      expectedText = readText(path);
    }
    return listWithDsh();
  };
  const report = await vacuumAll(home, {}, { listProcesses });
  expect([report.outcome, getResults(report)]).toEqual(['dsh-running', { [id]: 'changed-meanwhile' }]);
  expect(readText(path)).toBe(expectedText);
});

test.each([
  ['the run is scheduled', { ...WITH_DSH, trigger: 'schedule' as const }],
  ['the process list is unreadable', { listProcesses: () => Promise.reject(new Error('no list')) }],
  [
    "DSH is another user's process",
    { listProcesses: async () => [{ pid: 9, command: ['DSH Desktop.exe'], argumentsHidden: true }] },
  ],
])('nothing is written when %s', async (_, context) => {
  const { home } = createMixedHome();
  const expectedTree = snapshotTree(home);
  expect(await vacuumAll(home, {}, context)).toMatchObject({ outcome: 'dsh-running', files: [] });
  expect(snapshotTree(home)).toEqual(expectedTree);
});

test('undoing a repair or a quarantine needs DSH stopped', async () => {
  const home = createTempHome();
  const [repaired, moved] = [writeSmallLog(home, 1, 3), writeSmallLog(home, 2, 3)];
  writeBackdatedFile(repaired.path, readFileSync(repaired.path).subarray(0, -5));
  expect(await repairHome(home, { sessions: [repaired.id] })).toMatchObject([{ status: 'repaired' }]);
  await runQuarantine(createTestContext(home), { shouldApply: true, sessions: [moved.id] });
  const expectedTree = snapshotTree(join(home, 'sessions'));
  const report = await restoreHome(home, { sessions: [repaired.id, moved.id] }, WITH_DSH);
  expect(getResults(report)).toEqual({ [repaired.id]: 'dsh-running', [moved.id]: 'dsh-running' });
  expect(snapshotTree(join(home, 'sessions'))).toEqual(expectedTree);
});

test('an interrupted move is not recovered beside DSH', async () => {
  const { home, legacy } = createMixedHome();
  await runQuarantine(createTestContext(home), { shouldApply: true, sessions: [legacy.id] });
  writeFileSync(getEntryPaths(home, (await listQuarantineKeys(home))[0]!).pendingMarker, '');
  expect(await vacuumAll(home, {}, WITH_DSH)).toMatchObject({ outcome: 'dsh-running', files: [] });
  assertStatuses(await vacuumAll(home), 'vacuumed');
});

test('an interrupted swap is recovered, and parity added, while DSH holds the session', async () => {
  const home = createTempHome();
  const { path } = writeSmallLog(home, 1, 3);
  const listRecordFiles = () => globSync(join(dirname(path), '.dsh-vacuum/*')).sort();
  await vacuumAll(home);
  const expectedFiles = listRecordFiles();
  const [parityPath, recordPath] = expectedFiles as [string, string];
  expect(basename(recordPath)).toMatch(/\.undo$/);
  rmSync(parityPath);
  renameSync(recordPath, recordPath.replace(/undo$/, 'pending'));
  continueLog(path, 1);
  await holdLock(path);
  const expectedBytes = readFileSync(path);
  await vacuumAll(home, { paths: [] }, WITH_DSH);
  expect([listRecordFiles(), readFileSync(path)]).toEqual([expectedFiles, expectedBytes]);
});

test('forget works on a locked v0 session while DSH runs', async () => {
  const home = createTempHome();
  const { path } = writeSmallLog(home, 1, 0);
  await vacuumAll(home);
  await holdLock(path);
  const report = await runForget(createTestContext(home, WITH_DSH), {
    shouldApply: true,
    what: 'everything',
  });
  assertStatuses(report, 'removed');
});

test('shouldWaitForDsh waits for the process and then for the lock', async () => {
  const { home, current } = createMixedHome();
  const lock = await holdLock(current.path);
  const messages: string[] = [];
  const onWait = (message: string) => void (messages.push(message) === 2 && lock.release());
  const listProcesses = async () => (messages.length === 0 ? listWithDsh() : []);
  assertStatuses(await vacuumAll(home, {}, { shouldWaitForDsh: true, onWait, listProcesses }), 'vacuumed');
  expect(messages).toEqual([expect.stringContaining('process 4242'), expect.stringContaining(current.id)]);
});

test('cancelling the wait changes nothing', async () => {
  const { home } = createMixedHome();
  const [controller, expectedTree] = [new AbortController(), snapshotTree(home)];
  const context = {
    ...WITH_DSH,
    shouldWaitForDsh: true,
    signal: controller.signal,
    onWait: () => controller.abort(),
  };
  expect((await vacuumAll(home, {}, context)).outcome).toBe('cancelled');
  expect(snapshotTree(home)).toEqual(expectedTree);
});

test('the CLI exits with 3 only if a log was left, and names the desktop app', async () => {
  const { home, current } = createMixedHome();
  const listProcesses = async () => [{ pid: 9, command: ['/opt/DSH Desktop'] }];
  const vacuum = await runCliInProcess(['vacuum', '--all', '--yes', '--home', home], { listProcesses });
  expect(vacuum).toMatchObject({ status: 3, stderr: expect.stringMatching(/DSH Desktop is running.*tray/) });
  expect(vacuum.stdout).toMatch(
    /Total: 1 of 2 logs saved.*\n.*\nNot in this total: 1 skipped log .* Add --wait/,
  );
  const restore = await runCliInProcess(['restore', '--session', current.id, '--yes', '--home', home], {
    listProcesses,
  });
  expect(restore.status).toBe(0);
});
