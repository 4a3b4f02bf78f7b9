import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listQuarantineEntries } from '../../../../core/transaction/quarantine/list.ts';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { readSessionFiles, undoChanges } from '../../operations/doctor/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { type ContextOverrides, createTestContext } from '../../../support/context.ts';
import { createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const FIXTURE = join(import.meta.dirname, '../../../fixtures/quarantine/0.1.0');
const OTHER_FILE_SYSTEM = '/dev/shm';

const applyQuarantine = (home: string, id: string, overrides?: ContextOverrides) =>
  runQuarantine(createTestContext(home, overrides), { shouldApply: true, sessions: [id] });

function createTwoSessions(home = createTempHome()) {
  const [log, other] = [makeLog(home), makeLog(home, 'small', { seed: 2 })];
  writeFileSync(`${log.path}.orig`, 'kept by the plugin');
  return { home, ...log, other, before: readSessionFiles(home) };
}

async function expectRoundTrip({ home, id, path, other, before }: ReturnType<typeof createTwoSessions>) {
  const { mode, mtimeMs } = statSync(path);
  expect((await applyQuarantine(home, id)).files).toMatchObject([{ id, status: 'quarantined' }]);
  expect(existsSync(dirname(path))).toBe(false);
  expect((await observeSessions('0.1.5', home)).map((session) => session.id)).toEqual([other.id]);
  expect(await listQuarantineEntries(home)).toMatchObject([{ id, why: 'requested', isFolder: true }]);

  expect(await undoChanges(home, id)).toMatchObject([{ status: 'restored' }]);
  expect(readSessionFiles(home)).toEqual(before);
  expect(statSync(path).mode).toBe(mode);
  expect(statSync(path).mtimeMs).toBeCloseTo(mtimeMs, -1);
  expect(await listQuarantineEntries(home)).toEqual([]);
}

test('a named session is moved with its directory, and is restored unchanged', () =>
  expectRoundTrip(createTwoSessions()));

test.skipIf(!existsSync(OTHER_FILE_SYSTEM))(
  'a session is moved and restored with the quarantine on another file system',
  async () => {
    const home = createTempHome();
    const data = mkdtempSync(join(OTHER_FILE_SYSTEM, 'dshv-'));
    onTestFinished(() => rmSync(data, { recursive: true }));
    symlinkSync(data, join(home, 'dsh-vacuum'));
    await expectRoundTrip(createTwoSessions(home));
  },
);

test('nothing moves while DSH runs', async () => {
  const { home, id, before } = createTwoSessions();
  const listProcesses = async () => [{ pid: 4242, command: ['node', '/usr/local/bin/dsh', 'web'] }];
  expect((await applyQuarantine(home, id, { listProcesses })).outcome).toBe('dsh-running');
  expect(readSessionFiles(home)).toEqual(before);
});

test('a restore never overwrites', async () => {
  const { home, id, path } = createTwoSessions();
  await applyQuarantine(home, id);
  mkdirSync(dirname(path));
  writeFileSync(path, 'newer');
  expect(await undoChanges(home, id)).toMatchObject([{ status: 'restore-refused' }]);
  expect(readFileSync(path, 'utf8')).toBe('newer');
  expect(await listQuarantineEntries(home)).toHaveLength(1);
});

function createHomeWithFixture() {
  const home = createTempHome();
  cpSync(FIXTURE, join(home, 'dsh-vacuum/quarantine'), { recursive: true });
  return home;
}

test('an entry made by release 0.1.0 is restored', async () => {
  const home = createHomeWithFixture();
  expect(await undoChanges(home, 'stray.jsonl')).toMatchObject([{ status: 'restored' }]);
  expect(readFileSync(join(home, 'sessions/--work--/stray.jsonl'), 'utf8')).toBe('{"sample":true}\n');
});

test('a manifest that points outside sessions/ is not acted on, and its item is kept', async () => {
  const home = createHomeWithFixture();
  const [{ key, location }] = (await listQuarantineEntries(home)) as [any];
  const manifest = join(home, 'dsh-vacuum/quarantine', key, 'manifest.json');
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace('--work--', '../logs'));
  await applyQuarantine(home, makeLog(home).id);
  expect((await listQuarantineEntries(home)).map((entry) => entry.key)).not.toContain(key);
  expect(existsSync(join(home, location))).toBe(true);
});

test('the command lists the entries with their reasons, and moves only with --yes', async () => {
  const { home, id, before } = createTwoSessions();
  const runCommand = (...args: string[]) => runCliInProcess(['quarantine', '--home', home, ...args]);
  expect((await runCommand('--session', id)).stdout).toContain('would-quarantine');
  expect(readSessionFiles(home)).toEqual(before);
  expect((await runCommand('--yes')).status).toBe(2);
  expect((await runCommand('--session', id, '--yes')).status).toBe(0);
  expect((await runCommand()).stdout).toMatch(/requested .* dsh-vacuum\/quarantine\//);
});
