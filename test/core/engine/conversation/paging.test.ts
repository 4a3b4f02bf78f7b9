import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { stringifySafeJson } from '../../../../core/engine/conversation/escape-controls.ts';
import { MAX_MESSAGE_CHARACTERS } from '../../../../core/engine/conversation/truncate-message.ts';
import { CACHE_BYTES } from '../../../../core/engine/conversation/span-cache.ts';
import type { LogRef } from '../../../../core/dsh/home/log-ref.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { copyHome, snapshotTree, createTempHome, computeTreeSize } from '../../../support/homes.ts';
import { compressFrame, parseLines, readText, splitFrames, toLines } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import {
  getLogAddress,
  readConversation,
  exportToString,
  findInLog,
  countDecodedFrames,
  readTestHeader,
  readTestPage,
  readPagesBackward,
  removeCursors,
} from './support.ts';
import {
  createDeltaRow,
  createLog,
  assignSeqs,
  createReplyRow,
  createTextContent,
  createUserRow,
} from './rows.ts';

const getFilePath = ({ home, path }: LogRef) => join(home, path);
const copyLog = ({ home, path }: LogRef) => ({ home: copyHome(home), path });

/** Reads the header from a copy of the home that has no catalog. */
function readUncachedHeader(log: LogRef) {
  const copy = copyLog(log);
  rmSync(join(copy.home, 'dsh-vacuum'), { recursive: true, force: true });
  return readTestHeader(copy);
}

describe('a large log', () => {
  let large: LogRef;
  let frames: number;
  beforeAll(() => {
    const home = createTempHome();
    const log = makeLog(home, 'incident', { scale: 0.17 });
    large = getLogAddress(home, log.path);
    frames = log.frames;
    expect(frames).toBeGreaterThan(25_000);
    expect(log.decodedBytes).toBeGreaterThan(CACHE_BYTES);
  });

  it('decodes a bounded number of frames for a page, with or without an index, and none twice', async () => {
    const log = copyLog(large);
    expect(await countDecodedFrames(() => readTestPage(log))).toSatisfy(
      (count: number) => count > 0 && count < 2500,
    );
    expect(await countDecodedFrames(() => readTestPage(log))).toBe(0);
    const { matches } = await findInLog(log, 'the');
    const { cursor } = matches[0]!;
    for (const request of [{ before: cursor }, { after: cursor }, { around: cursor }]) {
      const unread = copyLog(log);
      expect(await countDecodedFrames(() => readTestPage(unread, request))).toBeLessThan(3000);
    }
  });

  it('decodes a bounded number of frames for a page when it is damaged throughout', async () => {
    const log = copyLog(large);
    const bytes = readFileSync(getFilePath(log));
    for (let offset = 50_000; offset < bytes.length; offset += 100_000) bytes.fill(0, offset, offset + 300);
    writeFileSync(getFilePath(log), bytes);
    expect(await countDecodedFrames(() => readTestPage(log))).toBeLessThan(4000);
    const { messages } = await readTestPage(log);
    expect(new Set(messages.map(({ kind }) => kind))).toEqual(
      new Set(['user', 'assistant', 'tool-result', 'damage']),
    );
  });

  it('is decoded once for its header, and after an append only at its end', async () => {
    const log = copyLog(large);
    expect(await countDecodedFrames(() => readTestHeader(log))).toBeGreaterThanOrEqual(frames);
    expect(await countDecodedFrames(() => readTestHeader(log))).toBe(0);
    expect(computeTreeSize(join(log.home, 'dsh-vacuum'))).toBeLessThan(
      statSync(getFilePath(log)).size / 1000,
    );

    appendFileSync(getFilePath(log), compressFrame(toLines(assignSeqs([createUserRow('more')]))));
    expect(await countDecodedFrames(() => readTestHeader(log))).toBeLessThan(800);
    expect(await readTestHeader(log)).toEqual(await readUncachedHeader(log));
    expect((await readTestPage(log)).messages.at(-1)).toMatchObject({ blocks: createTextContent('more') });
  });

  it('detects an edit in the middle that is followed by an append', async () => {
    const log = copyLog(large);
    expect(await readTestHeader(log)).toMatchObject({ damaged: false });
    const bytes = readFileSync(getFilePath(log));
    bytes.fill(1, 5_000_000, 5_000_100);
    writeFileSync(
      getFilePath(log),
      Buffer.concat([bytes, compressFrame(toLines(assignSeqs([createUserRow('more')])))]),
    );
    expect(await readTestHeader(log)).toMatchObject({ damaged: true });
  });

  it('evicts the oldest decoded frames from a full cache without changing the result', async () => {
    const lines = removeCursors(await readPagesBackward(large, 500)).map(
      (message) => `${stringifySafeJson(message)}\n`,
    );
    expect(await countDecodedFrames(() => readTestPage(large))).toBeGreaterThan(0);
    expect(lines.join('')).toBe(await exportToString(large, 'jsonl'));
  });
});

