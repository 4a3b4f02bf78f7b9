import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { listTemporaryFiles, readTexts, snapshotTree, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { type AppWindow, describeWindow, pollValue, expectAccessible, openWindow } from './harness.ts';

function createHomeWithThreeLogs() {
  const home = createTempHome();
  const [alpha, beta, gamma] = ['Alpha', 'Beta', 'Gamma'].map((title, index) =>
    makeLog(home, 'small', { seed: index + 1, title, cwd: `/work/${title.toLowerCase()}-app` }),
  );
  return { home, alpha: alpha!, beta: beta!, gamma: gamma! };
}

const hasShrunk = (log: { path: string; bytes: number }) => statSync(log.path).size < log.bytes;
const snapshotSessions = (home: string) => snapshotTree(join(home, 'sessions'));

async function vacuumAll({ vacuumSessions, waitForText }: AppWindow) {
  await vacuumSessions(3);
  await waitForText(/^Freed .* from 3 sessions\.$/);
}

describeWindow('vacuuming from the window', () => {
  test('first run reads nothing until asked; a scan lists the sessions and changes none', async () => {
    const { home } = createHomeWithThreeLogs();
    const before = snapshotTree(home);
    const app = await openWindow(home);
    await app.waitForText(home);
    await expectAccessible(app.page);
    expect(await app.page.getByRole('switch', { name: 'Check every week' }).isChecked()).toBe(false);
    for (const name of ['Space', 'Health', 'History', 'Kept files', 'Sessions']) await app.navigateTo(name);
    expect(snapshotTree(home)).toEqual(before);
    expect(app.page.url()).not.toContain('token');

    const logs = snapshotSessions(home);
    await app.scan();
    await pollValue(() => app.rows.count()).toBe(3);
    await pollValue(() => app.getRow('Beta').innerText()).toMatch(
      /beta-app\s+Aug 1\d, 2026\s+[\d.]+\skB\s+[\d.]+\skB\s+Can shrink/,
    );
    expect(snapshotSessions(home)).toEqual(logs);

    await app.page.reload();
    await app.getRow('Beta').waitFor();
  });

  test('vacuums the chosen sessions only, and one click restores one', async () => {
    const { home, alpha, beta, gamma } = createHomeWithThreeLogs();
    const [texts, expectedSnapshot] = [readTexts(home), await loadDshSnapshot(home)];
    const app = await openWindow(home);
    await app.scan();
    await app.page.getByRole('checkbox', { name: 'Select Beta' }).click();
    await app.getButton('Vacuum 1 session').click();
    await app.getButton('Vacuum', app.dialog).click();
    await app.getRow('Beta').getByText('Vacuumed').waitFor();
    expect([alpha, beta, gamma].map(hasShrunk)).toEqual([false, true, false]);
    expect(await loadDshSnapshot(home)).toEqual(expectedSnapshot);
    await expectAccessible(app.page);

    await app.getButton('Restore Beta').click();
    await app.getRow('Beta').getByText('Excluded from scheduled runs').waitFor();
    expect(readTexts(home)).toEqual(texts);
  });

  test('a selected session that a search hides is not vacuumed', async () => {
    const { home, alpha, beta, gamma } = createHomeWithThreeLogs();
    const app = await openWindow(home);
    await app.scan();
    await pollValue(() => app.rows.count()).toBe(3);
    await app.page.getByRole('checkbox', { name: 'Select all shown' }).click();
    await app.page.getByRole('searchbox').fill('GAMMA app');
    await app.getButton('Vacuum 1 session').click();
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText(/^Freed/);
    expect([alpha, beta, gamma].map(hasShrunk)).toEqual([false, false, true]);
  });

  test('the history restores one session, or a whole run', async () => {
    const { home } = createHomeWithThreeLogs();
    const texts = readTexts(home);
    const app = await openWindow(home);
    await app.scan();
    await vacuumAll(app);
    expect(readTexts(home)).not.toEqual(texts);

    await app.navigateTo('History');
    await app.page.getByText('3 files').click();
    await expectAccessible(app.page);
    await app.getButton('Restore Alpha').click();
    await app.waitForText('Restored 1 session.');
    await app.getButton('Restore this run').click();
    await app.waitForText('Nothing left to undo');
    expect(readTexts(home)).toEqual(texts);
  });

  test('a scheduled run asks, and the approval covers only the selected sessions', async () => {
    const { home, alpha, beta, gamma } = createHomeWithThreeLogs();
    const app = await openWindow(home);
    await app.page.getByRole('switch', { name: 'Check every week' }).click();
    await pollValue(() => app.service.getState().scannedAt).not.toBeNull();
    await app.advanceOneWeek();
    await app.waitForText(/^Free .* from 3 sessions\?$/);
    await expectAccessible(app.page);
    expect([alpha, beta, gamma].some(hasShrunk)).toBe(false);

    await app.getButton('Review').click();
    await app.page.getByRole('checkbox', { name: 'Select Alpha' }).click();
    await app.getButton('Vacuum 2 sessions').click();
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText(/^Freed .* from 2 sessions\.$/);
    expect([alpha, beta, gamma].map(hasShrunk)).toEqual([false, true, true]);
    await app.waitForText(/^Free .* from 1 session\?$/);
  });

  test('an offer is approved in one click, and undone in another', async () => {
    const { home, alpha, beta, gamma } = createHomeWithThreeLogs();
    const texts = readTexts(home);
    const app = await openWindow(home, { settings: { enabled: true } });
    await app.advanceOneWeek();
    await app.getButton('Vacuum', app.getSection('Notices')).click();
    await app.waitForText(/^Freed/);
    expect([alpha, beta, gamma].every(hasShrunk)).toBe(true);
    await app.getButton('Undo').click();
    await app.waitForText('Restored 3 sessions.');
    expect(readTexts(home)).toEqual(texts);
  });

  test('shows progress, and Cancel leaves every log intact', async () => {
    const { home, alpha, beta, gamma } = createHomeWithThreeLogs();
    const expectedSnapshot = await loadDshSnapshot(home);
    const app = await openWindow(home);
    await app.scan();
    await app.getButton('Vacuum 3 sessions').click();
    const release = app.pauseJobAtFirstSwap();
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText('Vacuuming…');
    await app.waitForText(/\d of 3 files/);
    await pollValue(() => app.page.getByRole('progressbar').getAttribute('value')).not.toBe('0');
    await expectAccessible(app.page);

    await app.getButton('Cancel').click();
    await app.waitForText('Stopping safely…');
    release();
    await app.waitForText('Cancelled. All logs are intact.');
    // The swap that had begun may finish.
    expect([alpha, beta, gamma].filter(hasShrunk).length).toBeLessThanOrEqual(1);
    expect(await loadDshSnapshot(home)).toEqual(expectedSnapshot);
    expect(listTemporaryFiles(home)).toEqual([]);
  });

  test('backups are deleted only after a confirmation that defaults to Cancel', async () => {
    const { home } = createHomeWithThreeLogs();
    const app = await openWindow(home);
    await app.scan();
    await vacuumAll(app);
    const [texts, before] = [readTexts(home), snapshotSessions(home)];
    const listOperations = async () => (await app.service.api.listBackups()).flatMap((log) => log.operations);
    expect(await listOperations()).toHaveLength(3);

    await app.navigateTo('Kept files');
    await app.getButton('Delete all…').click();
    await app.waitForText('can then never be undone');
    await expectAccessible(app.page);
    await app.page.keyboard.press('Enter');
    await app.dialog.waitFor({ state: 'detached' });
    expect(snapshotSessions(home)).toEqual(before);

    // The focus has returned to the button that opened the dialog.
    await app.page.keyboard.press('Enter');
    await app.getButton('Delete permanently').click();
    await app.waitForText('Deleted the kept files of 3 sessions.');
    expect(await listOperations()).toEqual([]);
    expect(readTexts(home)).toEqual(texts);
  });
});
