import { renameSync, utimesSync, writeFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createSessionLockFile, tryLockSession } from '../../../../core/dsh/process/session-lock.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import { createTempHome, findLogs } from '../../../support/homes.ts';
import { readText } from '../../../support/log-file.ts';
import { createHomeWithSessions, writeV4Log } from './fixtures.ts';
import { startApp, startAppWithOffer, WEEK_MS } from './harness.ts';

async function lockSession(logFile: string) {
  await createSessionLockFile(dirname(logFile));
  return tryLockSession(dirname(logFile));
}

const listStatuses = async (api) => (await api.listSessions()).map(({ status }) => status);

test('once DSH has exited, a session that was just used waits for liveWindowMs and says until when', async () => {
  const { home, fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(1));
  fixture.dshRunning = true;
  await api.approve(offer);
  expect(app.getState().queue?.waits).toEqual([{ reason: 'dsh-running', itemCount: 1 }]);

  const usedAt = Math.floor((Date.now() + fixture.clockOffsetMs) / 1000);
  utimesSync(findLogs(home)[0]!, usedAt, usedAt);
  fixture.dshRunning = false;
  const until = usedAt * 1000 + DEFAULT_SETTINGS.liveWindowMs;
  expect((await app.settle()).queue?.waits).toEqual([{ reason: 'recently-written', until, itemCount: 1 }]);
  expect(app.getTrayLabels()[0]).toMatch(/^Waiting until .*: a session was used recently$/);

  fixture.clockOffsetMs += DEFAULT_SETTINGS.liveWindowMs;
  expect(await app.settle()).toMatchObject({ queue: null, lastResult: { totals: { changed: 1 } } });
});

test('while paused, neither an approval nor a selection is vacuumed', async () => {
  const { fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(2));
  await api.setPaused({ paused: true });
  expect(await api.vacuum({ logs: offer.logs.slice(1) })).toBeNull();
  await app.performAction({ do: 'approve', id: offer.id });
  expect(fixture.notifications.at(-1)).toMatchObject({
    title: 'Approved',
    body: 'Waiting until you end the pause.',
  });
  expect(await app.settle()).toMatchObject({
    savedBytes: 0,
    queue: { waits: [{ reason: 'paused', itemCount: 2 }] },
  });
  await api.setPaused({ paused: false });
  expect(await app.settle()).toMatchObject({ savedBytes: offer.savedBytes, queue: null });
});

test('a vacuum that DSH interrupts stays queued, and no row keeps saying that DSH is running', async () => {
  const { fixture, app, api } = await startApp(createHomeWithSessions(3));
  const { files: logs } = await api.scan();
  const listProcesses = fixture.listProcesses.getMockImplementation()!;
  let callCount = 0;
  fixture.listProcesses.mockImplementation(() => {
    if (app.getState().job?.kind === 'vacuum' && ++callCount === 2) fixture.dshRunning = true;
    return listProcesses();
  });
  await api.vacuum({ logs });
  expect(app.getState().queue?.waits).toEqual([{ reason: 'dsh-running', itemCount: 3 }]);
  expect(await listStatuses(api)).toEqual(Array(3).fill('would-vacuum'));
  fixture.dshRunning = false;
  expect((await app.settle()).queue).toBeNull();
  expect(await listStatuses(api)).toEqual(Array(3).fill('vacuumed'));
});

test('beside DSH a v4 log is vacuumed and restored; a locked one and a v0 log wait for DSH to exit', async () => {
  const home = createHomeWithSessions(1);
  const [unlocked, locked] = [writeV4Log(home, 2), writeV4Log(home, 3)];
  const original = readText(unlocked.path);
  const { fixture, app, api, offer } = await startAppWithOffer(home);
  fixture.dshRunning = true;
  const lock = await lockSession(locked.path);
  await app.performAction({ do: 'approve', id: offer.id });
  expect(fixture.notifications.at(-1)!.body).toMatch(
    /^1 session was vacuumed\. The rest starts by itself\. Waiting for DSH to close\. .+ is running \(process 4242\)\.$/,
  );
  expect(app.getState().queue?.waits).toEqual([{ reason: 'dsh-running', itemCount: 2 }]);
  await api.restoreRuns(app.getState().lastVacuum!);
  expect(readText(unlocked.path)).toBe(original);
  expect(app.getState().savedBytes).toBe(0);

  await lock![Symbol.asyncDispose]();
  fixture.dshRunning = false;
  expect(await app.settle()).toMatchObject({ queue: null, lastResult: { statusCounts: { vacuumed: 2 } } });
});