describe('while DSH appends', () => {
  it.each(['zstd', 'plain'] as const)(
    'every prefix of a %s log reads the same with and without the caches',
    async (container) => {
      const home = createTempHome();
      const { path } = writeRichLog(home, 5, { container, turns: 70 });
      const log = getLogAddress(home, path);
      const completeLog = readFileSync(path);
      const random = new Random(9);
      writeFileSync(path, '');
      let previousCursor: string | undefined;
      for (let size = 0; size < completeLog.length; size = statSync(path).size) {
        appendFileSync(
          path,
          completeLog.subarray(size, size + random.nextBetween(2000, completeLog.length >> 3)),
        );
        expect(await readTestHeader(log)).toEqual({ ...(await readUncachedHeader(log)), damaged: false });
        const last = await readTestPage(log, { limit: 9 });
        expect(last).toEqual(await readTestPage(copyLog(log), { limit: 9 }));
        if (previousCursor)
          expect(await readTestPage(log, { after: previousCursor })).toMatchObject({ restarted: false });
        previousCursor = last.messages.at(-1)?.cursor;
      }
    },
  );

  it('shows a reply as it streams, then its message after the same cursor', async () => {
    const log = createLog([createUserRow('q'), createDeltaRow('Hel')]);
    const [, streaming] = (await readTestPage(log)).messages;
    expect(streaming).toMatchObject({ state: 'unfinished', blocks: createTextContent('Hel') });
    appendFileSync(
      log.file,
      compressFrame(toLines(assignSeqs([createDeltaRow('lo'), createReplyRow(createTextContent('Hello'))]))),
    );
    expect(await readTestPage(log, { after: streaming!.cursor })).toMatchObject({
      restarted: false,
      messages: [{ state: 'complete', blocks: createTextContent('Hello') }],
    });
  });

  it('changes nothing in the home for a page', async () => {
    const log = createLog([createUserRow('q')]);
    const before = snapshotTree(log.home);
    await readTestPage(log);
    expect(snapshotTree(log.home)).toEqual(before);
  });
});

describe('cursors', () => {
  it('open a page around, before or after any message', async () => {
    const home = createTempHome();
    const log = getLogAddress(home, writeRichLog(home, 8, { turns: 50 }).path);
    const all = await readPagesBackward(log);
    for (let index = 0; index < all.length; index += 11) {
      const { cursor } = all[index]!;
      const first = Math.max(0, index - 5);
      expect(await readTestPage(log, { around: cursor, limit: 10 })).toEqual({
        messages: all.slice(first, first + 10),
        hasEarlier: first > 0,
        hasLater: first + 10 < all.length,
        restarted: false,
      });
      expect((await readTestPage(log, { around: cursor, limit: 1 })).messages).toEqual([all[index]]);
    }
  });

  it('restart from the last page after a vacuum, instead of resolving to another message', async () => {
    const home = createTempHome();
    const { path } = makeLog(home, 'small', { scale: 8 });
    const log = getLogAddress(home, path);
    const before = await readPagesBackward(log);
    const summary = await readTestHeader(log);
    await vacuumAll(home);
    expect(await readTestHeader(log)).toEqual({ ...summary, bytes: statSync(path).size });
    continueLog(path, 1);
    for (const { cursor } of before.slice(1).filter((_, index) => index % 9 === 0)) {
      for (const side of ['before', 'after', 'around']) {
        expect(await readTestPage(log, { [side]: cursor })).toEqual({
          ...(await readTestPage(log)),
          restarted: true,
        });
      }
    }
  });

  it.each([
    { before: 'nonsense' },
    { after: '' },
    { before: '0.1.1.1', after: '0.1.1.1' },
    { limit: 0 },
    { limit: 1.5 },
  ])('are refused in %j', async (request) => {
    await expect(readTestPage(createLog([createUserRow('q')]), request)).rejects.toThrow(/cursor|page/);
  });
});

