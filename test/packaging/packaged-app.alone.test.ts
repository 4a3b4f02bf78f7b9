import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../support/wait-until.ts';
import { createUserDirectories } from '../electron/launch.ts';
import { vacuumAndUndoInWindow } from '../electron/window-scenario.ts';
import { NO_THRESHOLD_SETTINGS, createHomeWithSessions } from '../core/app/service/fixtures.ts';

const program = process.env.PACKAGED_APP;

if (!program)
  console.warn('Skipping the smoke test of the packaged app. To run it, name its program in PACKAGED_APP.');

/** The fuses disable Playwright's own launch, which needs Node's inspector. */
test.skipIf(!program)('the packaged app scans, vacuums, reads and undoes', async () => {
  const home = createHomeWithSessions(1);
  const env = {
    ...process.env,
    ...createUserDirectories(home, { 'config.json': NO_THRESHOLD_SETTINGS }).env,
  };
  const app = spawn(program!, ['--remote-debugging-port=0'], { env, stdio: ['ignore', 'inherit', 'pipe'] });
  onTestFinished(() => void app.kill());
  const stderrLines: string[] = [];
  createInterface(app.stderr).on('line', (line) => stderrLines.push(line));

  await waitUntil(() => expect(stderrLines.join('\n')).toContain('DevTools listening on ws://'));
  const browser = await chromium.connectOverCDP(/ws:\/\/\S+/.exec(stderrLines.join('\n'))![0]);
  const [context] = browser.contexts();
  await vacuumAndUndoInWindow(context!.pages()[0] ?? (await context!.waitForEvent('page')), home);
});
