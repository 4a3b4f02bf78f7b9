import { hash } from 'node:crypto';
import { existsSync, globSync, readdirSync, rmSync, symlinkSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runDelete } from '../../../../core/operations/delete/run-delete.ts';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { listTrashEntries } from '../../../../core/transaction/trash/list.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { createTestContext } from '../../../support/context.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { Random } from '../../../support/random.ts';
import {
  addChild,
  addSession,
  PROJECT,
  readStorageFile,
  snapshotFiles,
  writeCaches,
  writeWorkspaces,
} from '../../../support/session-homes.ts';

const IDS = ['first', 'parent', 'child', 'grandchild', 'side', 'fork', 'rewind', 'last'];

function createFamilyHome(home = createTempHome()) {
  for (const id of ['first', 'parent', 'last']) addSession(home, id);
  addChild(home, 'child', 'parent');
  addChild(home, 'grandchild', 'child');
  addChild(home, 'side', 'parent', 'side');
  addChild(home, 'rewind', 'parent', 'rewind');
  addSession(home, 'fork', { parentSession: 'parent' });
  writeWorkspaces(
    home,
    { [PROJECT]: ['first', 'parent', 'fork', 'last'] },
    { archivedSessionIds: ['last', 'parent'], pinnedSessionIds: ['side'] },
  );
  writeCaches(home, IDS);
  return home;
}

const deleteSessions = (home: string, sessions: string[], shouldApply = true) =>
  runDelete(createTestContext(home), { sessions, shouldApply });
const listSessionIds = (home: string) => readdirSync(join(home, 'sessions/--work-shop--')).sort();
const getMembers = (home: string) =>
  readStorageFile(home, 'workspace.json').tables.workspaces['workspace-0'].sessionIds;

test.for([
  ['trash', runDelete],
  ['quarantine', runQuarantine],
] as const)('the id of a session in the %s is not a prefix of another id', async ([store, removeSession]) => {
  const home = createTempHome();
  for (const id of ['a-1', 'a-10']) addSession(home, id);
  await removeSession(createTestContext(home), { sessions: ['a-1'], shouldApply: true });
  await expect(deleteSessions(home, ['a-1'])).rejects.toThrow(`"a-1" is already in the ${store}`);
  expect(listSessionIds(home)).toEqual(['a-10']);
});

test('deletes subagent and side descendants, keeps forks and rewinds, and restores every byte', async () => {
  const home = createFamilyHome();
  const before = snapshotFiles(home);
  const preview = assertStatuses(await deleteSessions(home, ['parent'], false), 'would-trash');
  expect(snapshotFiles(home)).toEqual(before);

  const report = assertStatuses(await deleteSessions(home, ['parent']), 'trashed');
  const remainingIds = ['first', 'fork', 'last', 'rewind'];
  expect(listSessionIds(home)).toEqual(remainingIds);
  expect(report.totals).toMatchObject({
    changed: 4,
    savedBytes: 0,
    trashedBytes: preview.totals.trashedBytes,
  });
  expect(getMembers(home)).toEqual(['first', 'fork', 'last']);
  expect(readStorageFile(home, 'workspace.json').global).toMatchObject({
    archivedSessionIds: ['last'],
    pinnedSessionIds: [],
  });
  expect(Object.keys(readStorageFile(home, 'session_projcache.json').tables.sessions).sort()).toEqual(
    remainingIds,
  );
  expect(readdirSync(join(home, 'storages/session_projcache/sessions'))).toHaveLength(4);

  assertStatuses(await restoreHome(home, { run: report.run }), 'restored');
  expect(snapshotFiles(home)).toEqual(before);
  expect(readdirSync(join(home, 'dsh-vacuum/trash'))).toEqual([]);
});

test.for([1, 2, 3, 4, 5])(
  'seed %i: random deletions, undone newest first, restore every byte',
  async (seed) => {
    const [home, random] = [createFamilyHome(), new Random(seed)];
    const history = [];
    while (listSessionIds(home).length > 0) {
      const before = snapshotFiles(home);
      const sessions = [random.pick(listSessionIds(home)), random.pick(listSessionIds(home))];
      history.unshift({ before, run: (await deleteSessions(home, sessions)).run });
    }
    for (const { before, run } of history) {
      assertStatuses(await restoreHome(home, { run }), 'restored');
      expect(snapshotFiles(home)).toEqual(before);
    }
  },
);

