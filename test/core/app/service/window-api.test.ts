import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { damageLog } from '../../../support/damage.ts';
import { readTexts, snapshotTree } from '../../../support/homes.ts';
import { createHomeWithSessions } from './fixtures.ts';
import { createServiceFixture } from './harness.ts';
import { waitUntil } from '../../../support/wait-until.ts';

async function openTestWindow(homes: string[], settings = {}) {
  const fixture = createServiceFixture(homes, settings);
  return { fixture, ...(await fixture.start()).openWindow() };
}

test("a window receives each job's start and end before the response, even for fast jobs", async () => {
  const { api, states } = await openTestWindow([createHomeWithSessions(1)]);
  await api.scan();
  for (let round = 0; round < 3; round++) {
    states.length = 0;
    await api.scan();
    expect(states.map(({ job }) => job?.kind)).toContain('scan');
    expect(states.at(-1)!.job).toBeNull();
  }
});

test('scan, vacuum a selection across homes, see it in the history, and undo the runs', async () => {
  const homes = [createHomeWithSessions(2), createHomeWithSessions(1)];
  const before = homes.map(readTexts);
  const { fixture, api, states } = await openTestWindow(homes, { maxFilesPerRun: 1 });
  await api.scan();
  const rows = await api.listSessions();
  expect(rows.map(({ status }) => status)).toEqual(Array(3).fill('would-vacuum'));
  expect(rows[0]).toMatchObject({
    status: 'would-vacuum',
    title: expect.stringMatching(/^Secret/),
  });

  expect(rows[0]!.undoId).toBeUndefined();

  const result = (await api.vacuum({ logs: rows.slice(1) }))!;
  expect(result).toMatchObject({ outcome: 'done', totals: { changed: 2 } });
  const [skipped, ...vacuumed] = await api.listSessions();
  expect(skipped).toEqual(rows[0]);
  for (const row of vacuumed)
    expect(row).toMatchObject({ undoId: expect.any(String), netSavedBytes: row.savedBytes });
  expect(states.some(({ status, job }) => status === 'working' && job?.kind === 'vacuum')).toBe(true);
  await waitUntil(() =>
    expect(states.at(-1)).toMatchObject({ job: null, savedBytes: result.totals.savedBytes }),
  );
  expect(readFileSync(join(fixture.configDirectory, 'state.json'), 'utf8')).not.toContain('Secret');

  const runs = await api.listRuns();
  expect(runs).toMatchObject(homes.map(() => ({ operation: 'vacuum', restorable: true })));
  await api.restoreRuns({ runs });
  expect(homes.map(readTexts)).toEqual(before);
  expect(await api.getState()).toMatchObject({ savedBytes: 0, lastVacuum: null });
  expect(fixture.titles).toEqual([]);
});

test('while DSH runs, reading works, and the vacuum of a v0 log is queued', async () => {
  const home = createHomeWithSessions(1);
  const before = readTexts(home);
  const { fixture, api } = await openTestWindow([home]);
  fixture.dshRunning = true;
  const { files: logs } = await api.scan();
  expect(await api.vacuum({ logs })).toBeNull();
  await waitUntil(async () =>
    expect(await api.getState()).toMatchObject({ dsh: 'running', status: 'waiting', failure: null }),
  );
  expect(readTexts(home)).toEqual(before);

  fixture.dshRunning = false;
  await waitUntil(() => expect(fixture.titles).toEqual([expect.stringMatching(/^Freed /)]));
});

test('one job at a time, and Cancel ends it', async () => {
  const { api } = await openTestWindow([createHomeWithSessions(20)]);
  const { files: logs } = await api.scan();
  const first = api.vacuum({ logs });
  while (!(await api.getState()).job) await new Promise(setImmediate);
  const [second] = await Promise.all([api.checkHealth(), api.cancel()]);
  expect([(await first)?.outcome, second.outcome]).toEqual(['cancelled', 'busy']);
  expect((await api.getState()).queue).toBeNull();
  expect(await api.vacuum({ logs })).toMatchObject({ outcome: 'done' });
});

test('a preview of forget changes nothing; forget removes the undo records', async () => {
  const { api } = await openTestWindow([createHomeWithSessions(1)]);
  const { files: logs } = await api.scan();
  await api.vacuum({ logs });
  await api.forget({ logs, what: 'everything', preview: true });
  expect(await api.listBackups()).toMatchObject([{ restorable: true }]);
  await api.forget({ logs, what: 'everything' });
  expect((await api.listBackups()).flatMap(({ operations }) => operations)).toEqual([]);
  expect((await api.getState()).lastVacuum).toBeNull();
});

