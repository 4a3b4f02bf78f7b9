import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { type AppWindow, describeWindow, pollValue, expectAccessible, openWindow } from './harness.ts';

function createHome(title: string) {
  const home = createTempHome();
  makeLog(home, 'small', { title });
  return home;
}

const pollStoredSettings = (app: AppWindow) =>
  pollValue(() => JSON.parse(readFileSync(app.settingsFile, 'utf8')));

async function fillField(app: AppWindow, label: string, text: string) {
  await app.page.getByLabel(label, { exact: true }).fill(text);
  await app.page.keyboard.press('Enter');
}

describeWindow('settings', () => {
  test('a change is saved and takes effect at once; a wrong value is explained and not saved', async () => {
    const app = await openWindow(createHome('Alpha'));
    await app.scan();
    await app.getRow('Alpha').getByText('Can shrink').waitFor();
    await app.navigateTo('Settings');

    await fillField(app, 'Minimum fragments', '1,500');
    await app.waitForText('Enter a whole number');
    await fillField(app, 'Run log', 'sessions/runs.jsonl');
    await app.waitForText('It must not be inside a “sessions” folder.');
    await fillField(app, 'Run log', join(app.settingsFile, 'runs.jsonl'));
    await app.waitForText('That file cannot be written.');
    await fillField(app, 'Delay after launch', '9999999');
    await app.waitForText('Enter a value from 0 to 2147483 seconds.');
    await app.page.getByLabel('Time of day').fill('');
    await app.waitForText('Enter a time. Until then, 03:00 applies.');
    await expectAccessible(app.page);
    await pollStoredSettings(app).toMatchObject({ minChunkRows: 1 });

    await fillField(app, 'Minimum fragments', ' ９９９９９ ');
    await fillField(app, 'Skip recently used sessions', '2.5');
    await app.page.getByLabel('Day of the week').selectOption('Friday');
    await fillField(app, 'Minimum share of fragments', '33.3');
    await app.page.getByLabel('Time of day').fill('18:45');
    await pollStoredSettings(app).toMatchObject({
      minChunkRows: 99_999,
      minRatio: 0.333,
      liveWindowMs: 150_000,
      schedule: { dayOfWeek: 5, hour: 18, minute: 45 },
    });
    await app.page.getByRole('switch', { name: 'Check every week' }).click();
    await app.page
      .getByRole('complementary')
      .getByText(/6:45\sPM/)
      .waitFor();

    await app.navigateTo('Sessions');
    await app.getRow('Alpha').getByText('Too few fragments to join').waitFor();
  });

  test('manages several homes', async () => {
    const [first, second] = [createHome('Alpha'), createHome('Beta')];
    const app = await openWindow(first);
    await fillField(app, 'Full path of another DSH home', 'somewhere');
    await app.waitForText('must be a full path');
    const link = join(createTempHome(), 'link');
    symlinkSync(first, link, 'junction');
    await fillField(app, 'Full path of another DSH home', link);
    await app.waitForText('That is the same folder as another home.');
    await fillField(app, 'Full path of another DSH home', `"${second}" `);
    await pollStoredSettings(app).toMatchObject({ homes: [first, second] });
    await app.scan();
    await pollValue(() => app.rows.count()).toBe(2);

    await app.navigateTo('Settings');
    await app.getButton(`Remove home ${first}`).click();
    await app.navigateTo('Sessions');
    await pollValue(() => app.rows.allInnerTexts()).toEqual([expect.stringContaining('Beta')]);
  });

  test("offers the plugin's settings, as Notepad saved them, again after a typo is corrected", async () => {
    const home = createHome('Alpha');
    mkdirSync(join(home, 'dsh-session-vacuum'));
    const configPath = join(home, 'dsh-session-vacuum/config.json');
    writeFileSync(configPath, '{"liveWindowMs": 300000,}');
    const app = await openWindow(home);
    await app.waitForText('If you correct the plugin’s config.json, its settings are offered again.');
    await app.waitForText(configPath);
    // The service polls the home only after the first job.
    await app.scan();
    await app.getButton('OK').click();
    await app.getSection('Notices').waitFor({ state: 'hidden' });
    writeFileSync(configPath, '\ufeff{\r\n "liveWindowMs": 300000\r\n}\r\n');
    await app.waitForText('Skip recently used sessions: 5 minutes');
    await app.getButton('Import').click();
    await pollStoredSettings(app).toMatchObject({ liveWindowMs: 300_000 });
    await app.getButton('Import').waitFor({ state: 'detached' });
  });

  test('reports a broken settings file and its new path', async () => {
    const app = await openWindow(createTempHome(), { settingsText: '{"enabled": tru' });
    const notice = await app.page.getByText('The file is now at').innerText();
    expect(readFileSync(/is now at (\S+)/.exec(notice)![1]!, 'utf8')).toBe('{"enabled": tru');
    await app.getButton('Use the defaults').click();
    await app.getSection('Notices').waitFor({ state: 'hidden' });
  });

  test('while the settings file is invalid, the language stays and no change is saved, until it is deleted', async () => {
    const app = await openWindow(createTempHome(), { settings: { language: 'zh-CN' } });
    await app.navigateTo('设置');
    writeFileSync(app.settingsFile, '{"minRatio": 25}');
    await app.waitForText('“minRatio”：必须是 0 到 1 之间的数字');
    await app.page.getByRole('switch', { name: '同时保留原文件' }).click();
    await app.waitForText('请先修正设置文件');
    await expectAccessible(app.page);

    rmSync(app.service.getState().notices[0]!.path!);
    await app.page.getByRole('heading', { name: 'Settings' }).waitFor();
    expect(await app.page.locator('.banner, .field-problem').count()).toBe(0);
  });

  test("follows the browser's language, until English is chosen", async () => {
    const app = await openWindow(createHome('Alpha'), { browser: { locale: 'zh-CN' } });
    await app.waitForText('会话更小，对话不变');
    await app.scan();
    await app.getRow('Alpha').getByText('可整理').waitFor();
    await app
      .getRow('Alpha')
      .getByText(/2026年8月/)
      .waitFor();
    await app.getButton('整理 1 个会话').click();
    await app.getButton('整理', app.dialog).click();
    await app.waitForText(/^已整理 1 个会话，释放/);
    expect(await app.page.locator('html').getAttribute('lang')).toBe('zh-CN');

    await app.navigateTo('设置');
    await app.page.getByLabel('语言').selectOption('English');
    await app.waitForText(/^Freed .* from 1 session\.$/);
    expect(await app.page.locator('html').getAttribute('lang')).toBe('en');
  });
});
