import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { NO_THRESHOLD_SETTINGS, createHomeWithSessions } from '../core/app/service/fixtures.ts';
import { PROJECT_DIRECTORY } from '../support/built-cli.ts';
import { buildApp } from './build-app.ts';
import { waitUntil } from '../support/wait-until.ts';
import { createUserDirectories } from './launch.ts';
import { vacuumAndUndoInWindow } from './window-scenario.ts';

// Importing the package would start a download.
const pathFile = join(PROJECT_DIRECTORY, 'node_modules/electron/path.txt');
const executablePath = existsSync(pathFile)
  ? join(PROJECT_DIRECTORY, 'node_modules/electron/dist', readFileSync(pathFile, 'utf8'))
  : undefined;

if (!executablePath) console.warn('Skipping the tests in real Electron. To run them: npx install-electron');

describe.skipIf(!executablePath)('in real Electron', () => {
  let built: string;
  beforeAll(() => void (built = buildApp()));

  async function launch(home: string) {
    const env = {
      ...process.env,
      ...createUserDirectories(home, { 'config.json': NO_THRESHOLD_SETTINGS }).env,
    };
    const app = await _electron.launch({ executablePath, args: [built], env });
    onTestFinished(() => app.close());
    return app;
  }

  test('the window scans, vacuums, reads and undoes', async () => {
    const home = createHomeWithSessions(1);
    await vacuumAndUndoInWindow(await (await launch(home)).firstWindow(), home);
  });

  test('the page can open no window', async () => {
    const page = await (await launch(createHomeWithSessions(0))).firstWindow();
    expect(await page.evaluate('window.open(location.href) === null')).toBe(true);
  });

  test('the app outlives its window, and a second launch opens it again', async () => {
    const app = await launch(createHomeWithSessions(0));
    await (await app.firstWindow()).close();
    await app.evaluate((electron) => electron.app.emit('second-instance'));
    await waitUntil(() => expect(app.windows()).toHaveLength(1));
  });
});