test.each(['repair', 'quarantine'] as const)('%s, then undo', async (remedy) => {
  const home = createHomeWithSessions(1);
  damageLog(home, 'duplicate-row');
  const before = readTexts(home);
  const { api } = await openTestWindow([home]);
  await api.checkHealth();
  const logs = await api.listFindings();
  await api[remedy]({ logs, preview: true });
  expect(readTexts(home)).toEqual(before);

  expect(await api[remedy]({ logs })).toMatchObject({ outcome: 'done', totals: { changed: 1 } });
  expect(await api.listFindings()).toEqual([]);
  expect(await api.listQuarantined()).toHaveLength(remedy === 'quarantine' ? 1 : 0);
  await api.scan();
  expect((await api.listSessions()).filter(({ undoId }) => undoId)).toEqual([]);
  const id =
    remedy === 'repair'
      ? (await api.listBackups())[0]!.operations[0]!.id
      : (await api.listQuarantined())[0]!.key;
  await api.undo({ operations: [{ home, id }] });
  expect(readTexts(home)).toEqual(before);
  expect((await api.getState()).damaged).toBe(1);
});

test('a reported finding has a description in each language', async () => {
  const home = createHomeWithSessions(1);
  damageLog(home, 'duplicate-row');
  const { api } = await openTestWindow([home]);
  const { files } = await api.checkHealth();
  const { kind } = files.flatMap(({ findings }) => findings)[0]!;
  expect((await api.getFindingDescriptions())[kind]).toEqual({
    en: expect.stringMatching(/\w/),
    'zh-CN': expect.stringMatching(/\p{Script=Han}/u),
  });
});

test('a session can be read, searched and exported', async () => {
  const { fixture, api } = await openTestWindow([createHomeWithSessions(1)]);
  const [log] = (await api.scan()).files;
  expect(await api.readHeader(log!)).toMatchObject({ title: 'Secret plan 1' });
  const { messages } = await api.readPage({ ...log!, limit: 2 });
  expect(messages).toHaveLength(2);
  const query = messages.flatMap(({ blocks }) => blocks)[0]!.text.slice(0, 8);
  expect((await api.findInSession({ ...log!, query })).matches).not.toEqual([]);
  const { path } = await api.exportSession({ ...log!, format: 'md' });
  expect(dirname(path)).toBe(fixture.downloadsDirectory);
  expect(readFileSync(path, 'utf8')).toContain('Secret plan 1');
});

test('a window can reach no other home and no file outside sessions/', async () => {
  const [managed, other] = [createHomeWithSessions(1), createHomeWithSessions(1)];
  const before = snapshotTree(other);
  const { api } = await openTestWindow([managed]);
  const { path, id } = (await api.scan()).files[0]!;
  const logs = [{ home: other, path }];
  const calls = [
    api.vacuum({ logs }),
    api.deleteSessions({ logs }),
    api.clean({ items: [{ ...logs[0]!, task: 'backups' }] }),
    api.deletePermanently({ what: 'trash', entries: [{ home: other, id }] }),
    api.quarantine({ logs }),
    api.undo({ operations: [{ home: other, id }] }),
    api.readPage(logs[0]!),
    api.prefetch({ logs }),
    api.readPage({ home: managed, path: `sessions/../../${path}` }),
  ];
  for (const call of await Promise.allSettled(calls))
    expect(call).toMatchObject({ reason: { code: 'bad-request' } });
  expect(snapshotTree(other)).toEqual(before);
});

test('settings apply at once, whether changed in the window or in the file; a wrong value is named', async () => {
  const { fixture, api, states } = await openTestWindow([createHomeWithSessions(0)]);
  await api.updateSettings({ enabled: true, language: 'zh-CN', schedule: { dayOfWeek: 3 } });
  const { schedule, ...state } = await api.getState();
  expect(state).toMatchObject({ language: 'zh-CN', firstRun: false });
  expect(new Date(schedule.nextRunAt!).getDay()).toBe(3);
  await expect(api.updateSettings({ minRatio: 7 })).rejects.toMatchObject({
    message: expect.stringContaining('minRatio'),
  });

  writeFileSync(
    join(fixture.configDirectory, 'config.json'),
    '\uFEFF{"enabled": false, "dryrun": false}\r\n',
  );
  await waitUntil(() =>
    expect(states.at(-1)).toMatchObject({
      schedule: { nextRunAt: null },
      notices: [{ message: expect.stringContaining('dryrun') }],
    }),
  );
  await api.dismissNotices();
  expect((await api.getState()).status).toBe('off');
});

test("the plugin's settings are offered once", async () => {
  const home = createHomeWithSessions(0);
  mkdirSync(join(home, 'dsh-session-vacuum'));
  writeFileSync(
    join(home, 'dsh-session-vacuum/config.json'),
    '\uFEFF{"maxFilesPerRun": 3, "minRatio": "high"}',
  );
  const { fixture, api } = await openTestWindow([home]);
  expect((await api.getState()).pluginImport).toMatchObject({
    settings: { maxFilesPerRun: 3 },
    problems: [expect.stringContaining('minRatio')],
  });
  await api.answerPluginImport({ accept: true });
  expect((await fixture.start()).getState()).toMatchObject({
    pluginImport: null,
    settings: { maxFilesPerRun: 3 },
  });
});
