import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../core/base/errors/failure.ts';
import { runMove } from '../../../../core/operations/move/run-move.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { createTestContext } from '../../../support/context.ts';
import { createTempDirectory, createTempHome, findLogs } from '../../../support/homes.ts';
import { readRows, readText, writeBackdatedFile } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import {
  addChild,
  addSession,
  PROJECT,
  readStorageFile,
  snapshotFiles,
  writeCaches,
  writeWorkspaces,
} from '../../../support/session-homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const DESTINATION = '/work/new "店" shop';

const moveSessions = (home: string, sessions: string[], to = DESTINATION, shouldApply = true) =>
  runMove(createTestContext(home, { mayBlock: true }), { sessions, to, shouldApply });
const getLog = (home: string) => findLogs(home)[0]!;
const repairHome = (home: string) => runRepair(createTestContext(home), { shouldApply: true });
const replaceCwd = (text: string, cwd: string) =>
  text.replace(/"cwd":"[^"]*"/, () => `"cwd":${JSON.stringify(cwd)}`);

test.for([
  { version: 0, container: 'zstd', keepOriginal: true },
  { version: 0, container: 'plain', keepOriginal: false },
  { version: 3, container: 'zstd', keepOriginal: false },
  { version: 4, container: 'zstd', keepOriginal: true },
] as const)(
  'v$version $container: the undo gives every byte, and earlier vacuums stay restorable',
  async ({ keepOriginal, ...options }) => {
    const home = createTempHome();
    const { id, path } = writeRichLog(home, options.version + 1, {
      ...options,
      turns: 6,
      fork: true,
      unfinished: false,
    });
    const originalText = readText(path);
    assertStatuses(await vacuumAll(home, { keepOriginal }), 'vacuumed');
    continueLog(path, 1, { turns: 6, unfinished: false });
    assertStatuses(await vacuumAll(home), 'vacuumed');
    const [before, text] = [snapshotFiles(home), readText(path)];

    assertStatuses(await moveSessions(home, [id], DESTINATION, false), 'would-move');
    expect(snapshotFiles(home)).toEqual(before);
    const { run } = assertStatuses(await moveSessions(home, [id]), 'moved');
    expect(readText(getLog(home))).toBe(replaceCwd(text, DESTINATION));
    assertStatuses(await restoreHome(home, { run }), 'restored');
    expect(snapshotFiles(home)).toEqual(before);

    await moveSessions(home, [id]);
    expect(assertStatuses(await restoreHome(home), 'restored').files[0]!.undoes).toHaveLength(2);
    expect(readText(getLog(home)).startsWith(replaceCwd(originalText, DESTINATION))).toBe(true);
  },
);

test('the undo keeps later turns and later vacuums, which stay restorable', async () => {
  const home = createTempHome();
  const { id, path } = writeRichLog(home, 1, { version: 3, turns: 6, unfinished: false });
  const { run } = await moveSessions(home, [id]);
  continueLog(getLog(home), 2, { turns: 2 });
  const [header, ...events] = readRows(getLog(home));
  assertStatuses(await vacuumAll(home), 'vacuumed');
  assertStatuses(await restoreHome(home, { run }), 'restored');
  assertStatuses(await restoreHome(home), 'restored');
  expect(readRows(path)).toEqual([{ ...header, cwd: '/work/项目 one' }, ...events]);
});

test('a repair, and the vacuum before it, can be undone after a move', async () => {
  const home = createTempHome();
  const { id, path } = makeLog(home, 'small', { cwd: PROJECT });
  const text = readText(path);
  const vacuum = await vacuumAll(home);
  const lastRow = readRows(path).at(-1)!;
  writeBackdatedFile(path, zstdCompressSync(`${JSON.stringify(lastRow)}\n`), 'a');
  const repair = assertStatuses(await repairHome(home), 'repaired');
  await moveSessions(home, [id]);
  assertStatuses(await restoreHome(home, { run: repair.run }), 'restored');
  expect(readRows(getLog(home)).slice(-2)).toEqual([lastRow, lastRow]);
  const to = join(createTempDirectory(), 'original.jsonl');
  assertStatuses(await restoreHome(home, { run: vacuum.run, sessions: [id], to }), 'restored');
  expect(readText(to)).toBe(replaceCwd(text, DESTINATION));
});

test('parity protects the moved log, and a log with a bad sector is not moved', async () => {
  const home = createTempHome();
  const { id } = makeLog(home, 'small');
  await vacuumAll(home);
  await moveSessions(home, [id]);
  const intact = readFileSync(getLog(home));
  writeBackdatedFile(getLog(home), Buffer.from(intact).fill(intact[1000]! ^ 1, 1000, 1001));
  expect((await moveSessions(home, [id], '/other')).files).toMatchObject([{ reason: 'needs-repair' }]);
  assertStatuses(await repairHome(home), 'repaired');
  expect(readFileSync(getLog(home))).toEqual(intact);
});

