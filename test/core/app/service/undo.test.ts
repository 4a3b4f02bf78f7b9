import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { vacuumAll } from '../../../support/operations.ts';
import { readTexts, snapshotTree } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { createServiceFixture } from './harness.ts';
import {
  appendTurns,
  createSession,
  damageAndRepair,
  quarantineTwoStrays,
  vacuumTwice,
} from './scenarios.ts';

async function startApp(home: string) {
  const fixture = createServiceFixture([home]);
  const app = await fixture.start();
  const { api } = app.openWindow();
  const getOperations = async () =>
    (await api.listBackups()).flatMap((log) => log.operations.map((operation) => ({ ...operation, home })));
  return { fixture, app, api, getOperations };
}

test("a row's undoId is the oldest vacuum, and the preview lists the later one", async () => {
  const { home, path } = createSession();
  await vacuumTwice(home, path);
  const { api, getOperations } = await startApp(home);
  await api.scan();
  const [newer, older] = await getOperations();
  expect(await api.listSessions()).toMatchObject([{ undoId: older!.id }]);

  const before = snapshotTree(join(home, 'sessions'));
  expect(await api.undo({ operations: [older!], preview: true })).toMatchObject({
    laterVacuumCount: 1,
    files: [{ status: 'would-restore', undoes: [{ id: newer!.id }, { id: older!.id }] }],
  });
  expect(snapshotTree(join(home, 'sessions'))).toEqual(before);

  expect(await api.undo({ operations: [newer!] })).toMatchObject({
    laterVacuumCount: 0,
    totals: { changed: 1 },
  });
  expect(await api.undo({ operations: [newer!] })).toMatchObject({ files: [{ status: 'restore-refused' }] });
  expect(await getOperations()).toEqual([older]);
});

test("a row's undoId does not reach past a repair", async () => {
  const { home, path } = createSession();
  await vacuumAll(home);
  await damageAndRepair(home, path);
  const { api, getOperations } = await startApp(home);
  await api.scan();
  expect((await api.listSessions())[0]!.undoId).toBeUndefined();

  appendTurns(path, 3);
  await vacuumAll(home);
  await api.scan();
  const operations = await getOperations();
  expect(operations.map(({ operation }) => operation)).toEqual(['vacuum', 'repair', 'vacuum']);
  expect((await api.listSessions())[0]!.undoId).toBe(operations[0]!.id);
});

test("a notification's Undo does not undo a later vacuum", async () => {
  const { home, path } = createSession();
  const [run] = await vacuumTwice(home, path);
  const before = readTexts(home);
  const { fixture, app } = await startApp(home);
  await app.performAction({ do: 'undo', runs: [{ home, run }] });
  expect(readTexts(home)).toEqual(before);
  expect(fixture.notifications).toMatchObject([
    { view: 'history', body: expect.stringMatching(/^1 later vacuum would be undone/) },
  ]);
});

test("the tray's Undo leaves out a log that was repaired since, and says so", async () => {
  const { home, path } = createSession();
  const other = makeLog(home, 'small', { seed: 2 });
  const { fixture, app, api } = await startApp(home);
  const { runs } = (await api.vacuum({ logs: (await api.scan()).files }))!;
  await damageAndRepair(home, path);
  appendTurns(path, 5);
  const expected = readFileSync(path);

  await app.performAction({ do: 'undo', runs });
  expect(readFileSync(path).equals(expected)).toBe(true);
  expect((await api.listBackups()).filter(({ id, restorable }) => id === other.id && restorable)).toEqual([]);
  expect(fixture.notifications).toMatchObject([
    {
      title: 'Vacuum partly undone',
      body: expect.stringMatching(/^1 session was restored\. 1 skipped: It was repaired afterwards/),
    },
  ]);
});

test('later turns need discardLaterTurns, and deleting their only copy needs force', async () => {
  const { home, path } = createSession();
  const damagedBytes = await damageAndRepair(home, path);
  appendTurns(path, 5);
  const before = readTexts(home);
  const { api, getOperations } = await startApp(home);
  const operations = await getOperations();
  expect((await api.undo({ operations })).files).toMatchObject([
    { status: 'restore-refused', reason: 'later-turns', laterTurns: 5 },
  ]);
  expect(readTexts(home)).toEqual(before);

  await api.undo({ operations, discardLaterTurns: true });
  expect(readFileSync(path).equals(damagedBytes)).toBe(true);
  expect((await api.getState()).damaged).toBe(1);

  const logs = await api.listBackups();
  expect(logs).toMatchObject([{ holdsOnlyCopy: true }]);
  expect((await api.forget({ logs, what: 'originals' })).files).toMatchObject([{ reason: 'only-copy' }]);
  expect(await api.listBackups()).toEqual(logs);
  expect((await api.forget({ logs, what: 'originals', force: true })).files).toMatchObject([
    { status: 'removed' },
  ]);
});

test.each([0, 1])(
  'undo puts back quarantine entry %i of two with the same name, and no other',
  async (index) => {
    const { home } = createSession();
    const paths = await quarantineTwoStrays(home);
    const { api } = await startApp(home);
    const entry = (await api.listQuarantined()).find(({ path }) => join(home, path) === paths[index]);
    await api.undo({ operations: [{ home, id: entry!.key }] });
    expect(paths.filter((path) => existsSync(path))).toEqual([paths[index]]);
  },
);
