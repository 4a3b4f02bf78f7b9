import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import {
  evictDeletedLogs,
  readCacheEntries,
  writeCacheEntries,
} from '../../../../core/store/catalog/catalog.ts';
import { evictDeletedSessions } from '../../../../core/store/catalog/evict-deleted.ts';
import { getHomePaths } from '../../../../core/dsh/home/home-paths.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { readTestHeader } from '../../engine/conversation/support.ts';
import { createLog, createUserRow } from '../../engine/conversation/rows.ts';
import { createTempHome } from '../../../support/homes.ts';
import { Random } from '../../../support/random.ts';
import { makeLog } from '../../../support/shaped-log.ts';

/** The raw bytes of the catalog and of any journal beside it. */
function readCatalogBytes(home: string) {
  const { data } = getHomePaths(home);
  const names = readdirSync(data).filter((name) => name.startsWith('catalog'));
  return names.map((name) => readFileSync(join(data, name), 'latin1')).join('');
}

// A worker rewrites the catalog of 5,000 logs.
test.each([
  [1, 600],
  [2, 600],
  [3, 5000],
])('no byte of a deleted title remains (seed %i, %i logs)', async (seed, length) => {
  const random = new Random(seed * 7919);
  const home = createTempHome();
  let logs = Array.from({ length }, (_, index) => ({ path: `s${index}`, revision: 'r' }));
  for (const namespace of ['scan', 'doctor', 'scan'] as const) {
    const entries = logs.map((log) => ({ log, value: `<${log.path}>`.repeat(1 + random.nextBelow(30)) }));
    await writeCacheEntries(home, namespace, entries);
  }
  for (let round = 0; round < 5; round++) {
    logs = logs.filter(() => random.nextBelow(10) > 0);
    await evictDeletedLogs(home, logs);
    expect(new Set(readCatalogBytes(home).match(/<s\d+>/g))).toEqual(
      new Set(logs.map(({ path }) => `<${path}>`)),
    );
  }
  expect((await readCacheEntries(home, 'scan', logs)).size).toBe(logs.length);
});

test('an erasure that stopped after deleting the rows is resumed', async () => {
  const home = createTempHome();
  await writeCacheEntries(home, 'scan', [{ log: { path: 's', revision: 'r' }, value: 'Secret title' }]);
  const database = new DatabaseSync(getHomePaths(home).catalog);
  database.exec('PRAGMA secure_delete = OFF; DELETE FROM facts WHERE key > 0; PRAGMA user_version = 0');
  database.close();
  expect(readCatalogBytes(home)).toContain('Secret title');
  await evictDeletedLogs(home, []);
  expect(readCatalogBytes(home)).not.toContain('Secret title');
});

test('the catalog is not written when no session was deleted', async () => {
  const home = createTempHome();
  const log = { path: 's', revision: 'r' };
  await writeCacheEntries(home, 'scan', [{ log, value: 'Title' }]);
  const before = readCatalogBytes(home);
  await evictDeletedLogs(home, [log]);
  expect(readCatalogBytes(home)).toBe(before);
});

test.each<[string, (home: string, liveId: string) => Promise<unknown>]>([
  ['show', (home, id) => runCliInProcess(['show', '--home', home, '--session', id])],
  [
    'show of the deleted session',
    (home) => runCliInProcess(['show', '--home', home, '--session', 'session-1']),
  ],
  ['export', (home, id) => runCliInProcess(['export', '--home', home, '--session', id])],
  ['evictDeletedSessions', (home) => evictDeletedSessions(home)],
])("%s erases a deleted session's title", async (_name, runCommand) => {
  const log = createLog([createUserRow('hello'), { type: 'session/title', data: { title: 'Secret title' } }]);
  const { id } = makeLog(log.home);
  await readTestHeader(log);
  expect(readCatalogBytes(log.home)).toContain('Secret title');
  rmSync(dirname(log.file), { recursive: true });
  await runCommand(log.home, id);
  expect(readCatalogBytes(log.home)).not.toContain('Secret title');
});
