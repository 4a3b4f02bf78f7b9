import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { damageLog } from '../support/damage.ts';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { type Exchange, writeConversation } from './conversations.ts';
import { describeWindow, pollValue, expectAccessible, openWindow } from './harness.ts';

async function openReader(home: string) {
  const app = await openWindow(home);
  await app.scan();
  await app.rows.first().click();
  return { ...app, conversation: app.getSection('Conversation') };
}

function createHome(exchanges: Exchange[], title = 'A talk') {
  const home = createTempHome();
  writeConversation(home, 'session-talk', title, exchanges);
  return home;
}

/** The replies vary in height, so that the virtualizer's size estimate is wrong. */
const createLongConversationHome = (turns: number) =>
  createHome(
    Array.from({ length: turns }, (_, index) => ({
      prompt: `Question ${index + 1}.`,
      reasoning: index % 200 === 6 ? 'Where is the Needle?' : undefined,
      reply: `Answer ${index + 1}.${'\n\nMore.'.repeat((index * 7) % 5)}`,
    })),
  );

const WHEEL_STEP = 360;

/**
 * Scrolls up until `text` is rendered. Returns the largest deviation in pixels from the expected scroll
 * position.
 */
async function scrollBackTo(page: Page, text: string) {
  const scroller = page.locator('.messages');
  await scroller.hover();
  let maxDeviation = 0;
  while (!(await scroller.textContent())!.includes(text)) {
    const measurement = await scroller.evaluateHandle((element, step) => {
      const { top } = element.getBoundingClientRect();
      const anchorElement = [...element.querySelectorAll('article')].find(
        (article) => article.getBoundingClientRect().bottom > top,
      )!;
      const expected = anchorElement.getBoundingClientRect().top + Math.min(step, element.scrollTop);
      const waitForFrame = () => new Promise(requestAnimationFrame);
      const waitForEvent = (type: string) =>
        new Promise((resolve) => element.addEventListener(type, resolve, { once: true }));
      return {
        // Prepending a page also scrolls the list, possibly before the wheel event.
        jump: waitForEvent('wheel')
          .then(() => waitForEvent('scrollend'))
          .then(waitForFrame)
          .then(waitForFrame)
          .then(() => Math.abs(anchorElement.getBoundingClientRect().top - expected)),
      };
    }, WHEEL_STEP);
    await page.mouse.wheel(0, -WHEEL_STEP);
    maxDeviation = Math.max(maxDeviation, await measurement.evaluate(({ jump }) => jump));
  }
  return maxDeviation;
}

const isOnScreen = (page: Page, text: string) =>
  page.getByText(text, { exact: true }).evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top > 70 && bottom < innerHeight;
  });

