import { lstatSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { measureUsage } from '../../../../core/operations/cleanup/usage/measure-usage.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import {
  backdateLogs,
  computeTreeSize,
  createTempDirectory,
  createTempHome,
  snapshotTree,
} from '../../../support/homes.ts';
import { parseLines } from '../../../support/log-file.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { continueLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { addLeftovers, cleanHome, writeAgedFile, writeAttachment, writeSession } from './support.ts';

async function readUsage(home: string, ...args: string[]) {
  const { status, stdout } = await runCliInProcess(['usage', '--json', '--home', home, ...args]);
  expect(status).toBe(0);
  return Object.fromEntries(parseLines(stdout).map((line) => [line.category, line]));
}

test('each file counts in one category, a hard link once and a link as itself', async () => {
  const [home, outside] = [createTempHome(), createTempDirectory()];
  const sizesByPath = {
    'sessions/--p--/a/session.v4.jsonl.zstd': 1,
    'sessions/--p--/a/session.jsonl.zstd': 2,
    'sessions/--p--/a/session.v4.jsonl.zstd.bak-1': 4,
    'sessions/--p--/b~deleting-0123456789ab/session.jsonl.zstd': 8,
    'sessions/--p--/a/.dsh-vacuum/v4-zstd.1.vacuum.undo': 16,
    'dsh-vacuum/trash/batch/0-a': 32,
    'cache/session-search/old.sqlite': 64,
    'storages/session_projcache.json': 128,
    'storages/workspace.json': 256,
    'sessions/stray.txt': 512,
  };
  for (const [path, size] of Object.entries(sizesByPath)) writeAgedFile(home, path, 'x'.repeat(size));
  writeAttachment(home, 'document', { names: ['a.pdf', 'b.pdf'] });
  writeAgedFile(outside, 'large', 'x'.repeat(9999));
  symlinkSync(outside, join(home, 'profiles'));
  const snapshot = snapshotTree(home);

  expect(await readUsage(home)).toMatchObject({
    'current-logs': { bytes: 1, unmeasuredBytes: 1, command: 'vacuum --all' },
    'superseded-generations': { bytes: 2, unmeasuredBytes: 2 },
    attachments: { bytes: 1000, fileCount: 1, freeableBytes: 0, unmeasuredBytes: 1000 },
    caches: { bytes: 192, freeableBytes: 64, viaTrashBytes: 0, unmeasuredBytes: 128 },
    leftovers: { bytes: 12, freeableBytes: 8, viaTrashBytes: 8, unmeasuredBytes: 4 },
    'own-data': { bytes: 48, freeableBytes: 32, command: 'trash --empty' },
    other: { bytes: 768 + lstatSync(join(home, 'profiles')).size, freeableBytes: 0, command: null },
  });
  expect(snapshotTree(home)).toEqual(snapshot);
  expect((await runCliInProcess(['usage', '--home', home])).stdout).toContain('usage --measure');
});

test('a linked sessions directory is reported as not counted', async () => {
  const [home, outside] = [createTempHome(), createTempHome()];
  writeSession(outside, 'live');
  symlinkSync(join(outside, 'sessions'), join(home, 'sessions'));
  expect(await measureUsage(home, { now: Date.now() })).toMatchObject({
    bytes: lstatSync(join(home, 'sessions')).size,
    uncountedPaths: [{ path: 'sessions', cause: 'link' }],
  });
});

test('the figures of a dry run are used until the logs change, and are what the commands free', async () => {
  const home = createTempHome();
  const { path: oldLog } = makeLog(home, 'small', { seed: 1 });
  const [currentLog] = await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  await readUsage(home, '--measure');
  const usage = await readUsage(home);
  expect(usage['superseded-generations']).toMatchObject({
    viaTrashBytes: statSync(oldLog).size,
    unmeasuredBytes: 0,
  });
  expect(usage['current-logs']!.unmeasuredBytes).toBe(0);
  const { files } = await vacuumAll(home, { paths: [currentLog!.slice(home.length + 1)] });
  expect(usage['current-logs']!.freeableBytes).toBe(files[0]!.savedBytes);
  expect(files[0]!.savedBytes).toBeGreaterThan(0);

  continueLog(currentLog!, 1);
  expect((await readUsage(home))['superseded-generations']).toMatchObject({
    freeableBytes: 0,
    unmeasuredBytes: statSync(oldLog).size,
  });
});

test('--measure counts orphans as leftovers, and still sums to the home', async () => {
  const home = createTempHome();
  const logFile = writeSession(home, 'live');
  addLeftovers(home, logFile);
  const usage = await readUsage(home, '--measure');
  const categories = Object.values(usage);
  expect(categories.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(computeTreeSize(home));
  expect(categories.filter(({ unmeasuredBytes }) => unmeasuredBytes > 0)).toEqual([]);
  expect(usage['current-logs']!.bytes).toBe(statSync(logFile).size);
  const { totals } = await cleanHome(home);
  expect(usage.leftovers!.viaTrashBytes + usage.caches!.viaTrashBytes).toBe(totals.trashedBytes);
});
