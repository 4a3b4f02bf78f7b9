import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { RunReport } from '../../../../core/base/errors/records.ts';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { migrateToV3, observeSessions } from '../../../oracles/loaders.ts';
import { createTestContext } from '../../../support/context.ts';
import {
  backdateLogs,
  computeTreeSize,
  createTempDirectory,
  createTempHome,
} from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import {
  addLeftovers,
  cleanHome,
  computeDshDigests,
  writeAgedFile,
  writeAttachment,
  writeCacheRecord,
  writeSession,
  writeSharedCache,
  writeSubagent,
} from './support.ts';

const listOutcomes = ({ files }: RunReport) => files.map(({ task, status }) => `${task} ${status}`).sort();
const getStatusesById = ({ files }: RunReport) =>
  Object.fromEntries(files.map(({ id, status }) => [id, status]));
const runCommand = (home: string, ...args: string[]) => runCliInProcess([...args, '--home', home]);

test('DSH opens the remaining sessions as before, and restore --run brings back every file', async () => {
  const home = createTempHome();
  for (const seed of [1, 2]) writeRichLog(home, seed, { version: 0 });
  const [currentLog] = await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  await vacuumAll(home);
  const observeRemaining = async () =>
    (await observeSessions('0.1.5', home)).map(({ id, seen }: any) => ({ id, seen }));
  const expectedSessions = await observeRemaining();
  addLeftovers(home, currentLog!);
  writeSharedCache(home, ['deleted', expectedSessions[0]!.id, 'other']);
  writeAttachment(home, 'image');
  writeAttachment(home, 'document', { names: ['a.pdf', 'b.pdf'] });
  const digests = computeDshDigests(home);

  const preview = await cleanHome(home, { shouldApply: false });
  expect(computeDshDigests(home)).toEqual(digests);
  const report = assertStatuses(await cleanHome(home), 'trashed');
  expect(report.totals).toEqual(preview.totals);
  expect(report.totals).toMatchObject({ changed: 11, savedBytes: 0 });
  expect(await observeRemaining()).toEqual(expectedSessions);
  expect((await cleanHome(home)).files).toEqual([]);

  assertStatuses(await restoreHome(home, { run: report.run }), 'restored');
  expect(computeDshDigests(home)).toEqual(digests);
  expect(existsSync(join(home, 'sessions/--p--/deleted'))).toBe(true);
});

test('the command lists leftovers with sizes, and removes them only with --yes and a task or --all', async () => {
  const home = createTempHome();
  const logFile = writeSession(home, 'live');
  addLeftovers(home, logFile);
  const { stdout } = await runCommand(home, 'clean');
  for (const task of ['backups', 'cache-records', 'deletion-residue', 'empty-directories', 'orphan-sessions'])
    expect(stdout).toMatch(new RegExp(`${task} +[\\d.]+ k?B .* would-trash`));
  expect(stdout).toMatch(/Freed now: 0 B[^]*Freed when the trash is emptied: .* after 30 days/);
  for (const args of [['--yes'], ['no-such-task'], ['backups', '--all']])
    expect((await runCommand(home, 'clean', ...args)).status).toBe(2);

  expect((await runCommand(home, 'clean', 'backups', '--yes')).stdout).toMatch(/1 item was[^]*restore --run/);
  expect(await runCliInProcess(['clean', '--home', home], { typed: 'y\n' })).toMatchObject({ status: 0 });
  expect(Object.keys(computeDshDigests(home)).map((path) => join(home, path))).toEqual([logFile]);
  expect((await runCommand(home, 'clean', '--all', '--yes')).stdout).toBe('There is nothing to clean.\n');
});

test('applying a preview removes only its candidates that are still safe to remove', async () => {
  const home = createTempHome();
  for (const id of ['a', 'b']) writeSubagent(home, id, `parent-of-${id}`);
  const paths = (await cleanHome(home, { shouldApply: false })).files.map(({ path }) => path);
  writeSession(home, 'parent-of-b');
  writeSubagent(home, 'c', 'parent-of-c');
  expect(getStatusesById(await cleanHome(home, { paths }))).toEqual({ a: 'trashed' });
});