describeWindow('the reader', () => {
  test('shows Markdown, collapses reasoning and tools, marks unfinished text, and exports', async () => {
    const tool = { name: 'bash', arguments: '{"command":"ls"}', result: '**not bold**' };
    const app = await openReader(
      createHome([
        {
          prompt: 'List the files.',
          reasoning: 'I need a _tool_.',
          tool,
          reply: 'Here is **one**:\n\n| File |\n|-|\n| a.txt |',
        },
        { prompt: 'Go on.', reply: 'I was about to', unfinished: true },
      ]),
    );
    const { page, conversation } = app;
    await page.getByRole('heading', { name: 'A talk' }).waitFor();
    await app.waitForText('2 turns');
    await conversation.getByRole('cell', { name: 'a.txt' }).waitFor();
    expect(await conversation.locator('.markdown strong').allInnerTexts()).toEqual(['one']);
    expect(await conversation.getByRole('article').last().innerText()).toMatch(/Unfinished\s+I was about to/);

    expect(await conversation.locator('em, pre').count()).toBe(0);
    for (const name of ['Reasoning', 'Calls bash', 'Result'])
      await conversation.getByRole('button', { name }).click();
    expect(await conversation.locator('em, pre').allInnerTexts()).toEqual([
      'tool',
      tool.arguments,
      tool.result,
    ]);
    await expectAccessible(page);

    await app.getButton('Export').click();
    await app.getButton('As Markdown').click();
    await app.waitForText('Exported to');
    const [file] = readdirSync(app.downloadsDirectory);
    expect(readFileSync(join(app.downloadsDirectory, file!), 'utf8')).toContain('List the files.');
  });

  test('hostile titles and Markdown stay text, and nothing is loaded', async () => {
    const title = '<img src=x onerror=alert(1)> $t(common.undo) {{name}}';
    const markup = [
      '<script>alert(2)</script>',
      '<iframe src="https://example.invalid/frame"></iframe>',
      '<link rel="stylesheet" href="https://example.invalid/a.css"><style>body{display:none}</style>',
      'Inline <img src="https://example.invalid/a.png" onerror="alert(3)"> too',
    ];
    const reply = [
      ...markup,
      '![pixel](https://example.invalid/b.png) [run](javascript:alert(4)) [go](https://example.invalid/)',
    ];
    const tool = { name: '<b onclick=alert(5)>', arguments: '<svg onload=alert(6)>', result: title };
    const app = await openReader(createHome([{ prompt: title, tool, reply: reply.join('\n\n') }], title));
    const { page, conversation } = app;

    for (const text of [title, ...markup])
      await conversation.getByText(text, { exact: true }).first().waitFor();
    await conversation.getByRole('button', { name: `Calls ${tool.name}` }).click();
    expect(await page.getByRole('heading').innerText()).toBe(title);
    const address = page.url();
    for (const link of ['run', 'go']) await conversation.getByText(link, { exact: true }).click();
    expect(page.url()).toBe(address);
    expect(await page.locator('main :is(img, a, iframe, script, link, style, b, [onload])').count()).toBe(0);

    await page.keyboard.press('Escape');
    await page.getByRole('checkbox', { name: `Select ${title}`, exact: true }).waitFor();
    await app.navigateTo('Space');
    await page.getByRole('button', { name: title }).waitFor();
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('text that would stall the Markdown parser is shown as it was written', async () => {
    const [prompt, reply] = [`${'> '.repeat(500)}deep`, `${'a] '.repeat(2000)}**bold**`];
    const { conversation } = await openReader(createHome([{ prompt, reply }]));
    await pollValue(() => conversation.locator('.literal-text, .markdown').allTextContents()).toEqual([
      prompt,
      reply,
    ]);
  });

  test('opens at the end and scrolls back through pages without a jump', async () => {
    const { page, conversation, getButton } = await openReader(createLongConversationHome(700));
    await pollValue(() => isOnScreen(page, 'Answer 700.')).toBe(true);
    expect(await scrollBackTo(page, 'Question 610.')).toBeLessThanOrEqual(1);
    expect(await conversation.getByRole('article').count()).toBeLessThan(25);

    // 1,400 messages exceed MAX_LOADED_MESSAGES.
    await pollValue(async () => {
      await conversation.evaluate((scroller) => scroller.scrollTo(0, 0));
      return conversation.innerText();
    }).toMatch(/^Start of the conversation.*Question 1\./s);
    await getButton('Go to the latest').click();
    await pollValue(() => isOnScreen(page, 'Answer 700.')).toBe(true);
  });

  test('finds text anywhere in the session, even in a collapsed section', async () => {
    const { page, waitForText, conversation } = await openReader(createLongConversationHome(450));
    await conversation.waitFor();
    await page.keyboard.press('ControlOrMeta+f');
    await page.keyboard.type('needle');
    const getHighlights = () => page.evaluate(() => [...(CSS.highlights.get('found') ?? [])].map(String));
    for (const [position, answer] of [
      ['3 of 3', 407],
      ['2 of 3', 207],
      ['1 of 3', 7],
    ]) {
      await waitForText(`${position}`);
      await pollValue(() => isOnScreen(page, `Answer ${answer}.`)).toBe(true);
      await pollValue(getHighlights).toEqual(['Needle']);
      await page.keyboard.press('Enter');
    }
    await page.keyboard.type('s');
    await waitForText('No match');
    expect(await getHighlights()).toEqual([]);
  });

  test('marks a compaction and a damaged range', async () => {
    const home = createTempHome();
    makeLog(home, 'small', { scale: 5 });
    const app = await openReader(home);
    await app.conversation.waitFor();
    await scrollBackTo(app.page, 'Compacted: from here on');

    const damaged = createTempHome();
    makeLog(damaged);
    damageLog(damaged, 'bit-flip');
    const other = await openReader(damaged);
    await other.waitForText('Partly unreadable');
    await scrollBackTo(other.page, 'A part of the log cannot be read');
    expect(await other.conversation.locator('.from-damage').count()).toBe(1);
  });

  test('reports why a session cannot be read', async () => {
    const home = createTempHome();
    const { path } = makeLog(home);
    const app = await openWindow(home);
    await app.scan();
    rmSync(path);
    await app.rows.first().click();
    await app.waitForText('This session cannot be read');
    await expectAccessible(app.page);
  });
});
