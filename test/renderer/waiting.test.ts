import { readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { describeWindow, expectAccessible, openWindow, pollValue } from './harness.ts';
import { writeV4Session } from './sessions.ts';

const PROCESS_TEXT = 'DSH Desktop is running (process 4242). Quit it from its tray icon';

function createMixedHome() {
  const home = createTempHome();
  const current = writeV4Session(home, 1, 'Current');
  const legacy = makeLog(home, 'small', { seed: 2, title: 'Legacy' });
  return { home, current, legacy };
}

describeWindow('waiting', () => {
  test('beside DSH a v4 log is vacuumed and restored, and a v0 log waits for it to close', async () => {
    const { home, legacy } = createMixedHome();
    const legacyBytes = readFileSync(legacy.path);
    const app = await openWindow(home);
    await app.scan();
    await app.getButton('Vacuum 2 sessions').click();
    app.machine.dshRunning = true;
    await app.service.api.refresh();
    await app.dialog.getByText('wait until DSH closes').waitFor();
    await app.getButton('Vacuum', app.dialog).click();
    await app.getRow('Current').getByText('Vacuumed').waitFor();
    await app.waitForText(`Vacuum of 1 session approved. Waiting for DSH to close. ${PROCESS_TEXT}`);
    await expectAccessible(app.page);

    await app.getButton('Restore Current').click();
    await app.waitForText('Restored 1 session.');
    expect(readFileSync(legacy.path).equals(legacyBytes)).toBe(true);

    app.machine.dshRunning = false;
    await app.service.api.refresh();
    await app.getRow('Legacy').getByText('Vacuumed').waitFor();
    await app.getSection('Notices').waitFor({ state: 'hidden' });
  });

  test('a postponed offer can be reopened, and approved work states the pause, then the recent use', async () => {
    const { home, legacy } = createMixedHome();
    const app = await openWindow(home, { settings: { enabled: true } });
    await app.advanceOneWeek();
    await app.getButton('Not now').click();
    await app.getSection('Notices').waitFor({ state: 'hidden' });
    await app.getButton('Review the offer').click();

    await app.service.api.setPaused({ paused: true });
    await app.getButton('Vacuum', app.getSection('Notices')).click();
    await app.waitForText('Vacuum of 2 sessions approved. Waiting until you end the pause.');
    const usedAt = new Date(Date.now() + app.machine.clockOffsetMs);
    utimesSync(legacy.path, usedAt, usedAt);
    await app.getButton('End the pause').click();
    const endTime = new Intl.DateTimeFormat('en', { timeStyle: 'short' }).format(+usedAt + 600_000);
    await app.waitForText(`${endTime}: a session was used recently`);
    await app.getRow('Current').getByText('Vacuumed').waitFor();

    await app.getButton('Withdraw approval').click();
    await pollValue(() => app.service.getState().queue).toBeNull();
  });

  test('a run that has waited for a week offers Scan now, and a small window keeps buttons and rows visible', async () => {
    const { home } = createMixedHome();
    const app = await openWindow(home, { settings: { enabled: true }, dshRunning: true });
    await app.waitForText(PROCESS_TEXT);
    await app.advanceOneWeek();
    await pollValue(() => app.readFigure('Next run')).toBe('Waiting for DSH to close');
    expect(await app.getButton('Scan now').count()).toBe(0);
    await app.advanceOneWeek();
    await app.waitForText('The weekly run has waited for a week.');
    await app.getButton('Scan now').click();
    await app.vacuumSessions(2);
    await app.waitForText(/^Freed/);

    await app.page.setViewportSize({ width: 420, height: 480 });
    await app.getButton(/^Show (all|the full)/).waitFor();
    expect(await app.readFigure('Next run')).toBe('Waiting for DSH to close');
    const isUnobscured = (element: Element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const getElementAt = (top: number) => element.ownerDocument.elementFromPoint(x + width / 2, top);
      return [y + 2, y + height - 2].every((top) => element.contains(getElementAt(top)));
    };
    for (const locator of [...(await app.page.locator('.banner button').all()), app.rows.first()])
      expect(await locator.evaluate(isUnobscured), await locator.innerText()).toBe(true);
    await expectAccessible(app.page);
    await app.getButton(/^Show (all|the full)/).click();
    await app.dialog.getByText(PROCESS_TEXT).first().waitFor();
  });
});
