/** Reads on the test's thread, so that tests can count decoded frames. */
import { relative, sep } from 'node:path';
import { expect, vi } from 'vitest';
import { ZstdContext } from '../../../../core/base/bytes/zstd-context.ts';
import type { LogRef } from '../../../../core/dsh/home/log-ref.ts';
import { exportLog } from '../../../../core/engine/conversation/export-log.ts';
import { findText } from '../../../../core/engine/conversation/find.ts';
import { indexSpans } from '../../../../core/engine/conversation/frame-index.ts';
import { openSessionLog } from '../../../../core/engine/conversation/open-log.ts';
import { readPage } from '../../../../core/engine/conversation/page.ts';
import { readSessionHeader } from '../../../../core/engine/conversation/summary.ts';
import type { ExportFormat, PagedMessage, PageRequest } from '../../../../core/engine/conversation/types.ts';

export const getLogAddress = (home: string, file: string) => ({
  home,
  path: relative(home, file).replaceAll(sep, '/'),
});

export async function readTestPage(logRef: LogRef, request: PageRequest = {}) {
  using log = openSessionLog(logRef);
  return readPage(await indexSpans(log), request);
}

export async function readTestHeader(logRef: LogRef) {
  using log = openSessionLog(logRef);
  return await readSessionHeader(log);
}

export async function findInLog(logRef: LogRef, query: string, endIndex?: number) {
  using log = openSessionLog(logRef);
  return findText(await indexSpans(log), query, endIndex);
}

export async function exportToString(logRef: LogRef, format: ExportFormat) {
  using log = openSessionLog(logRef);
  let text = '';
  await exportLog(log, format, async (chunk) => (text += chunk));
  return text;
}

export async function readPagesBackward(log: LogRef, limit = 50) {
  const pages: (readonly PagedMessage[])[] = [];
  for (let before: string | undefined; ; before = pages[0]![0]!.cursor) {
    const { messages, hasEarlier, restarted } = await readTestPage(log, { before, limit });
    expect(restarted).toBe(false);
    pages.unshift(messages);
    if (!hasEarlier) return pages.flat();
  }
}

export async function readPagesForward(log: LogRef, first: PagedMessage, limit = 50) {
  const all = [first];
  for (;;) {
    const { messages, hasLater, restarted } = await readTestPage(log, { after: all.at(-1)!.cursor, limit });
    expect(restarted).toBe(false);
    all.push(...messages);
    if (!hasLater) return all;
  }
}

export const removeCursors = (messages: readonly PagedMessage[]) =>
  messages.map(({ cursor, ...message }) => message);

/** Returns all messages, after asserting that backward paging, forward paging, the export and the header agree. */
export async function readConversation(log: LogRef, limit = 50) {
  const paged = await readPagesBackward(log, limit);
  if (paged[0]) expect(await readPagesForward(log, paged[0], limit + 1)).toEqual(paged);
  const messages = removeCursors(paged);
  const lines = (await exportToString(log, 'jsonl')).split('\n').slice(0, -1);
  const removeMarks = ({ origin, parentSession, archived, ...message }: any) => message;
  expect(lines.map((line) => removeMarks(JSON.parse(line)))).toEqual(messages);
  expect((await readTestHeader(log)).messages).toBe(messages.length);
  return messages;
}

const MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);

/** Counts the frames passed to zstd while `callback` runs. */
export async function countDecodedFrames(callback: () => Promise<unknown>) {
  let frames = 0;
  const spies = (['write', 'finish'] as const).map((method) => {
    const original = ZstdContext.prototype[method];
    return vi.spyOn(ZstdContext.prototype, method).mockImplementation(function (
      this: ZstdContext,
      input,
      output,
    ) {
      const bytes = Buffer.from(input);
      for (let offset = bytes.indexOf(MAGIC); offset >= 0; offset = bytes.indexOf(MAGIC, offset + 1))
        frames++;
      return original.call(this, input, output);
    });
  });
  try {
    await callback();
  } finally {
    spies.forEach((spy) => spy.mockRestore());
  }
  return frames;
}
