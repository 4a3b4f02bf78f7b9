import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import {
  archiveSession,
  createLog,
  createProgramRows,
  createReplyRow,
  createTextContent,
  createUserRow,
} from '../core/engine/conversation/rows.ts';
import type { Row } from '../support/log-file.ts';
import { writeConversation } from './conversations.ts';
import { describeWindow, expectAccessible, openWindow, pollValue } from './harness.ts';

const TITLE_ROW = { type: 'session/title', data: { title: 'Notes: week 1' } };
const createTextReply = (text: string) => createReplyRow(createTextContent(text));

async function openReader(home: string) {
  const app = await openWindow(home);
  await app.scan();
  // A row is named by its id until the titles are loaded.
  const parentCheckbox = app.page.getByRole('checkbox', { name: /^Select (The parent|session-p)$/ });
  await app.rows.filter({ hasNot: parentCheckbox }).click();
  const conversation = app.getSection('Conversation');
  await conversation.waitFor();
  return { ...app, conversation, searchBox: app.page.getByLabel('Find in this session') };
}

const openRows = (rows: Row[]) => openReader(createLog([TITLE_ROW, ...rows]).home);

/** The current match and the four characters after it, or undefined unless it is in the viewport. */
const getVisibleMatch = (page: Page) =>
  page.evaluate(() => {
    const [range] = (CSS.highlights.get('found') ?? []) as Iterable<Range>;
    const { top = 0, bottom = 0 } = range?.getBoundingClientRect() ?? {};
    if (!range || top < 70 || bottom > innerHeight) return undefined;
    return [String(range), range.endContainer.textContent!.slice(range.endOffset, range.endOffset + 4)];
  });

describeWindow('the reader shows what was written', () => {
  test('nests sub-calls, and shows commands, deliverables, lineage and the parent', async () => {
    const { home } = createLog(createProgramRows(), {
      headerFields: { origin: 'side', parentSession: 'session-p' },
    });
    writeConversation(home, 'session-p', 'The parent', [{ prompt: 'q', reply: 'a' }]);
    archiveSession(home, 'session-1');
    const { page, conversation, waitForText, getButton } = await openReader(home);
    for (const text of [
      'Side conversation',
      'Archived',
      'In run_code · Read the notes',
      '/plan off',
      '/p/__a__.md',
    ])
      await waitForText(text);
    const getLeft = async (name: string) =>
      (await conversation.getByRole('button', { name }).boundingBox())!.x;
    expect(await getLeft('Calls read')).toBeGreaterThan(await getLeft('Calls run_code'));
    expect(await getLeft('stat failed')).toBeGreaterThan(await getLeft('Result of read'));
    await expectAccessible(page);
    await getButton('The parent').click();
    await page.getByRole('heading', { name: 'The parent' }).waitFor();
  });

  test('shows a prompt as typed', async () => {
    const prompt = 'Edit __init__.py, a*b*c and C:\\Users\\.dsh\n\n    # comment\n    x  = 1';
    const { conversation } = await openRows([createUserRow(prompt)]);
    expect(await conversation.locator('.bubble').innerText()).toBe(prompt);
  });

  test('finds each of more than 500 occurrences', async () => {
    const rows = Array.from({ length: 300 }, (_, index) =>
      createUserRow(`hit ${2 * index + 1}\nhit ${2 * index + 2}`),
    );
    const { page, searchBox, waitForText } = await openRows(rows);
    await searchBox.fill('hit');
    await waitForText('600 of 600');
    for (const [key, position] of [
      ['Enter', 599],
      ['Shift+Enter', 600],
      ['Shift+Enter', 1],
      ['Enter', 600],
    ] as const) {
      await searchBox.press(key);
      await waitForText(new RegExp(`^${position} of 600`));
      await pollValue(async () => parseInt((await getVisibleMatch(page))?.[1] ?? '')).toBe(position);
    }
  });

  test('highlights a match across bold text, in Markdown syntax and beyond the truncation', async () => {
    const { page, searchBox } = await openRows([
      createTextReply('This is **very** important work'),
      createTextReply(`${'filler '.repeat(30_000)}needle end`),
    ]);
    for (const [query, suffix] of [
      ['is very important', ' wor'],
      ['**very**', ' imp'],
      ['needle', ' end'],
    ]) {
      await searchBox.fill(query!);
      await pollValue(() => getVisibleMatch(page)).toEqual([query, suffix]);
    }
  });

  test('jumps to the start, and stays open after a reload', async () => {
    const rows = Array.from({ length: 1500 }, (_, index) => createUserRow(`Prompt ${index}.`));
    const { page, conversation, getButton, waitForText } = await openRows(rows);
    await getButton('Go to the start').click();
    await pollValue(() => conversation.innerText()).toMatch(/^Start of the conversation.*Prompt 0\./s);
    expect(await conversation.evaluate((element) => element.scrollTop)).toBe(0);
    await conversation.press('End');
    await waitForText('Prompt 1499.');

    await page.reload();
    await waitForText('Prompt 1499.');
    await getButton('Back').click();
    await page.reload();
    await page.getByRole('row').first().waitFor();
    expect(await conversation.count()).toBe(0);
  });

  test('marks missing events, and reports an incomplete or failed export', async () => {
    const app = await openRows([createUserRow('before'), { ...createUserRow('after'), seq: 9 }]);
    await app.waitForText('7 events are missing or out of order here');
    const exportMarkdown = async () => {
      await app.getButton('Export').click();
      await app.getButton('As Markdown').click();
    };
    await exportMarkdown();
    await app.waitForText('The export is incomplete: 1 part of the log');
    expect(readdirSync(app.downloadsDirectory)).toEqual(['Notes week 1.md']);

    rmSync(app.downloadsDirectory, { recursive: true });
    writeFileSync(app.downloadsDirectory, '');
    await exportMarkdown();
    await app.waitForText(/The session was not exported\. .* a file is in its path/);
    expect(await app.page.locator('body').innerText()).not.toContain('EEXIST');
  });
});
