import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createTemporaryPath } from '../../../../core/base/fs/durable.ts';
import {
  invalidateProjectionCaches,
  removeCacheTemporaryFiles,
  type CacheInvalidation,
} from '../../../../core/dsh/projection-cache/projection-cache.ts';
import { snapshotTree, createTempHome } from '../../../support/homes.ts';

const INVALIDATION: CacheInvalidation = {
  id: 'a',
  createdAt: 1,
  formatVersion: 0,
  lastSeq: 40,
  title: '修复',
  blank: false,
  lastPromptAt: 7,
};

const createRecord = (identity = {}) => ({
  identity: { createdAt: 1, cwd: '/p', ...identity },
  rows: {
    stats: { ver: 1, seq: 900, val: { steps: 10 } },
    title: { ver: 1, seq: 900, val: 'Old' },
    sessionListMetadata: { ver: 1, seq: 900, val: { blank: true, lastPromptAt: null } },
  },
  added: 'by a later release',
});
const createInvalidatedRecord = (seq: number, identity = {}) => ({
  ...createRecord(identity),
  rows: {
    title: { ver: 1, seq, val: '修复' },
    sessionListMetadata: { ver: 1, seq, val: { blank: false, lastPromptAt: 7 } },
  },
});

const SHARED_FILE = 'session_projcache.json';
const SESSION_FILE = 'session_projcache/sessions/a.json';
const serializeAsDsh = (document: unknown) => `${JSON.stringify(document, null, 2)}\n`;
const createSharedFile = (sessions: object, version = 3) =>
  serializeAsDsh({
    unit: { name: 'session_projcache', version },
    global: null,
    tables: { sessions, more: {} },
  });
const createSessionFile = (record: unknown, version: unknown = 7) => serializeAsDsh({ version, record });

function createHomeWithFiles(files: Record<string, string>) {
  const home = createTempHome();
  const getPath = (name: string) => join(home, 'storages', name);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(getPath(name)), { recursive: true });
    writeFileSync(getPath(name), text, { mode: 0o600 });
  }
  return { home, getPath, readStorageFile: (name: string) => readFileSync(getPath(name), 'utf8') };
}

test('invalidates both layouts, and a second invalidation writes nothing', async () => {
  const { home, getPath, readStorageFile } = createHomeWithFiles({
    [SHARED_FILE]: createSharedFile({ a: createRecord(), b: createRecord(), c: createRecord() }),
    [SESSION_FILE]: createSessionFile(createRecord()),
  });
  const invalidations = [INVALIDATION, { ...INVALIDATION, id: 'c', lastSeq: 5 }];
  await invalidateProjectionCaches(home, invalidations);
  expect(readStorageFile(SHARED_FILE)).toBe(
    createSharedFile({ a: createInvalidatedRecord(40), b: createRecord(), c: createInvalidatedRecord(5) }),
  );
  expect(readStorageFile(SESSION_FILE)).toBe(createSessionFile(createInvalidatedRecord(40)));

  const getInodes = () => [SHARED_FILE, SESSION_FILE].map((name) => statSync(getPath(name)).ino);
  const before = [snapshotTree(home), getInodes()];
  await invalidateProjectionCaches(home, invalidations);
  expect([snapshotTree(home), getInodes()]).toEqual(before);
});

test.each<[number | undefined, Partial<CacheInvalidation>, number | undefined]>([
  [undefined, { formatVersion: 1 }, 40],
  [0, {}, 40],
  [3, {}, undefined],
  [3, { changesEvents: true }, -1],
  [3, { formatVersion: 3 }, 40],
  [2, { formatVersion: 3, changesEvents: true }, undefined],
  [undefined, { formatVersion: 3 }, undefined],
  [undefined, { createdAt: 2 }, undefined],
])('a record of format %s, invalidated by %o, gets seq %s', async (formatVersion, overrides, seq) => {
  const { home, readStorageFile } = createHomeWithFiles({
    [SESSION_FILE]: createSessionFile(createRecord({ formatVersion })),
  });
  await invalidateProjectionCaches(home, [{ ...INVALIDATION, ...overrides }]);
  expect(readStorageFile(SESSION_FILE)).toBe(
    createSessionFile(
      seq === undefined ? createRecord({ formatVersion }) : createInvalidatedRecord(seq, { formatVersion }),
    ),
  );
});

test('adds no row, and drops one whose version it does not know', async () => {
  const { home, readStorageFile } = createHomeWithFiles({
    [SESSION_FILE]: createSessionFile({ ...createRecord(), rows: { title: { ver: 2, seq: 9, val: {} } } }),
  });
  await invalidateProjectionCaches(home, [INVALIDATION]);
  expect(readStorageFile(SESSION_FILE)).toBe(createSessionFile({ ...createRecord(), rows: {} }));
});

