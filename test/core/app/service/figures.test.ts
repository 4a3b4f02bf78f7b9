import { copyFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { damageLog } from '../../../support/damage.ts';
import { computeTreeSize, createTempDirectory, createTempHome, findLogs } from '../../../support/homes.ts';
import { backdateFile } from '../../../support/log-file.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { waitUntil } from '../../../support/wait-until.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { createTestContext } from '../../../support/context.ts';
import { createHomeWithSessions, writeV4Log } from './fixtures.ts';
import { createServiceFixture, startApp, startAppWithOffer } from './harness.ts';
import { importIntoDatabase } from './scenarios.ts';

const measureSessions = (home: string) => computeTreeSize(join(home, 'sessions'));

test('after a vacuum is restored, its saving can be freed again', async () => {
  const { app, api } = await startApp(createHomeWithSessions(2));
  const { files: logs, totals } = await api.scan();
  const { runs } = (await api.vacuum({ logs }))!;
  expect(await app.settle()).toMatchObject({ reclaimableBytes: 0, savedBytes: totals.savedBytes });
  await api.restoreRuns({ runs });
  const { reclaimableBytes, ...state } = await app.settle();
  expect(state).toMatchObject({ savedBytes: 0, unmeasuredCount: 0 });
  expect(await api.listSessions()).toMatchObject(
    Array(2).fill({ status: 'skipped-restored', isVacuumed: false }),
  );
  expect(await api.vacuum({ logs })).toMatchObject({ totals: { changed: 2, savedBytes: reclaimableBytes } });
});

test('deleting undo data raises the space saved, and the rows stay vacuumed, also after a restart', async () => {
  const { home, fixture, app, api } = await startApp(createHomeWithSessions(2));
  const bytesBefore = measureSessions(home);
  const { files: logs } = await api.scan();
  await api.vacuum({ logs });
  const { savedBytes } = app.getState();
  await api.forget({ logs, what: 'everything' });
  expect(app.getState().savedBytes).toBeGreaterThan(savedBytes);
  await app.close();

  rmSync(join(fixture.configDirectory, 'state.json'));
  const restarted = await fixture.start();
  await restarted.api.scan();
  expect(restarted.getState().savedBytes).toBe(bytesBefore - measureSessions(home));
  expect(await restarted.api.listSessions()).toMatchObject(
    Array(2).fill({ status: 'vacuumed', isVacuumed: true, undoId: undefined }),
  );
});

test('keeping originals measures the offer again, and the offer, the result and the tray say that it uses more', async () => {
  const { home, fixture, app, api, offer } = await startAppWithOffer(createHomeWithSessions(2));
  const bytesBefore = measureSessions(home);
  await api.updateSettings({ keepOriginal: true });
  const remeasured = (await app.settle()).offer!;
  expect(fixture.titles).toHaveLength(1);
  expect(app.getTrayLabels()[0]).toMatch(/^A vacuum would use \d.* more$/);

  await app.performAction({ do: 'approve', id: offer.id });
  expect(fixture.titles.at(-1)).toMatch(/^Vacuum 2 sessions\? It uses \d.* more\.$/);
  expect(measureSessions(home)).toBe(bytesBefore);
  await app.performAction({ do: 'approve', id: remeasured.id });
  expect(remeasured.savedBytes).toBe(bytesBefore - measureSessions(home));
  expect(fixture.titles.at(-1)).toMatch(/originals use \d.* more$/);
  expect(app.getTrayLabels()).toContainEqual(expect.stringMatching(/^Kept originals use \d/));
});

test('a link to a managed home is refused, and is ignored if the file lists it', async () => {
  const home = createHomeWithSessions(1);
  const link = join(createTempDirectory(), 'link');
  symlinkSync(home, link, 'junction');
  const { api } = await startApp(home);
  await expect(api.updateSettings({ homes: [home, link] })).rejects.toMatchObject({
    issues: [{ key: 'homes', code: 'duplicate-home', received: link, detail: home }],
  });
  const app = await createServiceFixture([home, link]).start();
  await app.api.scan();
  expect(await app.api.listSessions()).toMatchObject([{ home }]);
});

test('a cancelled scan lists every log, counts the unmeasured ones, and is not restarted', async () => {
  const { app, api } = await startApp(createHomeWithSessions(3));
  await Promise.all([api.scan(), waitForJob(app).then(api.cancel)]);
  expect(await app.settle()).toMatchObject({ scannedAt: null, unmeasuredCount: 3, cancelledKinds: ['scan'] });
  expect(await api.listSessions()).toMatchObject(
    Array(3).fill({ isMeasured: false, bytes: expect.any(Number) }),
  );
  await api.scan();
  expect(app.getState()).toMatchObject({ unmeasuredCount: 0, cancelledKinds: [] });
});

async function waitForJob(app) {
  while (!app.getState().job) await new Promise(setImmediate);
}

test('an open window follows sessions that are added, removed, migrated and vacuumed by other programs', async () => {
  const { home, app, api } = await startApp(createHomeWithSessions(2));
  await api.scan();
  app.openWindow();
  const [removed, migrated] = findLogs(home);
  rmSync(dirname(removed!), { recursive: true });
  const { totals } = await vacuumAll(home);
  copyFileSync(migrated!, join(dirname(migrated!), 'session.v4.jsonl.zstd'));
  makeLog(home, 'small', { seed: 7, title: 'Added' });

  await waitUntil(async () =>
    expect(await api.listSessions()).toMatchObject([
      { title: 'Added', status: 'would-vacuum' },
      { version: 0, status: 'vacuumed', superseded: true },
      { version: 4 },
    ]),
  );
  expect(app.getState()).toMatchObject({ savedBytes: totals.savedBytes, lastVacuum: { runs: [{ home }] } });
});

test('without a window, the offer and the count of damaged logs follow the CLI', async () => {
  const home = createHomeWithSessions(1);
  damageLog(home, 'duplicate-row');
  makeLog(home, 'small', { seed: 2 });
  const { app } = await startAppWithOffer(home);
  expect(app.getState()).toMatchObject({ damaged: 1, offer: { logs: { length: 1 } } });
  await runRepair(createTestContext(home), { shouldApply: true, all: true });
  findLogs(home).forEach(backdateFile);
  await vacuumAll(home);
  await waitUntil(() => expect(app.getState()).toMatchObject({ damaged: 0, offer: null, status: 'idle' }));
});

test.each(['vacuum', 'repair', 'deleteSessions'] as const)(
  '%s names a session that was removed after the scan',
  async (method) => {
    const { home, api } = await startApp(createHomeWithSessions(1));
    const { path } = (await api.scan()).files[0]!;
    rmSync(dirname(join(home, path)), { recursive: true });
    expect(await api[method]({ logs: [{ home, path }] })).toMatchObject({
      missingLogs: [{ home, path }],
      skipCounts: { 'session-missing': 1 },
    });
    expect(await api.listSessions()).toEqual([]);
  },
);

test('a repair that quarantines is counted as a quarantine, and the entry keeps its title', async () => {
  const home = createHomeWithSessions(1);
  copyFileSync(findLogs(home)[0]!, join(dirname(findLogs(home)[0]!), '../session.jsonl.zstd'));
  backdateFile(join(dirname(findLogs(home)[0]!), '../session.jsonl.zstd'));
  const { api } = await startApp(home);
  await api.checkHealth();
  const { statusCounts } = await api.repair({ logs: await api.listFindings() });
  expect(statusCounts).toEqual({ quarantined: 1 });
  expect(await api.listQuarantined()).toMatchObject([{ title: 'Secret plan 1', cwd: '/tmp' }]);
});

test('an original whose log was deleted after the scan is reported as the only copy', async () => {
  const { home, api } = await startApp(createHomeWithSessions(1), { keepOriginal: true });
  const { files: logs } = await api.scan();
  await api.vacuum({ logs });
  rmSync(findLogs(home)[0]!);
  expect(await api.getBackupTotals()).toMatchObject({ logCount: 1, onlyCopyCount: 1 });
  expect(await api.forget({ logs, what: 'originals' })).toMatchObject({ skipCounts: { 'only-copy': 1 } });
});

test('the .segments directory and a database file are not rows', async () => {
  const home = createHomeWithSessions(1);
  importIntoDatabase(home, 'another session');
  writeFileSync(join(home, 'sessions/sessions.db'), '');
  const { api } = await startApp(home);
  await api.scan();
  expect(await api.listSessions()).toMatchObject([{ title: 'Secret plan 1' }]);
});

test('an offer of v4 logs promises fewer stream fragments, not fewer events', async () => {
  const home = createTempHome();
  writeV4Log(home, 1);
  const { fixture } = await startAppWithOffer(home);
  expect(fixture.notifications[0]!.body).toMatch(
    /^DSH will load the same events, with \d+% fewer stream fragments/,
  );
});

test('runs, their files and kept files are paged', async () => {
  const { home, api } = await startApp(createHomeWithSessions(3));
  const { files: logs } = await api.scan();
  await api.vacuum({ logs: logs.slice(0, 2) });
  await api.vacuum({ logs: logs.slice(2) });
  const runs = await api.listRuns();
  expect(runs.map(({ fileCount }) => fileCount)).toEqual([1, 2]);
  expect(await api.listRuns({ offset: 1, limit: 5 })).toEqual(runs.slice(1));
  expect(await api.listRunFiles({ home, run: runs[1]!.run, offset: 1, limit: 1 })).toEqual(
    runs[1]!.files.slice(1),
  );
  expect(await api.listBackups({ offset: 1, limit: 1 })).toEqual((await api.listBackups()).slice(1, 2));
  expect(await api.getBackupTotals()).toMatchObject({ logCount: 3 });
});