test('a lock whose holder is not in the process list is retried at a stated time', async () => {
  const home = createTempHome();
  const { path } = writeV4Log(home, 1);
  const { fixture, app, api } = await startApp(home);
  const lock = await lockSession(path);
  expect(await api.vacuum({ logs: (await api.scan()).files })).toBeNull();
  const [wait] = app.getState().queue!.waits;
  expect(wait).toEqual({ reason: 'retry', until: expect.any(Number), itemCount: 1 });
  await lock![Symbol.asyncDispose]();
  fixture.clockOffsetMs = wait!.until! - Date.now();
  expect(await app.settle()).toMatchObject({ queue: null, lastResult: { totals: { changed: 1 } } });
});

test('the weekly run waits for DSH; after a week it says so once, names the desktop app and offers Scan now', async () => {
  const home = createTempHome();
  writeV4Log(home, 1);
  const { fixture, app } = await startApp(home, { enabled: true, dryRun: false });
  fixture.dshRunning = true;
  fixture.dshProcesses = [
    { pid: 77, command: ['/Applications/DeepSeek Harness.app/Contents/MacOS/DeepSeek Harness'] },
  ];
  await app.advanceWeek();
  expect(app.getState()).toMatchObject({
    savedBytes: 0,
    schedule: { wait: { reason: 'dsh-running' }, isOverdue: false },
  });
  expect(app.getTrayLabels()).toContainEqual(expect.stringMatching(/^Quit it from its tray icon/));

  await app.advanceWeek();
  await app.advanceWeek();
  expect(fixture.notifications).toMatchObject([
    {
      body: expect.stringMatching(/desktop is running \(process 77\)\. Quit it from its tray icon/),
      buttons: [{ label: 'Scan now' }],
    },
  ]);
  await app.performAction({ do: 'scan' });
  await app.performAction(fixture.notifications[1]!.buttons[0]!.action as never);
  expect(fixture.titles[2]).toMatch(/^Freed /);
});

test('a due run and a queue stay pending while the home is not mounted', async () => {
  const { home, fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(1));
  const { lastRunAt } = app.getState().schedule;
  renameSync(home, `${home}-unmounted`);
  expect(await api.approve(offer)).toBeNull();
  fixture.clockOffsetMs += WEEK_MS;
  expect(await app.settle()).toMatchObject({
    schedule: { lastRunAt, wait: { reason: 'home-unavailable' } },
    queue: { waits: [{ reason: 'home-unavailable' }] },
    failure: null,
    notices: [],
  });
  renameSync(`${home}-unmounted`, home);
  expect(await app.settle()).toMatchObject({
    queue: null,
    savedBytes: offer.savedBytes,
    schedule: { wait: null },
  });
  expect(app.getState().schedule.lastRunAt).toBeGreaterThan(lastRunAt!);
});

test('an approval given while the settings file is invalid runs once the file is corrected', async () => {
  const { fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(1));
  const path = join(fixture.configDirectory, 'config.json');
  const validText = readFileSync(path);
  writeFileSync(path, '{');
  await api.refresh();
  expect(await api.approve(offer)).toBeNull();
  expect(app.getState().queue?.waits).toEqual([{ reason: 'settings-invalid', itemCount: 1 }]);
  writeFileSync(path, validText);
  expect(await app.settle()).toMatchObject({ savedBytes: offer.savedBytes, notices: [], failure: null });
});

test('"Not now" keeps the offer in the tray menu, across a restart', async () => {
  const { fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(1));
  await api.postponeOffer(offer);
  await app.close();
  const restarted = await fixture.start();
  expect(await restarted.settle()).toMatchObject({
    status: 'idle',
    offer: { id: offer.id, isPostponed: true },
  });
  expect(restarted.getTrayLabels()).toContain('Vacuum 1 session');
  expect(await restarted.api.approve(offer)).toMatchObject({ totals: { changed: 1 } });
});

test('processes are not listed for a hidden window', async () => {
  const { fixture, app, api } = await startApp(createHomeWithSessions(1));
  await api.scan();
  await app.settle();
  using _timers = { [Symbol.dispose]: vi.useRealTimers };
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const window = app.openWindow();
  await window.api.setVisible({ isVisible: false });
  await app.settle();
  fixture.listProcesses.mockClear();
  await vi.advanceTimersByTimeAsync(60_000);
  await app.wake();
  expect(fixture.listProcesses).not.toHaveBeenCalled();
});
