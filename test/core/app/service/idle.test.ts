import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { resolveSystemLanguage } from '../../../../core/app/protocol/language.ts';
import { findHomes } from '../../../../core/app/service/home-discovery.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import { snapshotTree } from '../../../support/homes.ts';
import { createHomeWithSessions } from './fixtures.ts';
import { createServiceFixture } from './harness.ts';

const VERSION_1 = join(import.meta.dirname, '../../../fixtures/app-state/version-1.json');

afterEach(() => vi.useRealTimers());

test('a fresh install starts no timer, lists no process and stores nothing', async () => {
  const home = createHomeWithSessions(1);
  const before = snapshotTree(home);
  const fixture = createServiceFixture([home]);
  vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval'] });
  const app = await fixture.start();
  expect(vi.getTimerCount()).toBe(0);
  expect(fixture.listProcesses).not.toHaveBeenCalled();
  expect(app.getState()).toMatchObject({
    firstRun: true,
    status: 'off',
    homes: [{ path: home, exists: true }],
  });

  await app.openWindow().api.getState();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(fixture.listProcesses.mock.calls.length).toBeLessThanOrEqual(1);
  expect(snapshotTree(home)).toEqual(before);
  expect(readdirSync(fixture.configDirectory)).toEqual(['config.json', 'logs']);
});

test('a state file of version 1 opens, and what a later release added to it is kept', async () => {
  const fixture = createServiceFixture(['/home/user/.dsh']);
  fixture.dshRunning = true;
  const path = join(fixture.configDirectory, 'state.json');
  const [{ path: home }] = (await fixture.start()).getState().homes;
  const stored = readFileSync(VERSION_1, 'utf8').replaceAll('"/home/user/.dsh"', JSON.stringify(home));
  writeFileSync(path, JSON.stringify({ ...JSON.parse(stored), addedLater: 1 }));

  const app = await fixture.start();
  expect(app.getState()).toMatchObject({
    notices: [],
    savedBytes: 9000,
    damaged: 1,
    offer: { savedBytes: 4000, logs: [{ home }] },
  });
  await app.api.setPaused({ paused: true });
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({
    addedLater: 1,
    paused: true,
    lastVacuum: { runs: [{ run: '0123456789ab' }] },
  });
});

test('a state file above the 1 MiB limit of other JSON files opens', async () => {
  const fixture = createServiceFixture([createHomeWithSessions(0)]);
  const state = { version: 1, paused: true, padding: 'x'.repeat(2 ** 21) };
  writeFileSync(join(fixture.configDirectory, 'state.json'), JSON.stringify(state));
  expect((await fixture.start()).getState()).toMatchObject({ notices: [], schedule: { paused: true } });
});

test('DSH_HOME is read from the injected environment', async () => {
  const home = createHomeWithSessions(1);
  const homes = await findHomes(DEFAULT_SETTINGS, { env: { DSH_HOME: home } });
  expect(homes).toEqual([{ path: home, added: false, exists: true }]);
});

test.each(['', '{"version":1,', '[]', '{"version":2}', '{"version":1,"paused":"no"}'])(
  'the state file %j is renamed and reported',
  async (text) => {
    const fixture = createServiceFixture([createHomeWithSessions(0)]);
    writeFileSync(join(fixture.configDirectory, 'state.json'), text);
    const { notices } = (await fixture.start()).getState();
    expect(notices).toMatchObject([{ kind: 'state-set-aside' }]);
    expect(readFileSync(notices[0]!.path!, 'utf8')).toBe(text);
  },
);

test('when the state cannot be saved it says so, still works, and does not repeat the run', async () => {
  const fixture = createServiceFixture([createHomeWithSessions(1)], { enabled: true });
  mkdirSync(join(fixture.configDirectory, 'state.json'));
  const app = await fixture.start();
  await app.advanceWeek();
  await app.wake();
  expect(fixture.titles).toHaveLength(1);
  expect(app.getState().notices).toMatchObject([{ message: expect.stringContaining('state.json') }]);
});

test.each([
  [['zh-Hans-CN', 'en'], 'zh-CN'],
  [['zh_TW.UTF-8'], 'zh-CN'],
  [['de', 'zh'], 'zh-CN'],
  [['en-GB', 'zh-CN'], 'en'],
  [['zu'], 'en'],
])('a system that prefers %j gets %s', (locales, language) => {
  expect(resolveSystemLanguage(locales)).toBe(language);
});
