import {
  chmodSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { listCacheRecords } from '../../../../core/dsh/projection-cache/cache-records.ts';
import { RecordScanner } from '../../../../core/dsh/projection-cache/record-scanner.ts';
import { runDelete } from '../../../../core/operations/delete/run-delete.ts';
import { runEmpty } from '../../../../core/operations/delete/run-empty.ts';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { performRun } from '../../../../core/operations/runner/perform-run.ts';
import { runMaintenance } from '../../../../core/operations/runner/run-maintenance.ts';
import { expireTrash } from '../../../../core/transaction/trash/expiry.ts';
import { listTrashEntries } from '../../../../core/transaction/trash/list.ts';
import { moveToTrash, type TrashItem } from '../../../../core/transaction/trash/move-to-trash.ts';
import { type ContextOverrides, createTestContext } from '../../../support/context.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome } from '../../../support/operations.ts';
import { Random } from '../../../support/random.ts';
import { addSession, snapshotFiles, writeCaches } from '../../../support/session-homes.ts';

const DAY_MS = 86_400_000;
const START_TIME = Date.UTC(2027, 0, 1);

const trashItems = (home: string, items: TrashItem[], context?: ContextOverrides) =>
  performRun(createTestContext(home, context), { operation: 'delete', shouldApply: true }, async (run) => {
    for (const result of await moveToTrash(run, items)) run.reportResult(result);
  });
const createItem = (path: string, fields: Partial<TrashItem> = {}): TrashItem => ({
  target: { id: 'session', path },
  why: 'test',
  ...fields,
});
const countEntries = async (home: string) => (await listTrashEntries(home)).length;

/** A session whose old generation is in the trash. */
async function trashOldGeneration(context?: ContextOverrides) {
  const home = createTempHome();
  addSession(home, 'session');
  const oldLog = addSession(home, 'session', {}, 0);
  const { run } = assertStatuses(
    await trashItems(home, [createItem(relative(home, oldLog))], context),
    'trashed',
  );
  return { home, run, directory: dirname(oldLog) };
}

test('hard links count once and are still linked after a restore, also into removed directories', async () => {
  const home = createTempHome();
  addSession(home, 'session');
  const [object, link] = ['attachments/v1/file-objects/ab/abcd', 'attachments/v1/files/ab/abcd/report.pdf'];
  writeBackdatedFile(join(home, object), Buffer.alloc(1000));
  chmodSync(join(home, object), 0o400);
  mkdirSync(dirname(join(home, link)), { recursive: true });
  linkSync(join(home, object), join(home, link));
  const before = snapshotFiles(home);
  const report = await trashItems(home, [createItem(object, { dependentPaths: [dirname(link)] })]);
  expect(report.totals).toMatchObject({ savedBytes: 0, trashedBytes: 1000 });
  rmSync(join(home, 'attachments'), { recursive: true });
  assertStatuses(await restoreHome(home, { run: report.run }), 'restored');
  expect(snapshotFiles(home)).toEqual(before);
  expect(statSync(join(home, link)).nlink).toBe(2);
});

test('a restore accepts an identical file at the original path, and refuses a different one', async () => {
  const home = createTempHome();
  addSession(home, 'session');
  const paths = ['attachments/different', 'attachments/identical'];
  for (const path of paths) writeBackdatedFile(join(home, path), 'old');
  const { run } = await trashItems(
    home,
    paths.map((path) => createItem(path)),
  );
  writeFileSync(join(home, paths[0]!), 'new');
  writeFileSync(join(home, paths[1]!), 'old');
  expect((await restoreHome(home, { run })).files).toMatchObject([
    { reason: 'destination-exists' },
    { status: 'restored' },
  ]);
  expect(readFileSync(join(home, paths[0]!), 'utf8')).toBe('new');
});

test('1,000 files cost one batch, and a missing one fails alone', async () => {
  const home = createTempHome();
  addSession(home, 'session');
  mkdirSync(join(home, 'attachments'));
  const paths = Array.from({ length: 1000 }, (_, index) => `attachments/${index}`);
  for (const path of paths.slice(1)) writeFileSync(join(home, path), path);
  let listingCount = 0;
  const listProcesses = async () => (listingCount++, []);
  const { totals } = await trashItems(
    home,
    paths.map((path) => createItem(path)),
    { listProcesses },
  );
  expect(totals).toMatchObject({ changed: 999, failed: 1 });
  expect(listingCount).toBeLessThan(4);
  expect(new Set((await listTrashEntries(home)).map(({ batchKey }) => batchKey)).size).toBe(1);
});

test('cache records of both layouts are removed and restored byte for byte', async () => {
  const home = createTempHome();
  addSession(home, 'session');
  writeCaches(home, ['a', 'b', 'session', 'c']);
  const before = snapshotFiles(home);
  const stale = (await listCacheRecords(home)).filter(({ id }) => id !== 'session');
  const { run } = await trashItems(
    home,
    stale.map((target) => ({ target, why: 'test', kind: 'cache-record' })),
  );
  expect((await listCacheRecords(home)).map(({ id }) => id)).toEqual(['session', 'session']);
  assertStatuses(await restoreHome(home, { run }), 'restored');
  expect(snapshotFiles(home)).toEqual(before);
});

test('the scanner finds the records of random documents, at any chunk size', () => {
  const random = new Random(1);
  const createText = () =>
    Array.from({ length: random.nextBetween(0, 4) }, () => random.pick([...'"\\{}[],: a项\n'])).join('');
  const createValue = (depth: number): unknown =>
    random.pick([
      createText,
      () => random.pick([1, null, true]),
      () => (depth > 0 ? [createValue(depth - 1), createValue(depth - 1)] : []),
      () => (depth > 0 ? { tables: { sessions: { [createText()]: createValue(depth - 1) } } } : {}),
    ])();
  for (let round = 0; round < 300; round++) {
    const sessions = Object.fromEntries(
      Array.from({ length: random.nextBetween(0, 4) }, () => [createText(), createValue(2)]),
    );
    const document = {
      global: createValue(2),
      tables: { other: createValue(2), sessions, last: createValue(2) },
    };
    const bytes = Buffer.from(JSON.stringify(document, undefined, random.pick([0, 2])));
    const [scanner, chunkBytes] = [new RecordScanner(), random.nextBetween(1, 40)];
    for (let offset = 0; offset < bytes.length; offset += chunkBytes)
      scanner.write(bytes.subarray(offset, offset + chunkBytes));
    const table = scanner.finish()!;
    const members = table.records.map(({ start, end }) => bytes.toString('utf8', start, end));
    expect(table.records.map(({ id }) => id)).toEqual(Object.keys(sessions));
    expect(members.join(',')).toBe(bytes.toString('utf8', table.start, table.end));
    expect(JSON.parse(`{${members.join(',')}}`)).toEqual(sessions);
  }
});

test.for([
  { name: 'weekly checks', days: [7, 14, 21, 28, 35], expiryIndex: 4 },
  { name: 'one check after the retention', days: [30], expiryIndex: 0 },
  { name: 'one check half a year later', days: [183], expiryIndex: 0 },
  { name: 'yearly checks', days: [365, 730], expiryIndex: 1 },
  { name: 'a clock that is set back and corrected', days: [-100, 1, 29, 30], expiryIndex: 3 },
  { name: 'a clock that is years ahead', days: [5000, 5001, 5002], expiryIndex: -1 },
  { name: 'an alternating clock', days: [400, 1, 400, 2, 400, 3, 400, 4, 400], expiryIndex: -1 },
  {
    name: 'a clock that was ahead at the deletion',
    days: [-900, -871, -855],
    expiryIndex: 2,
  },
])('expiry with $name', async ({ days, expiryIndex }) => {
  const { home } = await trashOldGeneration({ now: () => START_TIME });
  const counts = [];
  for (const day of days) {
    await runMaintenance(createTestContext(home, { now: () => START_TIME + day * DAY_MS }));
    counts.push(await countEntries(home));
  }
  expect(counts.indexOf(0)).toBe(expiryIndex);
});

test('an old generation goes once DSH has deleted its session', async () => {
  const { home, run, directory } = await trashOldGeneration();
  rmSync(directory, { recursive: true });
  expect((await restoreHome(home, { run, shouldApply: false })).files).toMatchObject([
    { reason: 'session-missing' },
  ]);
  await runMaintenance(createTestContext(home));
  expect(await countEntries(home)).toBe(0);
});

test.for([
  ['trash', runDelete],
  ['quarantine', runQuarantine],
] as const)('an old generation stays while its session is in the %s', async ([what, removeSession]) => {
  const { home } = await trashOldGeneration();
  const request = { sessions: ['session'], shouldApply: true };
  await removeSession(createTestContext(home), request);
  const entries = await listTrashEntries(home);
  expect(entries.filter(({ kind }) => kind === 'file')).toHaveLength(1);
  const keys = what === 'trash' ? [entries.find(({ kind }) => kind === 'session')!.key] : undefined;
  await runEmpty(createTestContext(home), { what, keys, shouldApply: true });
  expect(await countEntries(home)).toBe(0);
});

test.for(['an interrupted move', 'an unreadable manifest', 'an unmounted project'] as const)(
  'an old generation stays if %s may hold its session',
  async (cause) => {
    const { home, directory } = await trashOldGeneration();
    const project = dirname(directory);
    const location = {
      'an interrupted move': join(home, 'sessions/--new--/.dshv-move-0123456789ab'),
      'an unreadable manifest': join(home, 'dsh-vacuum/quarantine/entry/item'),
      'an unmounted project': join(home, 'volume'),
    }[cause];
    mkdirSync(location, { recursive: true });
    renameSync(directory, join(location, 'session'));
    rmSync(project, { recursive: true });
    if (cause === 'an unmounted project') symlinkSync(join(home, 'missing'), project, 'junction');
    await expireTrash(createTestContext(home));
    expect(await countEntries(home)).toBe(1);
  },
);

test('a manifest with a path outside the home is ignored and never deleted', async () => {
  const { home } = await trashOldGeneration();
  const [entry] = await listTrashEntries(home);
  const manifest = join(home, dirname(entry!.files[0].location), 'manifest.json');
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replaceAll('"sessions/', '"../'));
  await runEmpty(createTestContext(home), { what: 'trash', shouldApply: true });
  expect(await countEntries(home)).toBe(0);
  expect(statSync(join(home, entry!.files[0].location)).isFile()).toBe(true);
});
