import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { getFormatters } from '../../core/app/protocol/i18n/formatters.ts';
import { CATEGORY_BY_TASK } from '../../core/app/protocol/usage.ts';
import { computeDshDigests } from '../core/operations/cleanup/support.ts';
import { computeTreeSize, createTempDirectory, createTempHome } from '../support/homes.ts';
import { HEADER } from '../support/log-builder.ts';
import { writeBackdatedFile, writeLog } from '../support/log-file.ts';
import {
  addRenamedProject,
  CACHE_PATH,
  createClutteredHome,
  MARKUP,
  PARENT_TITLE,
} from './cluttered-home.ts';
import { type AppWindow, describeWindow, expectAccessible, openWindow, pollValue } from './harness.ts';

const formatBytes = (bytes: number) => getFormatters('en').formatBytes(bytes).replaceAll('\u00a0', ' ');
const getParentRow = ({ page, rows }: AppWindow) =>
  rows.filter({ has: page.getByText(PARENT_TITLE, { exact: true }) });
const selectParent = (app: AppWindow) => getParentRow(app).getByRole('checkbox').check();

async function openScannedWindow(home: string, options?: Parameters<typeof openWindow>[1]) {
  const app = await openWindow(home, options);
  expect(await app.service.api.scan()).toMatchObject({ outcome: 'done' });
  return app;
}

test('every cleanup task has a name and a description', () => {
  const { t } = getFormatters('en');
  for (const key of ['cleanup.task', 'cleanup.about'] as const)
    expect(Object.keys(t(key, { returnObjects: true })).sort()).toEqual(Object.keys(CATEGORY_BY_TASK).sort());
});