describe('the result is independent of the storage layout', () => {
  const home = createTempHome();
  const { path } = writeRichLog(home, 21, { turns: 40, newline: '\n' });
  const log = getLogAddress(home, path);
  const content = readText(path);
  const splitIntoChunks = (size: number) => {
    const bytes = Buffer.from(content);
    return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
  };
  const spaced = parseLines(content)
    .map(({ type, ...rest }) => `${JSON.stringify({ ...rest, type }, null, 1).replaceAll('\n', '')}\n`)
    .join('');

  it.each([
    ['one frame', [content]],
    ['lines split across frames', splitIntoChunks(333)],
    ['BOM and CRLF, no final newline', [`\ufeff${content.trimEnd().replaceAll('\n', '\r\n')}`]],
    ['empty frames and blank lines', content.split(/(?<=\n)/).flatMap((line) => [line, '', '\n'])],
    ['another JSON writer', [spaced]],
  ])('%s', async (_, texts) => {
    const copy = copyLog(log);
    writeFileSync(getFilePath(copy), Buffer.concat(texts.map(compressFrame)));
    expect(await readConversation(copy, 13)).toEqual(await readConversation(log));
    expect({ ...(await readTestHeader(copy)), bytes: 0 }).toEqual({
      ...(await readTestHeader(log)),
      bytes: 0,
    });
  });

  it('one giant frame, with more appended', async () => {
    const giantHome = createTempHome();
    const giant = makeLog(giantHome, 'incident', { scale: 0.04 });
    expect(giant.decodedBytes).toBeGreaterThan(9 * 2 ** 20);
    const address = getLogAddress(giantHome, giant.path);
    const expected = await exportToString(address, 'jsonl');
    const last = removeCursors((await readTestPage(address)).messages);
    const appended = splitFrames(readFileSync(giant.path)).slice(-300);
    const all = readFileSync(giant.path);
    writeFileSync(giant.path, all.subarray(0, -Buffer.concat(appended).length));
    writeFileSync(giant.path, Buffer.concat([compressFrame(readText(giant.path)), ...appended]));
    expect(removeCursors((await readTestPage(address)).messages)).toEqual(last);
    expect(await exportToString(address, 'jsonl')).toBe(expected);
  });
});

describe('page size limits', () => {
  it('truncates only the long blocks of a huge message, and nothing in an export', async () => {
    const huge = '🚀'.repeat(400_000);
    const log = createLog(
      [createReplyRow([{ type: 'reasoning', text: huge }, ...createTextContent('yes')])],
      { container: 'plain' },
    );
    const [reasoning, answer] = (await readTestPage(log)).messages[0]!.blocks;
    expect(answer).toEqual({ type: 'text', text: 'yes' });
    expect(reasoning!.text).toBe('🚀'.repeat((MAX_MESSAGE_CHARACTERS - 4) / 2));
    expect(reasoning!.text.length + reasoning!.cut!).toBe(huge.length);
    expect(await exportToString(log, 'md')).toContain(huge);
  });

  it('holds fewer messages when they are large, and loses none', async () => {
    const log = createLog(
      Array.from({ length: 60 }, (_, index) =>
        createReplyRow(createTextContent(`${index} `.padEnd(150_000, 'x'))),
      ),
    );
    expect((await readTestPage(log)).messages.length).toBeLessThan(30);
    expect((await readConversation(log)).map(({ blocks }) => parseInt(blocks[0]!.text))).toEqual([
      ...Array(60).keys(),
    ]);
  });
});
