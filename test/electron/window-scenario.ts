import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Bridge } from '../../core/app/protocol/api.ts';
import { createClient } from '../core/app/service/client.ts';
import { readTexts } from '../support/homes.ts';

/** Asserts that `page` renders, has no Node globals, and can vacuum, read and undo over its bridge. */
export async function vacuumAndUndoInWindow(page: Page, home: string) {
  await page.getByRole('heading').first().waitFor();
  expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);

  let deliver: Parameters<Bridge['onMessage']>[0];
  const { api } = createClient({
    post: (message) => void page.evaluate(`dshVacuum.post(${JSON.stringify(message)})`),
    onMessage: (listener) => (deliver = listener),
  });
  await page.exposeFunction('deliver', (message: string) => deliver(message));
  await page.evaluate('dshVacuum.onMessage((message) => void deliver(message))');

  const before = readTexts(home);
  const { files: logs } = await api.scan();
  const vacuum = await api.vacuum({ logs });
  expect(vacuum).toMatchObject({ outcome: 'done', totals: { changed: 1, failed: 0 } });
  expect(readTexts(home)).not.toEqual(before);
  expect((await api.readPage(logs[0]!)).messages).not.toEqual([]);
  expect(await api.restoreRuns({ runs: vacuum.runs })).toMatchObject({
    outcome: 'done',
    totals: { changed: 1 },
  });
  expect(readTexts(home)).toEqual(before);
}
