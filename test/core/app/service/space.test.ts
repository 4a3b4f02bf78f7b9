import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import {
  backdateLogs,
  computeTreeSize,
  createTempDirectory,
  findLogs,
  readTexts,
} from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import {
  addLeftovers,
  computeDshDigests,
  writeAgedFile,
  writeSubagent,
} from '../../operations/cleanup/support.ts';
import { createHomeWithSessions } from './fixtures.ts';
import { startApp, startAppWithOffer } from './harness.ts';
import { createSession } from './scenarios.ts';

const DAY_MS = 86_400_000;

function createHomeWithLeftovers(sessionCount = 2) {
  const home = createHomeWithSessions(sessionCount);
  addLeftovers(home, findLogs(home)[0]!);
  writeAgedFile(home, 'cache/attachments/request-images/image', Buffer.alloc(300_000));
  return home;
}

test('one approval vacuums and cleans, frees the offered figure, and leaves nothing to offer', async () => {
  const { fixture, app, api, offer } = await startAppWithOffer(createHomeWithLeftovers(14));
  expect(fixture.notifications).toMatchObject([
    {
      title: expect.stringMatching(/^Free \d.*B\?$/),
      body: expect.stringMatching(/emptied after 30 days.*1 subagent or side session/),
    },
  ]);
  expect(offer.logs).toHaveLength(14);
  expect(offer.savedBytes).toBe(
    offer.vacuum.savedBytes + sumBy([...offer.cleanup], (part) => part.savedBytes),
  );
  expect(await api.listOfferedCleanup({ task: 'orphan-sessions', offset: 0, limit: 9 })).toMatchObject([
    { path: expect.stringMatching(/orphan$/) },
  ]);

  await app.performAction({ do: 'approve', id: offer.id });
  const { savedBytes, trashedBytes } = offer;
  expect(app.getState()).toMatchObject({
    queue: null,
    offer: null,
    lastResult: { totals: { savedBytes, trashedBytes } },
  });
  expect(fixture.notifications[1]!.body).toMatch(
    /^14 sessions were vacuumed\..* is freed when it is emptied\.$/,
  );
  await app.advanceWeek();
  expect(app.getState().offer).toBeNull();
});

test("the notification's Undo restores the vacuumed logs and the trashed files", async () => {
  const home = createHomeWithLeftovers();
  const texts = readTexts(home);
  const { fixture, app, api, offer } = await startAppWithOffer(home);
  await app.performAction({ do: 'approve', id: offer.id });
  await app.performAction(fixture.notifications[1]!.buttons[0]!.action as never);
  expect(readTexts(home)).toEqual(texts);
  expect(await api.getTrashTotals()).toEqual({ itemCount: 0, bytes: 0 });
});

test('a superseded generation is offered for cleanup only, and takes no slot of maxFilesPerRun', async () => {
  const home = createHomeWithSessions(2);
  const currentLogs = await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  const { app, api, offer } = await startAppWithOffer(home, { maxFilesPerRun: 2 });
  expect(offer.cleanup).toMatchObject([{ task: 'superseded-generations', itemCount: 2 }]);
  expect(offer.logs.map(({ path }) => join(home, path)).sort()).toEqual(currentLogs.toSorted());
  const { savedBytes, trashedBytes } = offer;
  expect(await api.approve({ id: offer.id })).toMatchObject({ totals: { savedBytes, trashedBytes } });
  expect(await app.settle()).toMatchObject({ offer: null, queue: null, reclaimableBytes: 0 });
});

test('with dryRun off only the vacuum is automatic, and the cleanup is offered', async () => {
  const home = createHomeWithLeftovers();
  const paths = Object.keys(computeDshDigests(home));
  const { app, offer } = await startAppWithOffer(home, { dryRun: false });
  await app.advanceWeek();
  expect(app.getState().savedBytes).toBeGreaterThan(0);
  expect(paths.filter((path) => !existsSync(join(home, path)))).toEqual([]);
  expect(offer.logs).toEqual([]);
  expect(offer.cleanup.map(({ task }) => task)).toContain('orphan-sessions');
});

test('a cleanup waits for DSH, and removes only what was previewed', async () => {
  const { home, fixture, app, api } = await startApp(createHomeWithLeftovers());
  fixture.dshRunning = true;
  const items = (await api.previewCleanup()).files.filter(({ task }) => task === 'orphan-sessions');
  expect(await api.clean({ items: items as never })).toBeNull();
  expect(app.getState().queue).toMatchObject({
    trashedBytes: items[0]!.trashedBytes,
    waits: [{ reason: 'dsh-running' }],
  });
  const later = writeSubagent(home, 'later-orphan', 'deleted');
  fixture.dshRunning = false;
  expect((await app.settle()).queue).toBeNull();
  expect(await api.listTrash()).toMatchObject([{ id: 'orphan' }]);
  expect(existsSync(later)).toBe(true);
});

