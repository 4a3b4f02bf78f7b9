import { readFileSync, writeFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { CancelledError } from '../../core/base/workers/control.ts';
import { indexSpans } from '../../core/engine/conversation/frame-index.ts';
import { iterateEntries } from '../../core/engine/conversation/iterate-entries.ts';
import { getEntryMessage } from '../../core/engine/conversation/message-parser.ts';
import { openSessionLog } from '../../core/engine/conversation/open-log.ts';
import { createLogSearcher } from '../../core/engine/conversation/sessions/search-log.ts';
import { searchSessions } from '../../core/engine/conversation/sessions/search-sessions.ts';
import { createTempHome, findLogs } from '../support/homes.ts';
import { HEADER } from '../support/log-builder.ts';
import {
  compressFrame,
  getLogPath,
  type Row,
  splitFrames,
  toLines,
  writeBackdatedFile,
} from '../support/log-file.ts';
import { Random } from '../support/random.ts';
import { writeRichLog } from '../support/rich-log.ts';
import { convertToV4 } from '../support/v4.ts';
import { createSessionHome, writeSession } from './session-home.ts';
import { runCliInProcess } from './support.ts';

const createPrompt = (text: string): Row => ({
  type: 'user/message',
  data: { content: [{ type: 'text', text }], source: { kind: 'user' } },
  surfaceOp: 'append',
});
const createDelta = (text: string) => ({ type: 'text-delta', index: 0, text });
const escapeNonAscii = (text: string) =>
  text.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

test.each<[string, string, string]>([
  ['JSON escapes', 'say "hi"\n\tc:\\dir', toLines([createPrompt('Say "hi"\n\tC:\\dir')])],
  ['only escaped characters', '"\\', toLines([createPrompt('a"\\b')])],
  ['Unicode escapes', 'grüße 你好😀', escapeNonAscii(toLines([createPrompt('GRÜẞE 你好😀')]))],
  ['escaped slashes', 'src/main', toLines([createPrompt('src/main')]).replaceAll('/', '\\/')],
  ['case folding beyond ASCII', 'привет', toLines([createPrompt('ПРИВЕТ')])],
  [
    'fragment rows',
    'needle',
    toLines(['nee', 'dle'].map((text) => ({ type: 'assistant/chunk', data: { chunk: createDelta(text) } }))),
  ],
  [
    'packed fragments',
    'needle',
    toLines([{ type: 'text-chunks', seq0: 0, data: { index: 0, texts: ['nee', 'dle'] } }]),
  ],
  [
    'an abandoned attempt',
    'needle',
    toLines([
      {
        type: 'assistant/attempt',
        data: { stream: ['nee', 'dle'].map((text) => ({ chunk: createDelta(text) })) },
      },
    ]),
  ],
  [
    'a command and its arguments',
    '/compact now',
    toLines([{ type: 'command/run', data: { name: 'compact', args: ' now' } }]),
  ],
  [
    'the arguments of a sub-call',
    '"path":"a.txt"',
    toLines([{ type: 'tool/ptc-dispatch-start', data: { arguments: { path: 'a.txt' } } }]),
  ],
])('search finds text in %s', async (_name, query, rows) => {
  const home = createTempHome();
  writeBackdatedFile(getLogPath(home, HEADER), Buffer.concat([toLines([HEADER]), rows].map(compressFrame)));
  expect((await runCliInProcess(['search', query, '--quiet', '--home', home])).stdout).toBe('one\n');
});

test.each([1, 2, 3, 4])('the prefilter loses no match (seed %d)', async (seed) => {
  const home = createTempHome();
  const { path } = writeRichLog(home, seed, { turns: 6, unfinished: seed > 2 });
  if (seed % 2 === 0) convertToV4(home, path);
  const random = new Random(seed);
  using file = openSessionLog({ home, path: relative(home, findLogs(home).at(-1)!).replaceAll(sep, '/') });
  const log = await indexSpans(file);
  const messages = Array.from(iterateEntries(log), (entry) =>
    getEntryMessage(entry).blocks.map(({ text }) => text),
  );
  const texts = messages.flat().filter(Boolean);
  for (let round = 0; round < 60; round++) {
    const characters = [...random.pick(texts)];
    const start = random.nextBelow(characters.length);
    const query = characters.slice(start, start + random.nextBetween(1, 30)).join('');
    const pattern = new RegExp(RegExp.escape(query), 'iu');
    const expectedCount = messages.filter((blocks) => blocks.some((text) => pattern.test(text))).length;
    expect(createLogSearcher(query, 1)(log).matchCount, query).toBe(expectedCount);
  }
});

test('search reads a log that DSH cannot open, and ignores text outside messages', async () => {
  const { paths, readIds } = createSessionHome();
  const [header, ...frames] = splitFrames(readFileSync(paths.old));
  writeFileSync(paths.old, Buffer.concat([Buffer.alloc(header!.length), ...frames]));
  expect(await readIds('search', 'WORD7 word8')).toEqual(['child', 'old', 'recent']);
  expect(await readIds('search', 'surfaceOp')).toEqual([]);
});

test('search limits the messages per session, and escapes control characters', async () => {
  const { home, runCli } = createSessionHome();
  writeSession(home, { id: 'many' }, 1, (builder) => {
    for (let index = 0; index < 7; index++) builder.rows.push(createPrompt(`needle \x1b[2J ${index}`));
  });
  const { stdout } = await runCli('search', 'needle');
  expect(stdout).toMatch(/and 2 more[^]*Total: 7 messages in 1 session/);
  expect(stdout).not.toContain('\x1b');
  expect((await runCli('search', ' ')).status).toBe(2);
});

test('search reports a log that it cannot read', async () => {
  const { home, runCli } = createSessionHome();
  writeSession(home, { id: 'future', version: 9 }, 1, () => {});
  expect(await runCli('search', 'hello', '--quiet')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('recent'),
    stderr: expect.stringContaining('was not searched'),
  });
});

test('searchSessions runs in workers, and can be cancelled', async () => {
  const { home } = createSessionHome();
  const request = { query: 'hello', maxMatches: 1 };
  expect(await Array.fromAsync(searchSessions({ home }, request))).toHaveLength(3);
  await expect(searchSessions({ home, signal: AbortSignal.abort() }, request).next()).rejects.toThrow(
    CancelledError,
  );
});
