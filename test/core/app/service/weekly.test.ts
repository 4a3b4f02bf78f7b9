import { mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRuns } from '../../../../core/store/run-log/run-log.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import { damageLog } from '../../../support/damage.ts';
import { findLogs, listTemporaryFiles, readTexts, snapshotTree } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { createHomeWithSessions } from './fixtures.ts';
import { createServiceFixture, WEEK_MS } from './harness.ts';
import { waitUntil } from '../../../support/wait-until.ts';

const listLoggedOperations = async (home: string) =>
  (await readRuns(home, DEFAULT_SETTINGS)).map(({ operation }) => operation).reverse();

async function runFirstWeek(sessions = 2, settings = {}) {
  const home = createHomeWithSessions(sessions);
  const before = readTexts(home);
  const fixture = createServiceFixture([home], { enabled: true, ...settings });
  const app = await fixture.start();
  await app.advanceWeek();
  const listChangedLogs = () =>
    Object.entries(readTexts(home)).filter(([path, text]) => path in before && before[path] !== text);
  return { home, fixture, app, listChangedLogs, id: app.getState().offer?.id as string };
}

test('by default the weekly run checks health, measures and asks', async () => {
  const { home, fixture, app, listChangedLogs } = await runFirstWeek();
  expect(await listLoggedOperations(home)).toEqual(['doctor', 'scan', 'clean']);
  expect(fixture.titles).toEqual([expect.stringMatching(/^Free .* from 2 sessions\?$/)]);
  expect(app.getState()).toMatchObject({ status: 'approval', firstRun: false });
  expect(listChangedLogs()).toEqual([]);
});

test('with nothing worth saving there is no notification', async () => {
  const { fixture, app } = await runFirstWeek(1, { minChunkRows: 1e9, minSavingBytes: 1e9 });
  expect(fixture.titles).toEqual([]);
  expect(app.getState()).toMatchObject({ status: 'idle', schedule: { lastRunAt: expect.any(Number) } });
});

test('an approval survives a restart, waits for DSH, and covers no later session', async () => {
  const { home, fixture, app, listChangedLogs, id } = await runFirstWeek();
  fixture.dshRunning = true;
  await app.performAction({ do: 'approve', id });
  expect(fixture.titles.at(-1)).toBe('Approved');
  expect(app.getState().status).toBe('waiting');
  await app.close();

  const later = makeLog(home, 'small', { seed: 9 });
  const untouched = snapshotTree(join(later.path, '..'));
  const restarted = await fixture.start();
  expect(listChangedLogs()).toEqual([]);
  fixture.dshRunning = false;
  await restarted.wake();

  expect(listChangedLogs()).toHaveLength(2);
  expect(snapshotTree(join(later.path, '..'))).toEqual(untouched);
  expect(restarted.getState()).toMatchObject({ offer: null, queue: null, status: 'idle' });
  expect(fixture.titles.slice(2)).toEqual([expect.stringMatching(/^Freed /)]);
});

test('approved logs are checked again: a deleted one is left out, a recently written one waits for liveWindowMs', async () => {
  const { home, fixture, app, listChangedLogs, id } = await runFirstWeek(3);
  const [deleted, fresh] = findLogs(home);
  rmSync(join(deleted!, '..'), { recursive: true });
  const now = new Date(Date.now() + fixture.clockOffsetMs);
  utimesSync(fresh!, now, now);

  expect(await app.api.approve({ id })).toMatchObject({ totals: { changed: 1, failed: 0 } });
  await app.wake();
  expect(listChangedLogs()).toHaveLength(1);
  fixture.clockOffsetMs += DEFAULT_SETTINGS.liveWindowMs + 1000;
  await app.wake();
  expect(listChangedLogs()).toHaveLength(2);
  expect(app.getState().queue).toBeNull();
});

test("last week's notification does not approve this week's offer", async () => {
  const { fixture, app, listChangedLogs, id } = await runFirstWeek();
  await app.advanceWeek();
  await app.performAction({ do: 'approve', id });
  expect(listChangedLogs()).toEqual([]);
  expect(fixture.titles.at(-1)).toMatch(/^Free /);
  await expect(app.api.approve({ id })).rejects.toThrow('replaced');
});

test('a pause postpones an approved vacuum', async () => {
  const { fixture, app, listChangedLogs, id } = await runFirstWeek();
  fixture.dshRunning = true;
  expect(await app.api.approve({ id })).toBeNull();
  await app.performAction({ do: 'pause', paused: true });
  fixture.dshRunning = false;
  await app.wake();
  expect(listChangedLogs()).toEqual([]);
  await app.performAction({ do: 'pause', paused: false });
  await waitUntil(() => expect(listChangedLogs()).toHaveLength(2));
});

test('with dryRun off it vacuums up to the cap, and skips logs that the user restored', async () => {
  const { fixture, app, listChangedLogs } = await runFirstWeek(3, { dryRun: false, maxFilesPerRun: 2 });
  const first = listChangedLogs().map(([path]) => path);
  expect(first).toHaveLength(2);
  await app.performAction(fixture.notifications[0]!.buttons[0]!.action as never);
  expect(listChangedLogs()).toEqual([]);

  await app.advanceWeek();
  expect(listChangedLogs().map(([path]) => first.includes(path))).toEqual([false]);
});