describeWindow('the whole home', () => {
  test('accounts for every byte, cleans only the checked tasks, and empties the trash', async () => {
    const { home, parentLog, hasFile } = createClutteredHome();
    const app = await openScannedWindow(home);
    await app.navigateTo('Space');
    await app.waitForText('have not been measured');
    await app.getButton('Measure').click();
    await app.page.getByText('have not been measured').waitFor({ state: 'detached' });
    const isFigureCurrent = async () =>
      (await app.readFigure('On disk')) === formatBytes(computeTreeSize(home));
    // The service's own files may change size after the page has read the usage. Measuring reads it again.
    await pollValue(isFigureCurrent, 5000)
      .toBe(true)
      .catch(async () => {
        await app.getButton('Measure').click();
        await pollValue(isFigureCurrent).toBe(true);
      });

    const digests = computeDshDigests(home);
    await app.getButton('Clean Caches…').click();
    expect(await app.readFigure('Freed now')).toBe('300 kB');
    expect(await app.dialog.getByRole('checkbox').count()).toBe(2);
    await app.getButton('Cancel', app.dialog).click();
    expect(computeDshDigests(home)).toEqual(digests);

    await app.getButton('Clean all…').click();
    await app.dialog.getByRole('checkbox', { name: 'Cached request images' }).uncheck();
    await app.dialog.getByRole('checkbox', { name: 'Sessions whose parent is gone' }).uncheck();
    expect(await app.readFigure('Freed now')).toBe('0 B');
    const trashedSize = await app.readFigure('Freed when the trash is emptied');
    await app.getButton('Clean', app.dialog).click();
    await app.getButton('Open the trash').click();
    expect(formatBytes(app.service.getState().lastResult!.totals.trashedBytes!)).toBe(trashedSize);
    expect(existsSync(`${parentLog}.bak-20261119T101500`)).toBe(false);
    expect(hasFile(CACHE_PATH)).toBe(true);
    expect(Object.keys(computeDshDigests(home))).toContainEqual(expect.stringContaining('/orphan/'));

    await app.getButton('Empty now…').click();
    await app.dialog.getByText('This cannot be undone').waitFor();
    await app.getButton('Delete permanently').click();
    await app.waitForText('The trash is empty');
    expect(computeTreeSize(`${home}/dsh-vacuum/trash`)).toBe(0);
  });

  test('Delete names the descendants and the retention, and the trash restores every byte', async () => {
    const { home, parentLog } = createClutteredHome();
    const digests = computeDshDigests(home);
    const app = await openScannedWindow(home, { settings: { trashRetentionDays: 7 } });
    await app.getRow('grandchild').getByRole('checkbox').check();
    await app.getButton('Delete…').click();
    await app.dialog.getByText('has a parent that stays').waitFor();
    await app.getButton('Cancel', app.dialog).click();
    await app.getButton('Clear selection').click();

    await selectParent(app);
    await app.getButton('Delete…').click();
    expect(await app.dialog.innerText()).toMatch(
      /Move 3 sessions to the trash.*after 7 days.*2 subagent or side sessions are deleted too.*\bchild\b.*Parent <img/s,
    );
    expect(existsSync(parentLog)).toBe(true);
    await app.getButton('Move to the trash').click();
    await app.page.locator('.banner.tone-good', { hasText: 'Moved 3 sessions to the trash' }).waitFor();
    await app.navigateTo('Trash');
    await app.waitForText(`Expires ${getFormatters('en').formatDay(Date.now() + 7 * 86_400_000)}`);
    expect(existsSync(parentLog)).toBe(false);

    await app.getButton(`Restore ${PARENT_TITLE}`).click();
    await app.waitForText('The trash is empty');
    expect(computeDshDigests(home)).toEqual(digests);
  });

  test('says what happens to the children of a quarantined parent, and empties the quarantine', async () => {
    const { home, parentLog } = createClutteredHome();
    corruptMiddleByte(parentLog);
    const app = await openScannedWindow(home);
    await app.navigateTo('Health');
    await app.getButton('Quarantine…').click();
    await app.dialog.getByText('2 subagent or side sessions stay in place').waitFor();
    await app.getButton('Quarantine', app.dialog).click();
    await app.navigateTo('Trash');
    await app.getButton('Empty the quarantine…').click();
    await app.dialog.getByText('2 subagent or side sessions lose their parent').waitFor();
    await app.dialog.getByText('only copy of its conversation').waitFor();
    expect(computeTreeSize(`${home}/dsh-vacuum/quarantine`)).toBeGreaterThan(0);
    await app.getButton('Delete permanently').click();
    await app.getSection('Quarantine').waitFor({ state: 'detached' });
    expect(computeTreeSize(`${home}/dsh-vacuum/quarantine`)).toBe(0);
  });

  test('Review lists the parts of the offer, and leaves an unchecked part on offer', async () => {
    const { home, hasFile } = createClutteredHome();
    const app = await openWindow(home, { settings: { enabled: true } });
    await app.advanceOneWeek();
    const offer = app.service.getState().offer!;
    await app.navigateTo('Space');
    await pollValue(() => app.readFigure('Can be freed now')).toBe(formatBytes(offer.savedBytes));
    expect(await app.readFigure('When the trash is emptied')).toBe(formatBytes(offer.trashedBytes));
    await app.getButton('Review').click();
    expect(await app.readFigure('Freed now')).toBe(formatBytes(offer.savedBytes));
    expect(await app.readFigure('Freed when the trash is emptied')).toBe(formatBytes(offer.trashedBytes));
    const cachePart = app.dialog.getByRole('listitem').filter({ hasText: 'Cached request images' });
    await cachePart.getByText('1 item').click();
    await cachePart.getByText('cache/attachments/request-images').waitFor();
    await cachePart.getByRole('checkbox').uncheck();
    await app.getButton('Free up space', app.dialog).click();
    await pollValue(() => app.service.getState().lastResult?.totals).toMatchObject({
      savedBytes: offer.vacuum.savedBytes,
      trashedBytes: offer.trashedBytes,
    });
    expect(app.service.getState().offer).toMatchObject({ logs: [], cleanup: [{ task: 'request-images' }] });
    expect(hasFile(CACHE_PATH)).toBe(true);
  });

  test('a search shows excerpts as text, and opens the reader at the chosen one', async () => {
    const app = await openScannedWindow(createClutteredHome().home);
    await app.navigateTo('Search');
    await searchMessages(app, 'no such text');
    await app.waitForText('No message contains this text');
    await searchMessages(app, 'NEEDLE');
    await app.waitForText('Found in 1 session.');
    expect(await app.page.locator('.search-hit').allInnerTexts()).toEqual(
      [20, 150].map((index) => `Answer ${index} has a needle ${MARKUP}`),
    );
    expect(await app.page.locator('main img').count()).toBe(0);

    await app.getButton(/^Answer 20 /).click();
    await app.waitForText('1 of 2');
    const readVisibleHighlight = `[...(CSS.highlights.get('found') ?? [])]
      .filter((range) => range.getBoundingClientRect().top > 0 && range.getBoundingClientRect().bottom < innerHeight)
      .map((range) => range.startContainer.textContent)`;
    await pollValue(() => app.page.evaluate(readVisibleHighlight)).toEqual([
      expect.stringMatching(/^Answer 20 /),
    ]);
    await app.page.keyboard.press('Escape');
    await app.page.locator('.search-hit:focus').waitFor();
  });

  test('moves a selection to a typed directory, and a renamed project from its finding', async () => {
    const { home } = createClutteredHome();
    const renamedDirectory = addRenamedProject(home);
    const app = await openScannedWindow(home);
    await selectParent(app);
    await app.getButton('Move…').click();
    const input = app.dialog.getByRole('textbox');
    await input.and(app.page.locator(':focus')).fill('relative/path');
    await input.press('Enter');
    await app.dialog.getByRole('alert').getByText('must be an absolute path').waitFor();
    const directory = createTempDirectory('destination');
    await input.fill(`"${directory}"`);
    await app.getButton('Preview').click();
    await app.getButton('Move', app.dialog).click();
    await getParentRow(app).getByText(basename(directory)).waitFor();

    await app.navigateTo('Health');
    await app.page
      .locator('.diagnosis', { hasText: 'Checkout' })
      .getByRole('button', { name: 'Move…' })
      .click();
    expect(await input.inputValue()).toBe(renamedDirectory);
    await app.getButton('Preview').click();
    await app.dialog.getByText('Move 2 sessions?').waitFor();
    await app.getButton('Move', app.dialog).click();
    await app.waitForText('Moved 2 sessions.');
    await pollValue(() => app.page.locator('.diagnosis', { hasText: 'Checkout' }).count()).toBe(0);
  });

  test('the treemap groups 1,000 similar sessions, and zooms in to single ones', async () => {
    const home = createTempHome();
    for (let number = 0; number < 1000; number++) {
      const time = Date.now() - (number + 1) * 20_000_000;
      const data = { title: `Talk ${number}`, messageSeqs: [], source: { kind: 'fallback' } };
      writeLog(home, [
        { ...HEADER, id: `s-${number}` },
        { type: 'session/title', seq: 0, time, data },
      ]);
    }
    const app = await openScannedWindow(home);
    await app.navigateTo('Space');
    const tiles = app.page.locator('.tile');
    await tiles.first().waitFor();
    const labels = await tiles.evaluateAll((elements) =>
      elements.map(({ title }: { title: string }) => title),
    );
    expect(new Set(labels).size).toBeGreaterThan(10);
    expect(labels.reduce((sum, label) => sum + parseInt(label), 0)).toBe(1000);

    await tiles.last().click();
    const count = parseInt(labels.at(-1)!);
    await pollValue(() => app.getButton(/^Talk \d+: /).count()).toBe(count);
    await app.getButton('Zoom out').click();
    await tiles.last().click();
    await app.getButton(`Select ${count} sessions in the list`).click();
    await app.waitForText(`${count} selected`);
  });

  test.each([
    ['en', 1120],
    ['zh-CN', 420],
  ] as const)('is accessible in both themes, in %s at a width of %i', async (language, width) => {
    const { t } = getFormatters(language);
    const app = await openWindow(createClutteredHome().home, {
      settings: { language, enabled: true },
      browser: { viewport: { width, height: 740 } },
    });
    async function checkThemes(name: string) {
      await app.page.locator('.loading, .job').first().waitFor({ state: 'detached' });
      for (const colorScheme of ['light', 'dark'] as const) {
        await app.page.emulateMedia({ colorScheme });
        await expectAccessible(app.page);
      }
      const overflows = await app.page
        .locator('.page, .dialog-body')
        .evaluateAll((elements) => elements.map(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth));
      expect(Math.max(...overflows), name).toBe(0);
    }
    async function checkDialog(opener: string, closer: string = t('common.cancel')) {
      await app.getButton(opener).click();
      await app.dialog.waitFor();
      await checkThemes(opener);
      await app.getButton(closer, app.dialog).click();
    }

    await app.advanceOneWeek();
    await checkDialog(t('work.review'));
    await app.getButton(t('banners.notNow')).click();
    await app.navigateTo(t('pages.space'));
    await app.page.locator('.tile').first().waitFor();
    await checkThemes('Space');
    await app.page.locator('.treemap').scrollIntoViewIfNeeded();
    await checkThemes('Treemap');
    await app.navigateTo(t('pages.search'));
    await searchMessages(app, 'needle');
    await app.page.locator('.search-hit').first().waitFor();
    await checkThemes('Search');
    await app.navigateTo(t('pages.sessions'));
    await selectParent(app);
    await app.getButton(t('selectors.toggle')).click();
    await checkThemes('Filters');
    await checkDialog(t('move.move'));
    await checkDialog(t('deletion.delete'), t('deletion.confirm'));
    await app.navigateTo(t('pages.space'));
    await checkDialog(t('cleanup.cleanAll'), t('cleanup.confirm'));
    await app.navigateTo(t('pages.trash'));
    await app.waitForText(t('cleanup.task.attachments'));
    await checkThemes('Trash');
    await checkDialog(t('trash.emptyNow'));
  });
});

async function searchMessages({ page }: AppWindow, query: string) {
  await page.getByRole('searchbox').fill(query);
  await page.keyboard.press('Enter');
}

function corruptMiddleByte(file: string) {
  const bytes = readFileSync(file);
  bytes[bytes.length >> 1]! ^= 0xff;
  writeBackdatedFile(file, bytes);
}
