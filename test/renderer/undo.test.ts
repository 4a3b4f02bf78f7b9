import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  appendTurns,
  createSession,
  damageAndRepair,
  flipBit,
  importIntoDatabase,
  quarantineTwoStrays,
  vacuumTwice,
} from '../core/app/service/scenarios.ts';
import { vacuumAll } from '../support/operations.ts';
import { readTexts } from '../support/homes.ts';
import { writeBackdatedFile } from '../support/log-file.ts';
import { makeLog } from '../support/shaped-log.ts';
import { type AppWindow, describeWindow, pollValue, expectAccessible, openWindow } from './harness.ts';

/** The window scans and checks health on its own, and disables its buttons meanwhile. */
const waitForHealth = (app: AppWindow) =>
  pollValue(() => app.service.getState()).toMatchObject({
    job: null,
    scannedAt: expect.any(Number),
    checkedAt: expect.any(Number),
  });

async function openPage(home: string, name: string) {
  const app = await openWindow(home);
  await app.scan();
  await app.navigateTo(name);
  if (name === 'Health') await waitForHealth(app);
  return app;
}

describeWindow('undo in the window', () => {
  test('asks before a later vacuum is undone too', async () => {
    const { home, path } = createSession();
    await vacuumTwice(home, path);
    const before = readTexts(home);
    const app = await openPage(home, 'Sessions');
    await app.getButton(/^Restore /, app.rows).click();
    await app.waitForText('Also undo 1 later vacuum?');
    await expectAccessible(app.page);
    await app.getButton('Cancel', app.dialog).click();
    expect(readTexts(home)).toEqual(before);

    await app.getButton(/^Restore /, app.rows).click();
    await app.getButton('Undo all', app.dialog).click();
    await app.waitForText('Restored 1 session. 1 later vacuum was undone too.');
    expect((await app.service.api.listBackups()).flatMap(({ operations }) => operations)).toEqual([]);
  });

  test('a run that a later repair blocks is skipped, with the reason', async () => {
    const { home, path } = createSession();
    makeLog(home, 'small', { seed: 2, title: 'Beta' });
    await vacuumAll(home);
    await damageAndRepair(home, path);
    appendTurns(path, 5);
    const expected = readFileSync(path);
    const app = await openPage(home, 'History');
    await app.getButton('Restore this run').click();
    await app.waitForText('Restored 1 session. 1 file was not changed.');
    await app.page
      .locator('.banner.tone-warning')
      .getByText('1 skipped: It was repaired afterwards')
      .waitFor();
    expect(readFileSync(path).equals(expected)).toBe(true);
  });

  test('later turns and their only copy are deleted only after a confirmation with the current count', async () => {
    const { home, path } = createSession();
    const damagedBytes = await damageAndRepair(home, path);
    appendTurns(path, 5);
    const before = readTexts(home);
    const app = await openPage(home, 'Health');
    await app.getButton('Undo', app.getSection('Repaired')).click();
    await app.waitForText('Undo the repair and remove 5 later turns?');
    await expectAccessible(app.page);
    await app.page.keyboard.press('Enter');
    await app.dialog.waitFor({ state: 'detached' });
    expect(readTexts(home)).toEqual(before);

    await app.getButton('Undo', app.getSection('Repaired')).click();
    await app.dialog.waitFor();
    appendTurns(path, 2);
    // The change invalidates the health check, which must not restart while the dialog is open.
    await app.service.api.refresh();
    await app.getButton('Undo and remove 5 turns').click();
    await app.getButton('Undo and remove 7 turns').click();
    await app.waitForText('7 later turns were removed.');
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);

    await waitForHealth(app);
    await app.service.api.vacuum({
      logs: [
        {
          home,
          path: makeLog(home, 'small', { seed: 2 })
            .path.slice(home.length + 1)
            .replaceAll('\\', '/'),
        },
      ],
    });
    await app.navigateTo('Kept files');
    await app.waitForText('May be the only copy');
    await app.getButton('Delete all…').click();
    await app.waitForText('1 session is skipped');
    await app.getButton('Delete permanently').click();
    await app.waitForText('Deleted the kept files of 1 session.');
    const countOnlyCopies = async () =>
      (await app.service.api.listBackups()).filter((log) => log.holdsOnlyCopy).length;
    expect(await countOnlyCopies()).toBe(1);

    await pollValue(() => app.getButton('Delete…').count()).toBe(1);
    await app.getButton('Delete…').click();
    await app.waitForText('Those turns would be lost permanently.');
    await app.getButton('Delete the only copy').click();
    await pollValue(countOnlyCopies).toBe(0);
  });

  test.each([0, 1])('Restore restores only quarantine entry %i', async (index) => {
    const { home } = createSession();
    const paths = await quarantineTwoStrays(home);
    const app = await openPage(home, 'Health');
    const item = app
      .getSection('In quarantine')
      .getByRole('listitem')
      .filter({ hasText: ['--alpha--', '--beta--'][index] });
    await app.getButton('Restore', item).click();
    await app.waitForText(/^Restored 1/);
    expect(paths.filter((path) => existsSync(path))).toEqual([paths[index]]);
  });

  test('Health says that damage can be rebuilt exactly, and Repair rebuilds it', async () => {
    const { home, path } = createSession();
    await vacuumAll(home);
    const expected = readFileSync(path);
    flipBit(path);
    const app = await openPage(home, 'Health');
    await app.waitForText('It can be rebuilt exactly.');
    await app.getButton('Repair…').click();
    await app.getButton('Repair', app.dialog).click();
    await app.waitForText('No damage found');
    expect(readFileSync(path).equals(expected)).toBe(true);
  });

  test("a session in DSH's database is marked everywhere, and offered for neither vacuum nor repair", async () => {
    const { home, id, path } = createSession();
    writeBackdatedFile(path, Buffer.alloc(512), 'a');
    importIntoDatabase(home, id);
    const app = await openPage(home, 'Health');
    await app.waitForText('DSH keeps it in its database');
    expect(await app.getButton(/^(Repair|Quarantine)/).count()).toBe(0);

    await app.navigateTo('Sessions');
    const row = app.getRow('May be out of date');
    await row.getByRole('checkbox').click();
    expect(await app.getButton('Vacuum').isDisabled()).toBe(true);

    await row.getByText('May be out of date').click();
    await app.page.getByRole('note').getByText('DSH keeps this session in its database').waitFor();
    await app.getButton('Export').click();
    await app.getButton('As Markdown').click();
    await app.page.getByRole('status').getByText('may be out of date').waitFor();
    await expectAccessible(app.page);
  });
});
