import { expect, test } from 'vitest';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { writeConversation } from './conversations.ts';
import { type AppWindow, describeWindow, pollValue, expectAccessible, openWindow } from './harness.ts';

function createHomeWithSessions(count: number) {
  const home = createTempHome();
  for (let number = 1; number <= count; number++) {
    const exchanges = [{ prompt: 'Hello', reply: 'Hello to you' }];
    writeConversation(home, `session-${number}`, `Talk ${number}`, exchanges, `/work/project-${number % 40}`);
  }
  return home;
}

const listTitles = (app: AppWindow) => app.page.locator('.session-name').allInnerTexts();
const countElements = (app: AppWindow) => app.page.locator('body *').count();

describeWindow('the session list', () => {
  test('sorts, searches and selects 5,000 sessions with few elements on the page', async () => {
    const app = await openWindow(createHomeWithSessions(5000));
    await app.scan();
    await app.waitForText('5,000 sessions');
    await app.getButton('Session').click();
    await pollValue(async () => (await listTitles(app)).slice(0, 3)).toEqual(['Talk 1', 'Talk 2', 'Talk 3']);
    await app.page.getByRole('grid').press('End');
    await pollValue(async () => (await listTitles(app)).slice(-2)).toEqual(['Talk 4999', 'Talk 5000']);
    await app.page.keyboard.press('ControlOrMeta+a');
    await app.waitForText('5,000 selected');
    expect(await countElements(app)).toBeLessThan(600);

    await app.page.keyboard.press('Escape');
    await app.getButton('Project').click();
    await app.page.getByRole('grid').press('Space');
    expect(await app.page.getByRole('row', { selected: true }).getAttribute('data-index')).toBe('0');

    await app.page.getByRole('searchbox').fill('talk 432 project-1');
    await pollValue(() => listTitles(app)).toEqual(['Talk 4321']);
    await app.page.getByRole('searchbox').fill('nothing like it');
    await app.waitForText('No session matches');

    await app.navigateTo('Space');
    await app.page.getByRole('button', { name: 'smaller sessions' }).first().waitFor();
    expect(await countElements(app)).toBeLessThan(600);
  });

  test('searches the displayed text without accents, and ids only by prefix', async () => {
    const home = createTempHome();
    const exchanges = [{ prompt: 'Hello', reply: 'Hello to you' }];
    writeConversation(home, 'session-aaaaaaaa', 'Fix login 8', exchanges);
    writeConversation(home, 'session-8888bbbb', 'Fix login 9', exchanges, '/work8/app');
    writeConversation(home, 'session-cccccccc', 'Café menu', exchanges);
    const app = await openWindow(home);
    await app.scan();
    for (const [query, title] of [
      ['Fix login 8', 'Fix login 8'],
      ['8888bb', 'Fix login 9'],
      ['cafe', 'Café menu'],
      ['/work8/', 'Fix login 9'],
    ] as const) {
      await app.page.getByRole('searchbox').fill(query);
      await pollValue(() => listTitles(app)).toEqual([title]);
    }
  });

  test('retains the focus through a scan, a vacuum, a restore and a dismissal', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { title: 'Alpha' });
    const app = await openWindow(home);
    const focused = app.page.locator(':focus');
    await app.scan();
    await app.getButton('Vacuum 1 session').waitFor();
    await app.getButton('Scan').press('Enter');
    await app.getButton('Vacuum 1 session').and(app.page.locator('[aria-disabled=false]')).waitFor();
    expect(await focused.innerText()).toBe('Scan');

    await app.vacuumSessions(1);
    await app.waitForText(/^Freed/);
    expect(await focused.innerText()).toBe('Vacuum');
    await app.getButton('Restore Alpha').click();
    await app.getButton('Restore Alpha').waitFor({ state: 'detached' });
    expect(await focused.getAttribute('role')).toBe('grid');
    await app.getButton('Dismiss').press('Enter');
    expect(await focused.getAttribute('role')).toBe('grid');
  });

  test('works by keyboard alone', async () => {
    const app = await openWindow(createHomeWithSessions(5));
    const { keyboard } = app.page;
    const pressKeys = async (...keys: string[]) => {
      for (const key of keys) await keyboard.press(key);
    };
    await app.scan();
    await pollValue(() => app.rows.count()).toBe(5);
    await app.getButton('Session').press('Enter');
    await app.page.getByRole('grid').focus();
    await pressKeys('Space', 'ArrowDown', 'ArrowDown', 'Shift+ArrowDown');
    const selected = app.page.getByRole('row', { selected: true }).locator('.session-name');
    expect(await selected.allInnerTexts()).toEqual(['Talk 1', 'Talk 3', 'Talk 4']);

    await pressKeys('Shift+ArrowDown', 'Shift+ArrowUp', 'Shift+ArrowUp');
    expect(await selected.allInnerTexts()).toEqual(['Talk 1', 'Talk 3']);

    await pressKeys('ArrowDown', 'Enter');
    await app.page.getByRole('heading', { name: 'Talk 4' }).waitFor();
    await pressKeys('Escape');
    await app.page.locator('[role=grid]:focus').waitFor();
    await pressKeys('ArrowDown', 'Enter');
    await app.page.getByRole('heading', { name: 'Talk 5' }).waitFor();
  });

  test('draws each session with an area in proportion to its size', async () => {
    const home = createTempHome();
    const big = makeLog(home, 'small', { seed: 1, scale: 3, title: 'Big' });
    const small = makeLog(home, 'small', { seed: 2, title: 'Small' });
    const app = await openWindow(home);
    await app.scan();
    await app.navigateTo('Space');
    const measureArea = async (name: RegExp) => {
      const { width, height } = (await app.getButton(name).boundingBox())!;
      return width * height;
    };
    expect(
      (await measureArea(/^Big/)) / (await measureArea(/^Small/)) / (big.bytes / small.bytes),
    ).toBeCloseTo(1, 1);
    await app.getButton(/^Small/).click();
    await app.page.getByRole('heading', { name: 'Small' }).waitFor();
  });

  test('every page is accessible, and fits, in a narrow dark window', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { title: 'An_unbroken_title_'.repeat(8) });
    const app = await openWindow(home, {
      browser: { viewport: { width: 420, height: 480 }, colorScheme: 'dark' },
    });
    await app.scan();
    for (const name of [
      'Sessions',
      'Search',
      'Space',
      'Trash',
      'Health',
      'History',
      'Kept files',
      'Settings',
    ]) {
      await app.navigateTo(name);
      await app.page.locator('.loading, .job').first().waitFor({ state: 'detached' });
      await expectAccessible(app.page);
      expect(
        await app.page.locator('.page').evaluate((page) => page.scrollWidth - page.clientWidth),
        name,
      ).toBe(0);
    }
  });

  test('reports an empty home and a stopped service', async () => {
    const app = await openWindow(createTempHome());
    await app.scan();
    await app.waitForText('No sessions here');
    await app.stopService();
    await app.waitForText('DSH Vacuum is not responding');
    await expectAccessible(app.page);
  });
});
