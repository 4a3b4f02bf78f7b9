import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { waitUntil } from '../../../support/wait-until.ts';
import { createHomeWithSessions, writeV4Log } from './fixtures.ts';
import { startApp } from './harness.ts';

test('a rejected value reaches the window as a code', async () => {
  const { app } = await startApp(createHomeWithSessions(0));
  await expect(app.openWindow().api.updateSettings({ startDelayMs: 2 ** 31 })).rejects.toMatchObject({
    code: 'invalid-settings',
    issues: [{ key: 'startDelayMs', code: 'not-integer', range: { min: 0, max: 2 ** 31 - 1 } }],
  });
});

test('a run log path that cannot be written is refused', async () => {
  const { home, app, api } = await startApp(createHomeWithSessions(1));
  writeFileSync(join(home, 'file'), '');
  await expect(api.updateSettings({ logFile: 'file/runs.jsonl' })).rejects.toMatchObject({
    issues: [{ key: 'logFile', code: 'not-writable' }],
  });
  expect(app.getState().settings.logFile).toBe('logs/session-vacuum.jsonl');
});

test('History has every run, whether the run log is unwritable or is changed', async () => {
  const { home, app, api } = await startApp(createHomeWithSessions(1), { logFile: 'directory.jsonl' });
  mkdirSync(join(home, 'directory.jsonl'));
  await api.vacuum({ logs: (await api.scan()).files });
  expect(app.getState().notices).toMatchObject([{ issues: [{ key: 'logFile', code: 'not-writable' }] }]);
  await api.updateSettings({ logFile: 'other.jsonl' });
  expect(app.getState().notices).toEqual([]);
  const runs = await api.listRuns();
  expect(runs).toMatchObject([{ operation: 'vacuum', restorable: true }]);
  expect(await api.restoreRuns({ runs })).toMatchObject({ totals: { changed: 1 } });
});

test('an invalid file keeps the language and homes, blocks changes, and its deletion applies at once', async () => {
  const { home, fixture, app, api } = await startApp(createHomeWithSessions(1));
  await api.updateSettings({ language: 'zh-CN', keepOriginal: true });
  await app.close();
  writeFileSync(join(fixture.configDirectory, 'config.json'), '{"minRatio": 25}');

  const restarted = await fixture.start();
  const { notices, ...state } = restarted.getState();
  expect(state).toMatchObject({ areSettingsInvalid: true, language: 'zh-CN', homes: [{ path: home }] });
  expect(notices).toMatchObject([{ issues: [{ key: 'minRatio', code: 'not-ratio' }] }]);
  await expect(restarted.openWindow().api.updateSettings({ dryRun: false })).rejects.toMatchObject({
    code: 'settings-file',
  });
  await restarted.performAction({ do: 'open-at-login', openAtLogin: true });

  rmSync(notices[0]!.path!);
  await waitUntil(() =>
    expect(restarted.getState()).toMatchObject({ areSettingsInvalid: false, notices: [], language: 'en' }),
  );
});

test('a plugin config is offered again once its typo is corrected', async () => {
  const home = createHomeWithSessions(1);
  const path = join(home, 'dsh-session-vacuum/config.json');
  writeBackdatedFile(path, '{"maxFilesPerRun": 3,}');
  const { app, api } = await startApp(home);
  await api.answerPluginImport({ accept: false });
  expect((await app.settle()).pluginImport).toBeNull();
  writeFileSync(path, '{"maxFilesPerRun": 3}');
  expect((await app.settle()).pluginImport).toMatchObject({ settings: { maxFilesPerRun: 3 } });
  await api.answerPluginImport({ accept: true });
  expect(await app.settle()).toMatchObject({ pluginImport: null, settings: { maxFilesPerRun: 3 } });
  expect(readFileSync(path, 'utf8')).toBe('{"maxFilesPerRun": 3}');
});

test('the health check follows the target release', async () => {
  const home = createTempHome();
  writeV4Log(home, 1);
  const { app, api } = await startApp(home);
  expect((await api.checkHealth()).files).toMatchObject([
    { status: 'healthy', target: app.getState().targets[1] },
  ]);
  await api.updateSettings({ target: '0.1.5' });
  await app.settle();
  expect((await api.checkHealth()).files).toMatchObject([{ status: 'incompatible', target: '0.1.5' }]);
  await api.updateSettings({ target: 'latest' });
  await app.settle();
  expect((await api.listFindings()).filter(({ status }) => status !== 'healthy')).toEqual([]);
  await expect(api.updateSettings({ target: '9' as never })).rejects.toMatchObject({
    issues: [{ code: 'not-release' }],
  });
});