test('usage accounts for every byte of the home', async () => {
  const { home, api } = await startApp(createHomeWithLeftovers());
  await api.previewCleanup();
  const [usage] = await api.getUsage();
  expect(usage!.bytes).toBe(computeTreeSize(home));
  expect(
    usage!.categories.find(({ category }) => category === 'caches')!.freeableBytes,
  ).toBeGreaterThanOrEqual(300_000);
});

test('a deleted session is listed in the trash with its title, and is restored with its subagent', async () => {
  const { home, id } = createSession();
  writeSubagent(home, 'child', id);
  const digests = computeDshDigests(home);
  const { api } = await startApp(home);
  const logs = (await api.scan()).files.filter((file) => file.id === id);
  expect(await api.deleteSessions({ logs })).toMatchObject({ statusCounts: { trashed: 2 }, missingLogs: [] });
  expect(await api.listSessions()).toEqual([]);
  expect(await api.listRuns()).toMatchObject([{ operation: 'delete', restorable: true }]);
  const entry = (await api.listTrash()).find((item) => item.id === id)!;
  expect(entry).toMatchObject({ title: 'Alpha' });
  await api.undo({ operations: [{ home, id: entry.key }] });
  expect(computeDshDigests(home)).toEqual(digests);
});

test.each([
  ['trash', 'deleteSessions', 'listTrash'],
  ['quarantine', 'quarantine', 'listQuarantined'],
] as const)('emptying the %s deletes only the entries that the user saw', async (what, remove, list) => {
  const { home, api } = await startApp(createHomeWithSessions(2));
  const [first, second] = (await api.scan()).files;
  await api[remove]({ logs: [first!] });
  const entries = (await api[list]()).map(({ key }) => ({ home, id: key }));
  await api[remove]({ logs: [second!] });
  expect(await api.deletePermanently({ what, entries })).toMatchObject({ statusCounts: { removed: 1 } });
  expect(await api[list]()).toMatchObject([{ id: second!.id }]);
});

test('the trash expires after trashRetentionDays, with the schedule off and DSH running', async () => {
  const { fixture, app, api } = await startApp(createHomeWithSessions(2), { trashRetentionDays: 4 });
  await api.deleteSessions({ logs: (await api.scan()).files.slice(1) });
  fixture.dshRunning = true;
  const itemCounts: number[] = [];
  for (let day = 1; day <= 4; day++) {
    fixture.clockOffsetMs += DAY_MS + 1000;
    await app.wake();
    itemCounts.push((await api.getTrashTotals()).itemCount);
  }
  expect(itemCounts).toEqual([1, 1, 1, 0]);
});

test('a move changes the project of the row, and History undoes it', async () => {
  const { app, api } = await startApp(createHomeWithSessions(1));
  const to = createTempDirectory('project');
  expect(await api.moveSessions({ logs: (await api.scan()).files, to })).toMatchObject({
    statusCounts: { moved: 1 },
    missingLogs: [],
  });
  await app.settle();
  expect(await api.listSessions()).toMatchObject([{ cwd: to }]);
  const runs = await api.listRuns();
  expect(runs).toMatchObject([{ operation: 'move', restorable: true }]);
  await api.restoreRuns({ runs });
  await app.settle();
  expect(await api.listSessions()).toMatchObject([{ cwd: '/tmp' }]);
});

test('rows have the data for the filters, and follow workspace.json', async () => {
  const { home, id } = createSession();
  writeSubagent(home, 'child', id);
  const { app, api } = await startApp(home);
  await api.scan();
  writeBackdatedFile(
    join(home, 'storages/workspace.json'),
    JSON.stringify({ global: { archivedSessionIds: [id] } }),
  );
  await app.settle();
  expect(await api.listSessions()).toMatchObject([
    { session: { id, isArchived: true, isBlank: false, lastUsedAt: expect.any(Number) } },
    { session: { id: 'child', origin: 'subagent', parentSession: id, isArchived: false } },
  ]);
});

test('search results arrive in pages, and a new search replaces the previous one', async () => {
  const { home, api } = await startApp(createHomeWithSessions(1));
  for (let index = 0; index < 24; index++) writeSubagent(home, `child-${index}`, 'parent');
  const query = (await api.readPage({ home, path: 'sessions/--p--/child-0/session.jsonl.zstd' })).messages[0]!
    .blocks[0]!.text;
  const replaced = await api.searchMessages({ query });
  let page = await api.searchMessages({ query });
  await expect(api.searchMessages({ query, continuation: replaced.continuation! })).rejects.toThrow(
    'replaced',
  );
  const results = [...page.results];
  while (page.continuation !== null) {
    page = await api.searchMessages({ query, continuation: page.continuation });
    results.push(...page.results);
  }
  expect(results.filter(({ id, matchCount }) => id.startsWith('child-') && matchCount > 0)).toHaveLength(24);
});