test('DSH opens the remaining sessions as before, and a vacuum stays restorable through the trash', async () => {
  const home = createTempHome();
  addSession(home, 'kept');
  const { id: deletedId } = makeLog(home, 'small');
  const vacuum = await vacuumAll(home);
  const observe = async () =>
    Object.fromEntries((await observeSessions('0.1.5', home)).map(({ id, seen }) => [id, seen]));
  const before = await observe();
  expect(before.kept).toBeDefined();
  await deleteSessions(home, [deletedId]);
  expect(await observe()).toEqual({ kept: before.kept });
  assertStatuses(await restoreHome(home, { sessions: [deletedId] }), 'restored');
  expect(await observe()).toEqual(before);
  expect((await restoreHome(home, { run: vacuum.run })).totals).toMatchObject({
    changed: vacuum.totals.changed,
    failed: 0,
  });
});

test("restoring by the parent's key brings its descendants, and keeps what DSH has written since", async () => {
  const home = createFamilyHome();
  await deleteSessions(home, ['parent', 'first']);
  writeWorkspaces(home, { [PROJECT]: ['new', 'last', 'fork'], '/other': ['newer'] });
  writeCaches(home, ['new']);
  const { key } = (await listTrashEntries(home)).find(({ id }) => id === 'parent')!;
  expect(assertStatuses(await restoreHome(home, { operations: [key] }), 'restored').files).toHaveLength(4);
  expect((await listTrashEntries(home)).map(({ id }) => id)).toEqual(['first']);
  expect(getMembers(home)).toEqual(['new', 'last', 'parent', 'fork']);
  expect(readStorageFile(home, 'workspace.json').global).toMatchObject({
    archivedSessionIds: ['parent'],
    workspaceIds: ['workspace-0', 'workspace-1'],
  });
  expect(Object.keys(readStorageFile(home, 'session_projcache.json').tables.sessions).sort()).toEqual([
    'child',
    'grandchild',
    'new',
    'parent',
    'side',
  ]);
});

test('refuses to restore a session whose id exists again in another project', async () => {
  const home = createFamilyHome();
  const { run } = await deleteSessions(home, ['last']);
  addSession(home, 'last', { cwd: '/other' });
  expect((await restoreHome(home, { run })).files).toMatchObject([{ reason: 'destination-exists' }]);
  expect(await listTrashEntries(home)).toHaveLength(1);
});

test.for(['parent', 'grandchild'])('refuses the whole tree if %s is in the SQLite store', async (id) => {
  const home = createFamilyHome();
  writeBackdatedFile(join(home, `sessions/.segments/${hash('sha256', id)}.json`), '{}');
  const before = snapshotFiles(home);
  expect((await deleteSessions(home, ['parent'])).files).toMatchObject([
    { id: 'parent', reason: 'in-database' },
  ]);
  expect(snapshotFiles(home)).toEqual(before);
});

test.skipIf(!existsSync('/dev/shm'))('works with sessions/ on another file system', async () => {
  const [home, sessions] = [createTempHome(), mkdtempSync('/dev/shm/sessions-')];
  onTestFinished(() => rmSync(sessions, { recursive: true }));
  symlinkSync(sessions, join(home, 'sessions'));
  createFamilyHome(home);
  const before = snapshotFiles(sessions);
  const { run } = assertStatuses(await deleteSessions(home, ['parent']), 'trashed');
  expect(listSessionIds(home)).toHaveLength(4);
  assertStatuses(await restoreHome(home, { run }), 'restored');
  expect(snapshotFiles(sessions)).toEqual(before);
});

test('quarantining a parent says that its children stay', async () => {
  const { files } = await runQuarantine(createTestContext(createFamilyHome()), {
    sessions: ['parent'],
    shouldApply: false,
  });
  expect(files[0]!.message).toContain('3 subagent or side sessions stay');
});

test('the commands preview, confirm, list and empty', async () => {
  const home = createFamilyHome();
  const runCli = (args: string[], typed?: string) => runCliInProcess([...args, '--home', home], { typed });
  expect((await runCli(['delete'])).status).toBe(2);
  expect((await runCli(['delete', 'parent'])).stdout).toContain('after 30 days');
  expect(listSessionIds(home)).toHaveLength(IDS.length);
  await runCli(['delete', 'parent'], 'y\n');
  expect((await runCli(['trash', '--json'])).stdout.trim().split('\n')).toHaveLength(4);
  await runCli(['quarantine', '--session', 'last', '--yes']);
  for (const command of ['trash', 'quarantine']) {
    await runCli([command, '--empty']);
    expect(globSync(`dsh-vacuum/${command}/*`, { cwd: home })).toHaveLength(1);
    expect((await runCli([command, '--empty'], 'y\n')).status).toBe(0);
    expect(readdirSync(join(home, 'dsh-vacuum', command))).toEqual([]);
  }
});
