import { hash } from 'node:crypto';
import { utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runQuarantine } from '../../../../core/operations/repair/run-quarantine.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { type ContextOverrides, createTestContext } from '../../../support/context.ts';
import { snapshotTree, createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { listStatuses, vacuumHome } from '../../../support/operations.ts';

const applyRepair = (home: string, context?: ContextOverrides) =>
  runRepair(createTestContext(home, context), { shouldApply: true });

function createFutureLog() {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  writeBackdatedFile(path, Buffer.alloc(64), 'a');
  utimesSync(path, new Date('2099-01-01'), new Date('2099-01-01'));
  return home;
}

test('a future mtime is reported as future-mtime, and blocks only while the ctime is in the live window', async () => {
  const home = createFutureLog();
  const skipped = [
    { status: 'skipped-live', reason: 'future-mtime', message: expect.stringContaining('2099-01-01') },
  ];
  expect((await vacuumHome(home)).files).toMatchObject(skipped);
  expect((await applyRepair(home)).files).toMatchObject(skipped);
  expect(listStatuses(await applyRepair(home, { now: () => Date.now() + 3_600_000 }))).toEqual(['repaired']);
});

test('with no live window, repair accepts a future mtime', async () => {
  expect(listStatuses(await applyRepair(createFutureLog(), { settings: { liveWindowMs: 0 } }))).toEqual([
    'repaired',
  ]);
});

test('repair moves nothing that was written within the live window', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  writeFileSync(path, '');
  writeFileSync(join(dirname(path), '../stray.jsonl'), '{}');
  expect(listStatuses(await applyRepair(home))).toEqual(['skipped-live', 'skipped-live']);
});

test("a session in DSH's SQLite store is excluded from vacuum, repair and quarantine", async () => {
  const home = createTempHome();
  const { path, id } = makeLog(home, 'small');
  writeBackdatedFile(path, Buffer.alloc(64), 'a');
  writeBackdatedFile(join(home, `sessions/.segments/${hash('sha256', id)}.json`), '{}');
  const before = snapshotTree(join(home, 'sessions'));
  const request = { shouldApply: true, sessions: [id] };
  for (const run of [
    () => vacuumHome(home, request),
    () => runRepair(createTestContext(home), request),
    () => runQuarantine(createTestContext(home), request),
  ])
    expect((await run()).files).toMatchObject([
      { status: 'unsupported', reason: 'in-database', inDatabase: true },
    ]);
  expect(snapshotTree(join(home, 'sessions'))).toEqual(before);
});