test('a session filter excludes everything outside the matching directories', async () => {
  const home = createTempHome();
  for (const id of ['a', 'b']) writeSubagent(home, id, 'gone');
  writeAttachment(home, 'image');
  const matchingDirectories = new Set(['sessions/--p--/a']);
  expect(getStatusesById(await cleanHome(home, { matchingDirectories }))).toEqual({ a: 'trashed' });
});

test('a large shared cache is the largest item, and loses only the records of deleted sessions', async () => {
  const home = createTempHome();
  writeSession(home, 'live');
  const deletedIds = Array.from({ length: 30 }, (_, index) => `deleted-${index}`);
  const cacheFile = writeSharedCache(home, [...deletedIds, 'live'], 100_000);
  expect((await runCommand(home, 'usage')).stdout).toMatch(/PATH\n.*storages\/session_projcache\.json\n/);
  expect((await runCommand(home, 'clean')).stdout).toContain('and 20 more');
  assertStatuses(await cleanHome(home), 'trashed');
  expect(Object.keys(JSON.parse(readFileSync(cacheFile, 'utf8')).tables.sessions)).toEqual(['live']);
});

test('a backup is retained unless the current log contains all of it', async () => {
  const home = createTempHome();
  const { path } = writeRichLog(home, 1, { version: 3 });
  const original = readFileSync(path);
  continueLog(path, 1);
  writeBackdatedFile(`${path}.bak-longer`, readFileSync(path));
  writeBackdatedFile(path, original);
  writeBackdatedFile(`${path}.orig`, original);
  writeBackdatedFile(`${path}.bak-damaged`, Buffer.concat([original, Buffer.from('not a frame')]));
  writeBackdatedFile(`${path}.notes`, original);
  writeBackdatedFile(join(home, 'sessions/--p--/only-copy/session.jsonl.zstd.bak'), original);
  await vacuumAll(home);
  const report = await cleanHome(home);
  expect(Object.fromEntries(report.files.map((file) => [file.path.split('.').at(-1), file.status]))).toEqual({
    orig: 'trashed',
    'bak-longer': 'retained',
    'bak-damaged': 'retained',
    bak: 'retained',
  });
  expect(report.totals.failed).toBe(0);
});

test('only subagent and side sessions without a parent are orphans, with their descendants', async () => {
  const home = createTempHome();
  writeSession(home, 'parent');
  writeSubagent(home, 'child', 'parent');
  writeSubagent(home, 'rewind', 'gone', 'rewind');
  writeSession(home, 'fork', { parentSession: 'gone' });
  writeBackdatedFile(writeSession(home, 'damaged-parent'), 'not a log');
  writeSubagent(home, 'child-of-damaged', 'damaged-parent');
  writeSubagent(home, 'side', 'gone', 'side');
  const orphanLog = writeSubagent(home, 'orphan', 'gone');
  writeBackdatedFile(`${orphanLog}.bak`, readFileSync(orphanLog));
  writeSubagent(home, 'grandchild', 'orphan');
  const selected = await cleanHome(home, { tasks: ['orphan-sessions'], sessions: ['orphan'] });
  expect(getStatusesById(selected)).toEqual({ orphan: 'retained' });
  const report = await cleanHome(home);
  expect(report.files).toHaveLength(3);
  expect(getStatusesById(report)).toEqual({ side: 'trashed', orphan: 'trashed', grandchild: 'trashed' });
});

test.each<[string, (home: string) => unknown]>([
  [
    'in the quarantine',
    (home) => runQuarantine(createTestContext(home), { shouldApply: true, sessions: ['parent'] }),
  ],
  ['in the trash', (home) => cleanHome(home, { tasks: ['orphan-sessions'] })],
])('a parent that is %s keeps its children and its cache record', async (_, removeParent) => {
  const home = createTempHome();
  const parentLog = writeSubagent(home, 'parent', 'gone');
  await removeParent(home);
  expect(existsSync(parentLog)).toBe(false);
  writeSubagent(home, 'child', 'parent');
  writeCacheRecord(home, 'parent');
  expect((await cleanHome(home)).files).toEqual([]);
});

