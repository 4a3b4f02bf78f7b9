import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runRestore } from '../../core/operations/restore/run-restore.ts';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { createTestContext } from '../support/context.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import { copyHome, listTemporaryFiles, createTempDirectory, createTempHome } from '../support/homes.ts';
import { readText, writeBackdatedFile } from '../support/log-file.ts';
import { Random } from '../support/random.ts';
import { continueLog } from '../support/rich-log.ts';
import { makeLog } from '../support/shaped-log.ts';

const listRecords = (home: string, id: string) =>
  globSync(`sessions/*/${id}/.dsh-vacuum/*.undo`, { cwd: home })
    .sort()
    .map((path) => join(home, path));

async function createTwoVacuumedSessions() {
  const home = createTempHome();
  const [affected, unaffected] = [1, 2].map((seed) => {
    const log = makeLog(home, 'small', { seed });
    return { ...log, text: readText(log.path) };
  });
  assertStatuses(await vacuumAll(home), 'vacuumed');
  return { home, hit: affected!, spared: unaffected! };
}

interface CorruptionTarget {
  path: string;
  backup: Buffer;
  record: string;
}

const createRewriter = (change: (bytes: Buffer) => Buffer) => (record: string) =>
  writeFileSync(record, change(readFileSync(record)));

test.each([
  ['missing', (record: string) => rmSync(record)],
  ['empty', createRewriter(() => Buffer.alloc(0))],
  ['truncated', createRewriter((bytes) => bytes.subarray(0, bytes.length >> 1))],
  ['missing its start', createRewriter((bytes) => bytes.subarray(100))],
  ['zeroed', createRewriter((bytes) => bytes.fill(0))],
  ['zeroed in the middle', createRewriter((bytes) => bytes.fill(0, 200, 712))],
  ["another session's", (record: string, other: string) => writeFileSync(record, readFileSync(other))],
])('a record that is %s leaves its log unchanged and the other logs restorable', async (state, corrupt) => {
  const { home, hit: affected, spared: unaffected } = await createTwoVacuumedSessions();
  const [snapshot, vacuumed] = [await loadDshSnapshot(home), readFileSync(affected.path)];
  corrupt(listRecords(home, affected.id)[0]!, listRecords(home, unaffected.id)[0]!);

  const { files, outcome } = await restoreHome(home);
  expect(outcome).toBe('done');
  const status = files.find(({ id }) => id === affected.id)?.status ?? 'nothing-to-restore';
  expect(status).toBe(state === 'missing' ? 'nothing-to-restore' : 'restore-refused');
  expect(readFileSync(affected.path).equals(vacuumed)).toBe(true);
  expect(readText(unaffected.path)).toBe(unaffected.text);
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  expect(listTemporaryFiles(home)).toEqual([]);

  continueLog(affected.path, 1, { turns: 4, unfinished: false });
  const continued = await loadDshSnapshot(home);
  assertStatuses(await vacuumAll(home), 'vacuumed');
  expect(await loadDshSnapshot(home)).toEqual(continued);
});

test('with any one bit of a record flipped, restore refuses or is exact', async () => {
  const templateHome = createTempHome();
  const log = makeLog(templateHome);
  const original = readText(log.path);
  await vacuumAll(templateHome);
  const vacuumed = readText(log.path);
  const random = new Random(1);

  for (let round = 0; round < 60; round++) {
    const home = copyHome(templateHome);
    createRewriter((bytes) => {
      // Every second flip is in the record's trailer, which describes its blocks.
      const offset = bytes.length - 1 - random.nextBelow(round % 2 ? bytes.length : 500);
      return bytes.fill(bytes[offset]! ^ (1 << random.nextBelow(8)), offset, offset + 1);
    })(listRecords(home, log.id)[0]!);
    const { files } = assertStatuses(await restoreHome(home), 'restore-refused', 'restored');
    expect(
      readText(join(home, files[0]!.path)) === (files[0]!.status === 'restored' ? original : vacuumed),
    ).toBe(true);
  }
});

test.each([0, 1])('with record %i of two missing, DSH still sees every turn', async (missingIndex) => {
  const { home, hit: affected } = await createTwoVacuumedSessions();
  continueLog(affected.path, 1, { turns: 4, unfinished: false });
  await vacuumAll(home);
  continueLog(affected.path, 2);
  const snapshot = await loadDshSnapshot(home);
  rmSync(listRecords(home, affected.id)[missingIndex]!);
  assertStatuses(await restoreHome(home), 'restored', 'restore-refused');
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
});

test.each([
  [
    'obsolete because a backup was copied over the log',
    ({ path, backup }: CorruptionTarget) => writeBackdatedFile(path, backup),
  ],
  ['truncated', ({ record }: CorruptionTarget) => createRewriter((bytes) => bytes.subarray(0, 100))(record)],
  [
    'zeroed in the middle',
    ({ record }: CorruptionTarget) => createRewriter((bytes) => bytes.fill(0, 200, 712))(record),
  ],
])('an older record that is %s does not block the undo of newer vacuums', async (_state, corrupt) => {
  const home = createTempHome();
  const { id, path } = makeLog(home);
  const backup = readFileSync(path);
  await vacuumAll(home);
  corrupt({ path, backup, record: listRecords(home, id)[0]! });
  continueLog(path, 1, { turns: 4, unfinished: false });
  const text = readText(path);
  assertStatuses(await vacuumAll(home), 'vacuumed');
  continueLog(path, 2, { turns: 4, unfinished: false });
  assertStatuses(await vacuumAll(home), 'vacuumed');
  const snapshot = await loadDshSnapshot(home);

  const to = join(createTempDirectory(), 'original.jsonl');
  assertStatuses(
    await runRestore(createTestContext(home), { shouldApply: true, sessions: [id], to }),
    'restored',
  );
  expect(readText(to)).toBe(text);

  const { files } = assertStatuses(await restoreHome(home), 'restored');
  expect(files[0]!.message).toContain('an earlier vacuum cannot be undone');
  expect(readText(path).startsWith(text)).toBe(true);
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  expect(listRecords(home, id).filter((record) => record.includes('.vacuum.'))).toHaveLength(1);
  expect(listTemporaryFiles(home)).toEqual([]);
});