test('attaches a session whose project directory was renamed with the project', async () => {
  const home = createTempHome();
  addSession(home, 'renamed');
  const [expected] = await observeSessions('0.1.5', home);
  renameSync(join(home, 'sessions/--work-shop--'), join(home, 'sessions/--work-store--'));
  const before = snapshotFiles(home);
  const { status, stdout } = await runCliInProcess([
    'move',
    'renamed',
    '--to',
    '/work/store',
    '--yes',
    '--home',
    home,
  ]);
  expect(status).toBe(0);
  expect(await observeSessions('0.1.5', home)).toMatchObject([
    { id: 'renamed', seen: { messages: expected!.seen!.messages } },
  ]);
  assertStatuses(await moveSessions(home, ['renamed'], '/work/store'), 'nothing-to-move');
  await restoreHome(home, { run: /--run (\w+)/.exec(stdout)![1] });
  expect(snapshotFiles(home)).toEqual(before);
});

test.for(['C:\\Users\\me\\shop', undefined])(
  'moves every generation of a session with cwd %s',
  async (cwd) => {
    const home = createTempHome();
    for (const version of [0, 3] as const) addSession(home, 'foreign', { cwd }, version);
    const before = snapshotFiles(home);
    const { run } = await moveSessions(home, ['foreign']);
    expect(findLogs(home).map((path) => readRows(path)[0]!.cwd)).toEqual([DESTINATION, DESTINATION]);
    expect(await observeSessions('0.1.5', home)).toMatchObject([{ id: 'foreign', seen: expect.any(Object) }]);
    await restoreHome(home, { run });
    expect(snapshotFiles(home)).toEqual(before);
  },
);

test.for([true, false])(
  'keeps workspace.json and the cache in step (workspace exists: %s)',
  async (hasWorkspace) => {
    const [home, to] = [createTempHome(), realpathSync(createTempDirectory())];
    for (const id of ['a', 'b', 'kept']) addSession(home, id);
    addChild(home, 'child', 'a');
    writeWorkspaces(
      home,
      { [PROJECT]: ['b', 'kept', 'a'], ...(hasWorkspace && { [to]: [] }) },
      { archivedSessionIds: ['a'] },
    );
    writeCaches(home, ['a']);
    const before = snapshotFiles(home);
    const { run } = assertStatuses(await moveSessions(home, ['a', 'b'], to), 'moved');
    expect(readdirSync(join(home, 'sessions/--work-shop--'))).toEqual(['kept']);
    const { global, tables } = readStorageFile(home, 'workspace.json');
    expect(
      Object.values<{ sessionIds: string[] }>(tables.workspaces).map(({ sessionIds }) =>
        sessionIds.toSorted(),
      ),
    ).toEqual([['kept'], ['a', 'b']]);
    expect(global.workspaceIds.toSorted()).toEqual(Object.keys(tables.workspaces).sort());
    expect(global.archivedSessionIds).toEqual(['a']);
    const { identity, rows } = readStorageFile(home, 'session_projcache/sessions/a.json').record;
    expect([identity.cwd, Object.keys(rows)]).toEqual([to, ['title']]);
    assertStatuses(await restoreHome(home, { run }), 'restored');
    expect(snapshotFiles(home)).toEqual(before);
  },
);

test('moves are undone newest first', async () => {
  const home = createTempHome();
  addSession(home, 'twice');
  const before = snapshotFiles(home);
  const { run } = await moveSessions(home, ['twice']);
  await moveSessions(home, ['twice'], '/other');
  expect((await restoreHome(home, { run })).files).toMatchObject([{ reason: 'later-move' }]);
  assertStatuses(await restoreHome(home, { sessions: ['twice'] }), 'restored');
  const { files } = await restoreHome(home, { run, shouldApply: false });
  assertStatuses(await restoreHome(home, { operations: [files[0]!.undoes![0]!.id] }), 'restored');
  expect(snapshotFiles(home)).toEqual(before);
});

test('refuses an occupied destination, a file and a relative path', async () => {
  const home = createTempHome();
  const path = addSession(home, 'blocked');
  mkdirSync(join(home, 'sessions/--other--/blocked'), { recursive: true });
  expect((await moveSessions(home, ['blocked'], '/other')).files).toMatchObject([{ status: 'move-refused' }]);
  for (const to of [path, 'relative'])
    await expect(moveSessions(home, ['blocked'], to)).rejects.toThrow(UsageError);
});
