import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  chownSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, it, vi } from 'vitest';
import {
  evictDeletedLogs,
  readCacheEntries,
  writeCacheEntries,
} from '../../../../core/store/catalog/catalog.ts';
import { getHomePaths } from '../../../../core/dsh/home/home-paths.ts';
import { runVacuum } from '../../../../core/operations/vacuum/run-vacuum.ts';
import { createTestContext } from '../../../support/context.ts';
import { createTempDirectory, createTempHome } from '../../../support/homes.ts';
import { Random } from '../../../support/random.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const createLogs = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    path: `sessions/p/s${index}/session.jsonl`,
    revision: 'r1',
  }));

const createValue = (path: string) => ({ title: `'"会话 \ud83d\n${path}`, events: 12 });

async function createFilledCatalog(count: number, home = createTempHome()) {
  const logs = createLogs(count);
  const writeEntries = () =>
    writeCacheEntries(
      home,
      'scan@join',
      logs.map((log) => ({ log, value: createValue(log.path) })),
    );
  await writeEntries();
  const expected = new Map(logs.map(({ path }) => [path, createValue(path)]));
  return { home, logs, expected, writeEntries, file: getHomePaths(home).catalog };
}

describe('the catalog', () => {
  it('returns a value only for the same revision, name and variant', async () => {
    const { home, logs, expected } = await createFilledCatalog(600);
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
    expect(
      (
        await readCacheEntries(
          home,
          'scan@join',
          logs.map((log) => ({ ...log, revision: 'r2' })),
        )
      ).size,
    ).toBe(0);
    expect((await readCacheEntries(home, 'scan@lossless', logs)).size).toBe(0);
    expect((await readCacheEntries(home, 'doctor@linux', logs)).size).toBe(0);
  });

  it('ignores entries written by another build', async () => {
    const { home, logs, expected } = await createFilledCatalog(3);
    vi.resetModules();
    vi.doMock('../../../../core/store/catalog/build-id.ts', () => ({ BUILD_ID: 'other' }));
    const otherBuild = await import('../../../../core/store/catalog/catalog.ts');
    expect((await otherBuild.readCacheEntries(home, 'scan@join', logs)).size).toBe(0);
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
  });

  it('stores one value per name, across its variants', async () => {
    const { home, logs, expected } = await createFilledCatalog(3);
    await writeCacheEntries(home, 'doctor@linux', [{ log: logs[0]!, value: 'old' }]);
    await writeCacheEntries(home, 'doctor@win32', [{ log: logs[0]!, value: 'new' }]);
    expect((await readCacheEntries(home, 'doctor@linux', logs)).size).toBe(0);
    expect([...(await readCacheEntries(home, 'doctor@win32', logs)).values()]).toEqual(['new']);
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
  });

  it('is created only by writing an entry, and never creates the home', async () => {
    const home = createTempHome();
    await readCacheEntries(home, 'scan@join', createLogs(2));
    await evictDeletedLogs(home, createLogs(2));
    await writeCacheEntries(home, 'scan@join', []);
    await createFilledCatalog(1, join(home, 'missing'));
    expect(readdirSync(home)).toEqual([]);
  });

  it('is one small private file, also in a home whose name has special characters', async () => {
    const home = join(createTempDirectory(), "it's a #家 %20");
    mkdirSync(home);
    const { file, logs, expected } = await createFilledCatalog(18, home);
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
    expect(readdirSync(dirname(file))).toEqual(['catalog.sqlite']);
    expect(statSync(file).size).toBeLessThanOrEqual(6 * 1024);
    if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it.runIf(process.getuid?.() === 0)("belongs to the home's owner when root creates it", async () => {
    const home = createTempHome();
    chownSync(home, 1234, 1234);
    const { file } = await createFilledCatalog(1, home);
    expect(statSync(file)).toMatchObject({ uid: 1234, gid: 1234 });
  });

  it('evicts deleted sessions and shrinks', async () => {
    const { home, logs, file } = await createFilledCatalog(900);
    const sizeBefore = statSync(file).size;
    const remainingLogs = logs.filter((_, index) => index % 3 === 0);
    await evictDeletedLogs(home, remainingLogs);
    expect(new Set((await readCacheEntries(home, 'scan@join', logs)).keys())).toEqual(
      new Set(remainingLogs.map(({ path }) => path)),
    );
    expect(statSync(file).size).toBeLessThan(sizeBefore);
    await evictDeletedLogs(home, []);
    expect(readFileSync(file, 'latin1')).not.toContain('sessions/');
  });

  it('does not change scan results, whether intact or damaged', async () => {
    const home = createTempHome();
    for (let seed = 1; seed <= 5; seed++) makeLog(home, 'small', { seed });
    const scan = async () => (await runVacuum(createTestContext(home), { shouldApply: false })).files;
    const first = await scan();
    expect(await scan()).toEqual(first);
    writeFileSync(getHomePaths(home).catalog, 'not a database');
    expect(await scan()).toEqual(first);
  });
});

describe('an unusable catalog', () => {
  it('never returns a wrong value, whichever bytes are damaged, and recovers', async () => {
    const { home, logs, expected, writeEntries, file } = await createFilledCatalog(60);
    const original = readFileSync(file);
    for (let seed = 1; seed <= 150; seed++) {
      const random = new Random(seed * 7919);
      const bytes = Buffer.from(original);
      for (let hits = 0; hits < 4; hits++)
        bytes[random.nextBelow(seed % 3 ? bytes.length : 120)] = random.nextBelow(256);
      writeFileSync(file, seed % 10 ? bytes : bytes.subarray(0, random.nextBelow(bytes.length)));
      for (const [path, value] of await readCacheEntries(home, 'scan@join', logs))
        expect(value).toEqual(expected.get(path));
      await writeEntries();
      await evictDeletedLogs(home, logs);
      await writeEntries();
      expect((await readCacheEntries(home, 'scan@join', logs)).size, `seed ${seed}`).toBeGreaterThan(
        logs.length / 2,
      );
    }
  });

  it("replaces another release's tables", async () => {
    const { home, logs, expected, writeEntries, file } = await createFilledCatalog(2);
    const other = new DatabaseSync(file);
    other.exec('DROP TABLE facts; CREATE TABLE facts (path TEXT NOT NULL)');
    other.close();
    expect((await readCacheEntries(home, 'scan@join', logs)).size).toBe(0);
    await writeEntries();
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
  });

  it('is bypassed and left intact while another connection locks it', async () => {
    const { home, logs, expected, writeEntries, file } = await createFilledCatalog(2);
    const other = new DatabaseSync(file);
    other.exec('BEGIN EXCLUSIVE');
    expect((await readCacheEntries(home, 'scan@join', logs)).size).toBe(0);
    await writeEntries();
    await evictDeletedLogs(home, []);
    other.exec('COMMIT');
    other.close();
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
  });

  it('is bypassed when it cannot be created', async () => {
    const home = createTempHome();
    writeFileSync(getHomePaths(home).data, 'a file in the way');
    const { logs } = await createFilledCatalog(2, home);
    expect((await readCacheEntries(home, 'scan@join', logs)).size).toBe(0);
  });

  it('is recreated after deletion', async () => {
    const { home, logs, expected, writeEntries, file } = await createFilledCatalog(2);
    rmSync(dirname(file), { recursive: true });
    expect((await readCacheEntries(home, 'scan@join', logs)).size).toBe(0);
    expect(existsSync(file)).toBe(false);
    await writeEntries();
    expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
  });
});

it('keeps separate entries for thousands of similar paths', async () => {
  const { home, logs, expected } = await createFilledCatalog(5000);
  await evictDeletedLogs(home, logs);
  expect(await readCacheEntries(home, 'scan@join', logs)).toEqual(expected);
});
