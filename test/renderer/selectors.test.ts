import { expect, test } from 'vitest';
import { writeSubagent } from '../core/operations/cleanup/support.ts';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { writeConversation } from './conversations.ts';
import { describeWindow, expectAccessible, openWindow, pollValue } from './harness.ts';
import { archiveSessions } from './sessions.ts';

describeWindow('selectors', () => {
  test('filter the list by project, kind, age, size, archived and blank', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { scale: 3, title: 'Large' });
    writeConversation(home, 'shop', 'Shop', [{ prompt: 'Hi', reply: 'Hi' }], '/work/shop');
    writeConversation(home, 'blank', '', [], '/work/shop');
    writeSubagent(home, 'child', 'shop');
    archiveSessions(home, ['shop']);
    const app = await openWindow(home);
    await app.scan();
    await app.getRow('child').getByText('Subagent of Shop').waitFor();
    await app.page.getByText('Archived · shop').waitFor();
    const controls = app.page.getByRole('group', { name: 'Filters' });
    const expectTitles = (titles: string[]) =>
      pollValue(async () => (await app.page.locator('.session-name').allInnerTexts()).sort()).toEqual(titles);
    const toggleControls = () => app.getButton('Filters').click();

    await toggleControls();
    for (const [name, label, titles] of [
      ['Project', '/work/shop', ['Shop', 'blank']],
      ['Kind', 'Subagent', ['child']],
      ['Size', 'Over 100\u00a0kB', ['Large']],
    ] as const) {
      await controls.getByLabel(name).selectOption({ label });
      await expectTitles([...titles]);
      await controls.getByLabel(name).selectOption({ index: 0 });
    }
    await controls.getByLabel('Project').selectOption('/work/shop');
    await controls.getByLabel('Archived').check();
    await expectTitles(['Shop']);
    await controls.getByLabel('Archived').uncheck();
    await controls.getByLabel('Blank').check();
    await expectTitles(['blank']);
    await controls.getByLabel('Blank').uncheck();

    await app.page.clock.setFixedTime(1_787_000_000_000 + 10 * 86_400_000);
    await controls.getByLabel('Last used').selectOption({ label: 'Unused for 30 days' });
    await expectTitles([]);
    await controls.getByLabel('Last used').selectOption({ label: 'Unused for 7 days' });
    await expectTitles(['Shop', 'blank']);
    await expectAccessible(app.page);

    await toggleControls();
    await expectTitles(['Large', 'Shop', 'blank', 'child']);
    expect(await controls.count()).toBe(0);
  });
});
