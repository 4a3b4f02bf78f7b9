import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { migrateToV3, loadDshSnapshot } from '../oracles/loaders.ts';
import { damageLog } from '../support/damage.ts';
import { findLogs, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { describeWindow, expectAccessible, openWindow } from './harness.ts';

function createHome(kind: Parameters<typeof damageLog>[1]) {
  const home = createTempHome();
  makeLog(home, 'small', { title: 'Alpha' });
  const { path, intact } = damageLog(home, kind);
  return { home, path, intact, damagedBytes: readFileSync(path) };
}

async function openHealth(home: string) {
  const app = await openWindow(home);
  await app.scan();
  await app.navigateTo('Health');
  return app;
}

describeWindow('health', () => {
  test('explains damage, repairs it after asking, and undoes the repair', async () => {
    const { home, path, intact, damagedBytes } = createHome('duplicate-frame');
    const app = await openHealth(home);
    expect(await app.getSection('Damaged').innerText()).toMatch(
      /written twice.*DSH 0\.4: this session does not open.*corrected log.*Data loss\s+None/s,
    );
    await app.page.getByRole('button', { name: 'Health 1 problem' }).waitFor();
    await expectAccessible(app.page);

    await app.getButton('Repair…').click();
    await app.dialog.getByText('Some entries were written twice.').waitFor();
    await expectAccessible(app.page);
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);
    await app.getButton('Repair', app.dialog).click();
    await app.waitForText('No damage found');
    expect(await loadDshSnapshot(home)).toEqual(await loadDshSnapshot(intact));

    // One click on Restore must not bring the damage back.
    await app.navigateTo('Sessions');
    await app.getRow('Alpha').getByText('Can shrink').waitFor();
    expect(await app.getButton('Restore Alpha').count()).toBe(0);

    await app.navigateTo('Health');
    await app.getButton('Undo', app.getSection('Repaired')).click();
    await app.getSection('Damaged').waitFor();
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);
  });

  test('a compatibility finding applies to the selected DSH version, and has its own button', async () => {
    const { home } = createHome('descriptor-v2');
    const app = await openHealth(home);
    const targetSelect = app.page.getByLabel('Your DSH version');
    expect(await targetSelect.locator(':checked').innerText()).toBe('Newest known (0.4)');
    await targetSelect.selectOption('0.1.0');
    await app.waitForText('No damage found');
    expect(await app.getButton('Adapt…').count()).toBe(0);

    await targetSelect.selectOption('0.1.5');
    await app
      .getSection('Incompatible with DSH 0.1.5')
      .getByText('DSH 0.1.5: this session does not open')
      .waitFor();
    expect(await app.getButton('Repair…').count()).toBe(0);
    await expect(loadDshSnapshot(home)).rejects.toThrow();

    await app.getButton('Adapt…').click();
    await app.dialog.getByText('This adapts them to DSH 0.1.5.').waitFor();
    await app.getButton('Adapt', app.dialog).click();
    await app.getSection('Repaired').waitFor();
    await expect(loadDshSnapshot(home)).resolves.toBeDefined();
  });

  test.each(['all-zero', 'bit-flip'] as const)('quarantines a log with %s, and restores it', async (kind) => {
    const { home, path, damagedBytes } = createHome(kind);
    const app = await openHealth(home);
    await app.getButton('Quarantine…').click();
    await app.getButton('Quarantine', app.dialog).click();
    await app.getSection('In quarantine').waitFor();
    expect(existsSync(path)).toBe(false);

    await app.getButton('Restore').click();
    await app.getSection('In quarantine').waitFor({ state: 'detached' });
    expect(readFileSync(path).equals(damagedBytes)).toBe(true);
  });

  test('deletes a superseded generation, after warning that it is irreversible', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { title: 'Migrated' });
    const current = await migrateToV3(home, { keepOld: true });
    const app = await openHealth(home);
    await app.waitForText('No damage found');
    await app.getButton('Delete…', app.getSection('Older copies')).click();
    await app.dialog.getByText('This cannot be undone').waitFor();
    expect(findLogs(home)).toHaveLength(2);
    await app.getButton('Delete permanently').click();
    await app.waitForText('Deleted 1 older copy.');
    expect(findLogs(home)).toEqual(current);
  });
});