test('no session counts as deleted while a SQLite store is in use', async () => {
  const home = createTempHome();
  writeSubagent(home, 'child', 'in-database');
  writeCacheRecord(home, 'in-database');
  writeAgedFile(home, 'sessions/.segments/record.json', '{}');
  expect(listOutcomes(await cleanHome(home))).toEqual(['cache-records retained', 'orphan-sessions retained']);
});

test.for(['a linked project', 'an interrupted move'])(
  'no session counts as deleted with %s',
  async (cause) => {
    const home = createTempHome();
    writeSubagent(home, 'child', 'parent');
    writeCacheRecord(home, 'parent');
    if (cause === 'a linked project')
      symlinkSync(createTempDirectory(), join(home, 'sessions/--q--'), 'junction');
    else writeAgedFile(home, 'sessions/--q--/.dshv-move-0123456789ab/parent/session.jsonl', '');
    expect(listOutcomes(await cleanHome(home, { shouldApply: false }))).toEqual([
      'cache-records retained',
      'orphan-sessions retained',
    ]);
  },
);

test('caches that DSH rebuilds are deleted at once, except the index in use', async () => {
  const home = createTempHome();
  writeSession(home, 'live');
  const writeCache = (path: string, ageDays: number) =>
    writeAgedFile(home, `cache/${path}`, '0123456789', ageDays);
  const keptFiles = [writeCache('session-search/new.sqlite', 1), writeCache('skills/package.zip', 90)];
  const deletedFiles = [
    'session-search/old.sqlite',
    'session-search/old.sqlite-wal',
    'attachments/request-images/ab/cd',
  ].map((path) => writeCache(path, 2));
  const report = await cleanHome(home);
  expect(listOutcomes(report)).toEqual(['request-images removed', 'search-indexes removed']);
  expect(report.totals.savedBytes).toBe(30);
  expect([...keptFiles, ...deletedFiles].filter(existsSync)).toEqual(keptFiles);
});

test('nothing behind a link is a candidate', async () => {
  const [home, shared] = [createTempHome(), createTempDirectory()];
  writeSession(home, 'live');
  writeAgedFile(shared, 'cache/session-search/old.sqlite', 'index');
  writeAgedFile(shared, 'cache/attachments/request-images/ab/cd', 'image');
  writeAttachment(shared, 'image');
  writeCacheRecord(shared, 'other-home');
  writeSharedCache(shared, ['other-home']);
  for (const name of ['cache', 'attachments', 'storages']) symlinkSync(join(shared, name), join(home, name));
  expect(listOutcomes(await cleanHome(home))).toEqual(['attachments retained']);
});

test('a task that cannot read its input fails alone', async () => {
  const home = createTempHome();
  writeSubagent(home, 'orphan', 'gone');
  writeAgedFile(home, 'storages/session_projcache.json', '{"tables":{"sessions":{"a":');
  const report = await cleanHome(home);
  expect(report.files.filter(({ task }) => task === 'cache-records')).toMatchObject([
    { message: expect.stringContaining('session_projcache.json') },
  ]);
  expect(getStatusesById(report).orphan).toBe('trashed');
});

test('a migrated cold-open home ends at 20% or less after clean, vacuum and trash --empty', async () => {
  const home = createTempHome();
  makeLog(home, 'cold-open', { seed: 1, scale: 0.1 });
  await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  const bytesBefore = computeTreeSize(home);
  for (const args of [
    ['clean', '--all'],
    ['vacuum', '--all'],
    ['trash', '--empty'],
  ])
    expect(await runCommand(home, ...args, '--yes')).toMatchObject({ status: 0 });
  expect(computeTreeSize(home) / bytesBefore).toBeLessThanOrEqual(0.2);
});
