import { appendFileSync, existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runPrune } from '../../../../core/operations/cleanup/run-prune.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { readSessionFiles } from '../doctor/support.ts';
import { migrateToV3, observeSessions } from '../../../oracles/loaders.ts';
import { createTestContext } from '../../../support/context.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { backdateLogs, computeTreeSize, createTempHome } from '../../../support/homes.ts';
import { readRows, writeLog } from '../../../support/log-file.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';

const applyPrune = async (home: string) =>
  (await runPrune(createTestContext(home), { shouldApply: true })).files;
const loadObservations = async (home: string) =>
  (await observeSessions('0.1.5', home)).map((session: any) => session.seen);

async function createMigratedHome(count = 1) {
  const home = createTempHome();
  const old = Array.from(
    { length: count },
    (_, index) => writeRichLog(home, index + 1, { version: ([0, 1, 2] as const)[index % 3] }).path,
  );
  const current = await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  return { home, old, current };
}

test('superseded logs are removed, vacuumed or not, if the current logs contain their conversation', async () => {
  const { home, old, current } = await createMigratedHome(12);
  current.slice(0, 6).forEach((path, seed) => continueLog(path, seed));
  backdateLogs(home);
  await vacuumAll(home);
  const countRecords = () => globSync('sessions/*/*/.dsh-vacuum/*', { cwd: home }).length;
  const [expected, recordsBefore] = [await loadObservations(home), countRecords()];

  expect(
    (await applyPrune(home)).map(({ status, message }) => (status === 'removed' ? status : message)),
  ).toEqual(Array(12).fill('removed'));
  expect(old.filter(existsSync)).toEqual([]);
  expect(await loadObservations(home)).toEqual(expected);
  expect(countRecords()).toBeLessThan(recordsBefore);
});

test('savedBytes is what the session directories lose, including undo records and parity', async () => {
  const { home } = await createMigratedHome(3);
  await vacuumAll(home);
  const bytesBefore = computeTreeSize(join(home, 'sessions'));
  const { totals } = await runPrune(createTestContext(home), { shouldApply: true });
  expect(totals.savedBytes).toBeGreaterThan(totals.bytesBefore);
  expect(totals.savedBytes).toBe(bytesBefore - computeTreeSize(join(home, 'sessions')));
});

test.each<[string, (old: string, current: string, home: string) => unknown]>([
  ['an older DSH added turns to it', (old) => continueLog(old, 9)],
  ['both files were continued', (old, current) => [continueLog(old, 9), continueLog(current, 10)]],
  ['the current file is damaged', (_, current) => appendFileSync(current, Buffer.alloc(100))],
  ['the old file is damaged', (old) => appendFileSync(old, 'not a frame')],
  [
    'the current file lacks its streamed text',
    (_, current, home) => {
      const rows = readRows(current);
      for (const { data } of rows) if (data?.stream) data.stream = [];
      writeLog(home, rows);
    },
  ],
])('a superseded log is not removed if %s', async (_, change) => {
  const { home, old, current } = await createMigratedHome();
  change(old[0]!, current[0]!, home);
  backdateLogs(home);
  const before = readSessionFiles(home);
  expect(await applyPrune(home)).toMatchObject([{ status: 'remove-refused' }]);
  expect(readSessionFiles(home)).toEqual(before);
});

test('the command shows size and cost, and deletes only with --all and --yes', async () => {
  const { home, old } = await createMigratedHome();
  expect((await runCliInProcess(['doctor', '--home', home])).stdout).toContain('1 superseded log');
  expect((await runCliInProcess(['prune', '--home', home])).stdout).toMatch(
    /kB .*would-remove[^]*also deletes the undo records/,
  );
  expect((await runCliInProcess(['prune', '--home', home, '--yes'])).status).toBe(2);
  expect(existsSync(old[0]!)).toBe(true);
  expect((await runCliInProcess(['prune', '--home', home, '--all', '--yes'])).status).toBe(0);
  expect(existsSync(old[0]!)).toBe(false);
});
