import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../core/dsh/home/plugin-files.ts';
import { getJournalPath } from '../../core/store/run-log/run-log.ts';
import { createTempHome } from '../support/homes.ts';
import { backdateFile, parseLines, toLines, writeLog } from '../support/log-file.ts';
import { vacuumAll } from '../support/operations.ts';
import { describeWindow, openWindow, pollValue } from './harness.ts';
import { writeV4Session } from './sessions.ts';

describeWindow('results', () => {
  test('a removed session is reported as skipped, and changes by another process appear without a scan', async () => {
    const home = createTempHome();
    const alpha = writeV4Session(home, 1, 'Alpha');
    const app = await openWindow(home, { settings: { keepOriginal: true } });
    await app.scan();
    await app.getButton('Vacuum 1 session').click();
    rmSync(dirname(alpha.path), { recursive: true });
    await app.getButton('Vacuum', app.dialog).click();
    await app.waitForText('1 skipped: Its session is no longer there.');
    await app.getRow('Alpha').waitFor({ state: 'detached' });

    const beta = writeV4Session(home, 2, 'Beta');
    await app.vacuumSessions(1);
    await app.getRow('Beta').getByText('Vacuumed').waitFor();
    await app.navigateTo('Kept files');
    await app.getButton('Delete…').waitFor();
    rmSync(beta.path);
    await app.getButton('Delete…').click();
    await app.dialog.getByText('may be the only copy of some turns').waitFor();
    await app.getButton('Cancel', app.dialog).click();

    await app.navigateTo('Sessions');
    writeV4Session(home, 3, 'Gamma');
    await vacuumAll(home);
    await app.getRow('Gamma').getByText('Vacuumed').waitFor();
  });

  test('a stray file and a duplicate are shown by their own paths, and a quarantine is reported as one', async () => {
    const home = createTempHome();
    const { path } = writeV4Session(home, 1, 'Alpha');
    const copyPath = join(home, 'sessions/--elsewhere--', basename(dirname(path)), basename(path));
    cpSync(path, copyPath, { preserveTimestamps: true });
    const strayPath = join(home, 'sessions/--elsewhere--/notes.jsonl');
    writeFileSync(strayPath, '{}\n');
    backdateFile(strayPath);
    const toHomePath = (file: string) => relative(home, file).replaceAll('\\', '/');
    const app = await openWindow(home);
    await app.scan();
    await app.navigateTo('Health');
    const damaged = app.getSection('Damaged');
    await damaged.getByText(toHomePath(strayPath), { exact: true }).first().waitFor();
    const duplicate = damaged.getByRole('listitem').filter({ hasText: 'two project directories' });
    expect(await duplicate.locator('.item .detail').innerText()).toBe(toHomePath(copyPath));
    expect(await duplicate.innerText()).toContain(`The copy that stays: ${toHomePath(path)}`);

    await app.getButton('Repair all…').click();
    await app.getButton('Quarantine', app.dialog).click();
    await app.waitForText(/^Moved 2 items to quarantine\.$/);
    const quarantined = app.getSection('In quarantine').getByRole('listitem');
    await quarantined.filter({ hasText: 'Alpha' }).filter({ hasText: '--elsewhere--' }).waitFor();
    await app.navigateTo('History');
    await app.page.getByRole('listitem').getByText('Moved 2 items to quarantine.').waitFor();
  });

  test('Kept files and History are paged, and a bulk deletion covers the pages that are not loaded', async () => {
    const home = createTempHome();
    writeV4Session(home, 1, 'Alpha');
    await vacuumAll(home);
    // Each plugin original is larger than Alpha's undo record, which is therefore on the second page.
    for (let index = 0; index < 50; index++) {
      const path = writeLog(home, [
        { type: 'session', version: 0, id: `blank-${index}`, createdAt: 0, cwd: '/work' },
      ]);
      writeFileSync(path + PLUGIN_ORIGINAL_SUFFIX, Buffer.alloc(100_000));
    }
    const [start, file, end] = parseLines(readFileSync(getJournalPath(home), 'utf8'));
    const files = Array.from({ length: 110 }, (_, index) => ({ ...file, path: `sessions/${index}` }));
    const dryRuns = Array.from({ length: 52 }, (_, index) => ({ run: `dry-${index}`, dryRun: true }));
    const newerRuns = dryRuns.flatMap((fields) => [start, end].map((record) => ({ ...record, ...fields })));
    writeFileSync(getJournalPath(home), toLines([start!, ...files, end!, ...newerRuns]));
    const app = await openWindow(home);
    await app.scan();

    const items = app.page.locator('.item');
    await app.navigateTo('History');
    await app.page.getByText('110 files').click();
    await pollValue(() => items.count()).toBe(1 + 100);
    await app.getButton('Show more').click();
    await pollValue(() => items.count()).toBe(1 + 110);
    await app.page.getByLabel('Show scans and checks').check();
    await pollValue(() => items.count()).toBe(50);
    await app.getButton('Show more').click();
    await pollValue(() => items.count()).toBe((await app.service.api.listRuns()).length);

    await app.navigateTo('Kept files');
    await pollValue(() => items.count()).toBe(50);
    expect(await items.getByText('Alpha').count()).toBe(0);
    await app.getButton('Delete all…').click();
    await app.dialog.getByText('Delete the undo data of 1 session').waitFor();
    await app.getButton('Cancel', app.dialog).click();
    await app.getButton('Show more').click();
    await items.getByText('Alpha').waitFor();
  });
});