test('DSH starting in the middle stops the run with every log intact; it resumes when DSH closes', async () => {
  const home = createHomeWithSessions(12);
  const before = readTexts(home);
  const fixture = createServiceFixture([home], { enabled: true, dryRun: false });
  const app = await fixture.start();
  const listProcesses = fixture.listProcesses.getMockImplementation()!;
  let pollCount = 0;
  fixture.listProcesses.mockImplementation(() => {
    if (app.getState().job?.kind === 'vacuum' && ++pollCount === 2) fixture.dshRunning = true;
    return listProcesses();
  });
  await app.advanceWeek();
  expect(app.getState()).toMatchObject({ status: 'waiting', failure: null, schedule: { lastRunAt: null } });
  expect(listTemporaryFiles(home)).toEqual([]);
  expect(fixture.notifications.map(({ body }) => body).join()).not.toContain('try again');

  fixture.dshRunning = false;
  await app.wake();
  const logs = await app.api.listBackups();
  expect(logs).toHaveLength(12);
  const operations = logs.map((log) => ({ home, id: log.operations[0]!.id }));
  await app.api.undo({ operations });
  expect(readTexts(home)).toEqual(before);
});

test('a run interrupted by quitting is retried; one that the user cancels is not', async () => {
  const fixture = createServiceFixture([createHomeWithSessions(3)], { enabled: true });
  const quitting = await fixture.start();
  fixture.clockOffsetMs += WEEK_MS;
  const running = quitting.wake();
  while (!quitting.getState().job) await new Promise(setImmediate);
  await Promise.all([quitting.close(), running]);
  expect(quitting.getState().schedule.lastRunAt).toBeNull();

  const app = await fixture.start();
  await app.api.postponeOffer(app.getState().offer!);
  const cancelled = app.advanceWeek();
  while (!app.getState().job) await new Promise(setImmediate);
  await Promise.all([app.api.cancel(), cancelled]);
  expect(app.getState()).toMatchObject({ status: 'idle', schedule: { wait: null } });
});

test.each(['DSH starts', 'the user pauses'])('a measuring run stops and stays due when %s', async (cause) => {
  const fixture = createServiceFixture([createHomeWithSessions(20)], { enabled: true, maxFilesPerRun: 12 });
  const app = await fixture.start();
  const running = app.advanceWeek();
  while (!app.getState().job) await new Promise(setImmediate);
  if (cause === 'DSH starts') {
    fixture.dshRunning = true;
    app.openWindow();
  } else await app.api.setPaused({ paused: true });
  await running;
  expect(app.getState()).toMatchObject({ offer: null, failure: null, schedule: { lastRunAt: null } });

  fixture.dshRunning = false;
  await app.api.setPaused({ paused: false });
  await app.wake();
  expect(app.getState().offer?.logs).toHaveLength(12);
});

test('damage is reported once and never repaired automatically; a repair clears it', async () => {
  const home = createHomeWithSessions(1);
  damageLog(home, 'duplicate-row');
  const before = snapshotTree(join(home, 'sessions'));
  const fixture = createServiceFixture([home], { enabled: true });
  const app = await fixture.start();
  await app.advanceWeek();
  await app.advanceWeek();
  expect(fixture.titles).toEqual(['1 problem found in your sessions']);
  expect(snapshotTree(join(home, 'sessions'))).toEqual(before);
  await app.close();

  const { api, getState } = await fixture.start();
  expect(getState()).toMatchObject({ status: 'attention', damaged: 1 });
  await api.checkHealth();
  await api.repair({ logs: await api.listFindings() });
  expect(getState()).toMatchObject({ status: 'idle', damaged: 0 });
});

test('a failure is shown and kept over a restart, and the next home is still done', async () => {
  const [broken, healthy] = [createHomeWithSessions(1), createHomeWithSessions(1)];
  mkdirSync(join(broken, 'dsh-vacuum/lock'), { recursive: true });
  const fixture = createServiceFixture([broken, healthy], { enabled: true, dryRun: false });
  const app = await fixture.start();
  await app.advanceWeek();
  expect(fixture.notifications).toMatchObject([
    { body: expect.stringMatching(/1 session was vacuumed.*see the error/) },
  ]);
  await app.close();

  const { api, getState } = await fixture.start();
  expect(getState()).toMatchObject({ status: 'attention', failure: { kind: 'vacuum', outcome: 'error' } });
  await api.dismissFailure();
  expect(getState().status).toBe('idle');
});

test('the app and `ui` together make one run, and the app notifies whichever process ran it', async () => {
  const home = createHomeWithSessions(2);
  const fixture = createServiceFixture([home], { enabled: true });
  const [app, ui] = await Promise.all([fixture.start(), fixture.start({ inBrowser: true })]);
  fixture.clockOffsetMs += WEEK_MS;
  await Promise.all([ui.wake(), app.wake()]);
  await waitUntil(() => expect(app.getState().offer).toEqual(ui.getState().offer));
  await Promise.all([ui.wake(), app.wake()]);
  expect(await listLoggedOperations(home)).toEqual(['doctor', 'scan', 'clean']);
  expect(fixture.titles).toHaveLength(1);
});

test('while the settings file is invalid nothing is written, and a due run is not lost', async () => {
  const home = createHomeWithSessions(1);
  const fixture = createServiceFixture([home], { enabled: true });
  await (await fixture.start()).close();
  const settings = join(fixture.configDirectory, 'config.json');
  writeFileSync(settings, '{"enabled": true,');
  fixture.clockOffsetMs += WEEK_MS;

  const app = await fixture.start();
  expect(app.getState()).toMatchObject({ status: 'attention', notices: [{ kind: 'settings-set-aside' }] });
  expect(await listLoggedOperations(home)).toEqual([]);
  writeFileSync(settings, JSON.stringify({ enabled: true, startDelayMs: 0, homes: [home] }));
  await waitUntil(async () => expect(await listLoggedOperations(home)).toEqual(['doctor', 'scan', 'clean']));
});
