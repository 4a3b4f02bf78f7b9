import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doesPluginRewriteLogs, readPluginConfig } from '../../../../core/store/settings/plugin-config.ts';
import { createTempHome } from '../../../support/homes.ts';

function createHomeWithConfig(config: string) {
  const home = createTempHome();
  mkdirSync(join(home, 'dsh-session-vacuum'));
  writeFileSync(join(home, 'dsh-session-vacuum', 'config.json'), config);
  return home;
}

test('a home without the plugin has nothing to import', async () => {
  expect(await readPluginConfig(createTempHome())).toBeUndefined();
  expect(await doesPluginRewriteLogs(createTempHome())).toBe(false);
});

test('imports a file saved by Notepad', async () => {
  const settings = {
    enabled: true,
    dryRun: false,
    minRatio: 0.4,
    logFile: 'logs/v.jsonl',
    maxFilesPerRun: 3,
  };
  const home = createHomeWithConfig(`\uFEFF${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}`);
  expect(await readPluginConfig(home)).toEqual({ path: expect.any(String), settings, skipped: [] });
});

test('imports the valid keys and gives a reason for each skipped key', async () => {
  const config = await readPluginConfig(
    createHomeWithConfig('{"enabled":true,"minRatio":"25%","maxFilesPerRun":0,"openAtLogin":true}'),
  );
  expect(config?.settings).toEqual({ enabled: true });
  expect(config?.skipped).toEqual([
    { key: 'minRatio', code: 'not-ratio', received: '"25%"' },
    { key: 'maxFilesPerRun', code: 'plugin-no-logs' },
    { key: 'openAtLogin', code: 'unknown-key' },
  ]);
});

test('names the cause when the file is not JSON', async () => {
  await expect(readPluginConfig(createHomeWithConfig('{enabled: true}'))).rejects.toThrow(
    /config\.json.*not valid JSON/,
  );
});

test.each([
  ['{}', false],
  ['{"enabled":true}', false],
  ['{"dryRun":false}', false],
  ['{"enabled":true,"dryRun":false}', true],
  ['{"enabled":1,"dryRun":null}', true],
  ['{"enabled":', true],
])('with %s, the plugin may rewrite logs: %s', async (config, expected) => {
  expect(await doesPluginRewriteLogs(createHomeWithConfig(config))).toBe(expected);
});