test("other sessions' records are byte-identical afterwards", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(fc.string({ minLength: 2 }), fc.jsonValue({ stringUnit: 'binary' })),
      async (others) => {
        const { home, readStorageFile } = createHomeWithFiles({
          [SHARED_FILE]: createSharedFile({ ...others, a: createRecord() }),
        });
        await invalidateProjectionCaches(home, [INVALIDATION]);
        expect(readStorageFile(SHARED_FILE)).toBe(
          createSharedFile({ ...others, a: createInvalidatedRecord(40) }),
        );
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test('the shared file is streamed: no other record is parsed or serialized again', async () => {
  const otherMember = `"b":{"size":1.0e3,"padding":"${'x'.repeat(3_000_000)}"}`;
  const createText = (member: string) =>
    `{"tables":{"sessions":{${otherMember},${member},"c":1,"d":2}},"unit":{"name":"session_projcache","version":3}}`;
  const { home, readStorageFile } = createHomeWithFiles({
    [SHARED_FILE]: createText(`"a":${JSON.stringify(createRecord())}`),
  });
  using parse = vi.spyOn(JSON, 'parse');
  await invalidateProjectionCaches(home, [INVALIDATION]);
  expect(Math.max(...parse.mock.calls.map(([text]) => text.length))).toBeLessThan(1000);
  const text = readStorageFile(SHARED_FILE);
  expect(text.includes(otherMember)).toBe(true);
  expect(JSON.parse(text).tables.sessions).toMatchObject({ a: createInvalidatedRecord(40), c: 1, d: 2 });
});

test.runIf(process.platform !== 'win32')('keeps the mode and the owner', async () => {
  const { home, getPath, readStorageFile } = createHomeWithFiles({
    [SESSION_FILE]: createSessionFile(createRecord()),
  });
  chmodSync(getPath(SESSION_FILE), 0o640);
  if (process.getuid!() === 0) chownSync(getPath(SESSION_FILE), 1234, 1235);
  const { mode, uid, gid } = statSync(getPath(SESSION_FILE));
  await invalidateProjectionCaches(home, [INVALIDATION]);
  expect(readStorageFile(SESSION_FILE)).toBe(createSessionFile(createInvalidatedRecord(40)));
  expect(statSync(getPath(SESSION_FILE))).toMatchObject({ mode, uid, gid });
});

test.each<[string, Record<string, string>]>([
  ['no cache', {}],
  ['files that are not JSON', { [SHARED_FILE]: '{"unit":', [SESSION_FILE]: '' }],
  ['a BOM, which DSH cannot read either', { [SESSION_FILE]: `\uFEFF${createSessionFile(createRecord())}` }],
  ['no version', { [SHARED_FILE]: 'null', [SESSION_FILE]: createSessionFile(createRecord(), null) }],
  [
    'a malformed record',
    {
      [SHARED_FILE]: createSharedFile({ a: [] }),
      [SESSION_FILE]: createSessionFile({ identity: createRecord().identity }),
    },
  ],
  [
    'an unknown version about other logs',
    {
      [SHARED_FILE]: createSharedFile({ b: {} }, 9),
      [SESSION_FILE]: createSessionFile(createRecord({ formatVersion: 5 }), 9),
    },
  ],
])('succeeds and writes nothing with %s', async (_, files) => {
  const { home } = createHomeWithFiles(files);
  const before = snapshotTree(home);
  await invalidateProjectionCaches(home, [INVALIDATION, { ...INVALIDATION, id: 'constructor' }]);
  expect(snapshotTree(home)).toEqual(before);
});

test.each<Record<string, string>>([
  {
    [SHARED_FILE]: createSharedFile({ a: createRecord() }),
    [SESSION_FILE]: createSessionFile(createRecord(), 8),
  },
  {
    [SHARED_FILE]: createSharedFile({ a: createRecord() }),
    [SESSION_FILE]: createSessionFile({ shape: 'new' }, 8),
  },
  {
    [SHARED_FILE]: createSharedFile({ a: createRecord() }, 2),
    [SESSION_FILE]: createSessionFile(createRecord()),
  },
  { [SHARED_FILE]: '{"unit":{"name":"session_projcache","version":9},"tables":{"renamed":{}}}' },
])('refuses, before any write, an unknown version that DSH might use (%#)', async (files) => {
  const { home } = createHomeWithFiles(files);
  const before = snapshotTree(home);
  await expect(invalidateProjectionCaches(home, [INVALIDATION])).rejects.toThrow(
    /\.json has version \d, which this release cannot/,
  );
  expect(snapshotTree(home)).toEqual(before);
});

test.runIf(process.platform !== 'win32')('refuses a cache that it cannot read', async () => {
  const { home, getPath } = createHomeWithFiles({ other: '' });
  symlinkSync(SHARED_FILE, getPath(SHARED_FILE));
  await expect(invalidateProjectionCaches(home, [INVALIDATION])).rejects.toMatchObject({ code: 'ELOOP' });
});

test('an id is never a path', async () => {
  const { home, readStorageFile } = createHomeWithFiles({
    'outside.json': createSessionFile(createRecord()),
  });
  await invalidateProjectionCaches(home, [{ ...INVALIDATION, id: '../../outside' }]);
  expect(readStorageFile('outside.json')).toBe(createSessionFile(createRecord()));
});

test("removes stale temporary files, but not DSH's", async () => {
  const { home, getPath } = createHomeWithFiles({
    [createTemporaryPath(SHARED_FILE)]: '',
    [createTemporaryPath(SESSION_FILE)]: '',
    [SESSION_FILE]: '',
    '.1.tmp': '',
  });
  await removeCacheTemporaryFiles(home);
  await removeCacheTemporaryFiles(createTempHome());
  expect(readdirSync(getPath('.')).sort()).toEqual(['.1.tmp', 'session_projcache']);
  expect(readdirSync(dirname(getPath(SESSION_FILE)))).toEqual(['a.json']);
});
