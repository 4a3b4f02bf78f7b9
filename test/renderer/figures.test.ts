import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import prettyBytes from 'pretty-bytes';
import { expect, test } from 'vitest';
import { computeTreeSize, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { describeWindow, openWindow, pollValue } from './harness.ts';
import { writeV4Session } from './sessions.ts';

function createV4Home() {
  const home = createTempHome();
  const paths = ['Alpha', 'Beta'].map((title, index) => writeV4Session(home, index + 1, title).path);
  return { home, getLogBytes: () => sumBy(paths, (path) => statSync(path).size) };
}

describeWindow('figures', () => {
  test('follow the disk through a vacuum, a restore and the deletion of undo data', async () => {
    const { home, getLogBytes } = createV4Home();
    const sessionsDirectory = join(home, 'sessions');
    writeFileSync(join(home, 'cache.bin'), Buffer.alloc(60_000_000));
    const app = await openWindow(home);
    await app.scan();
    await pollValue(() => app.readFigure('On disk')).toBe(prettyBytes(computeTreeSize(home)));
    await pollValue(() => app.readFigure('Fewer fragments')).toMatch(/^[1-9]\d%$/);
    await app.getButton('Vacuum 2 sessions').click();
    await app.dialog.getByText(/DSH will load the same events, with \d+% fewer stream fragments/).waitFor();
    expect(await app.page.getByText(/fewer events/i).count()).toBe(0);

    const initialBytes = getLogBytes();
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText(/^Freed .* from 2 sessions\.$/);
    await pollValue(() => app.readFigure('Space saved')).toBe(
      prettyBytes(initialBytes - computeTreeSize(sessionsDirectory)),
    );
    await pollValue(() => app.readFigure('Can be freed')).toBe('0 B');

    await app.getButton('Undo').click();
    await app.waitForText('can be smaller than it was, because it is recompressed');
    await pollValue(() => app.readFigure('Can be freed')).toMatch(/^[1-9][\d.]* k?B$/);
    const reclaimable = await app.readFigure('Can be freed');
    const restoredBytes = getLogBytes();
    await app.getButton('Vacuum 2 sessions').click();
    await app.dialog.getByText('This includes 2 sessions that you restored.').waitFor();
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText(`Freed ${reclaimable} from 2 sessions.`);

    await app.navigateTo('Kept files');
    await app.getButton('Delete all…').click();
    await app.getButton('Delete permanently').click();
    await app.waitForText('Deleted the kept files of 2 sessions.');
    const { parityBytes } = await app.service.api.getBackupTotals();
    await pollValue(() => app.readFigure('Space saved')).toBe(
      prettyBytes(restoredBytes - getLogBytes() - parityBytes),
    );
    await app.navigateTo('Sessions');
    await app.page.getByLabel('Show', { exact: true }).selectOption('Vacuumed');
    await pollValue(() => app.rows.count()).toBe(2);
  });

  test('with originals kept, the offer and the result say how much more is used', async () => {
    const { home } = createV4Home();
    const app = await openWindow(home, { settings: { enabled: true } });
    await app.advanceOneWeek();
    await app.waitForText(/^Free .* from 2 sessions\?$/);
    await app.service.api.updateSettings({ keepOriginal: true });
    await app.waitForText(/^Vacuum 2 sessions\? It uses .* more\.$/);
    await pollValue(() => app.readFigure('A vacuum would use')).toMatch(/^[\d.]+ kB more$/);
    const announced = await app.readFigure('A vacuum would use');

    const initialBytes = computeTreeSize(join(home, 'sessions'));
    await app.getButton('Vacuum', app.getSection('Notices')).click();
    await app.waitForText(`With the originals kept, this uses ${announced}.`);
    const growth = `${prettyBytes(computeTreeSize(join(home, 'sessions')) - initialBytes)} more`;
    expect(announced).toBe(growth);
    await pollValue(() => app.readFigure('Kept originals use')).toBe(growth);
    expect(await app.page.locator('body').innerText()).not.toMatch(/-[\d.]+\sk?B/);
  });

  test('a cancelled first scan lists every log, marks the figure as partial, and is not restarted', async () => {
    const home = createTempHome();
    for (const seed of [1, 2, 3]) makeLog(home, 'small', { seed });
    const app = await openWindow(home);
    const unsubscribe = app.service.subscribe(
      ({ job }) => job && !job.cancelling && void app.service.api.cancel(),
    );
    await app.getButton('Scan my sessions').click();
    await app.waitForText('The scan was cancelled');
    unsubscribe();
    await pollValue(() => app.rows.filter({ hasText: 'Not measured' }).count()).toBe(3);
    expect(await app.readFigure('Can be freed')).toBe('≥ 0 B');

    for (const name of ['Space', 'History', 'Sessions']) await app.navigateTo(name);
    expect(app.service.getState()).toMatchObject({ scannedAt: null, unmeasuredCount: 3 });
    await app.getButton('Scan').click();
    await pollValue(() => app.readFigure('Fewer events')).toMatch(/^9\d%$/);
    await pollValue(() => app.page.getByText(/cancelled/i).count()).toBe(0);
  });
});
