import { readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { getHomePaths } from '../../../../core/dsh/home/home-paths.ts';
import { createReader } from '../../../../core/engine/conversation/reader.ts';
import { CancelledError } from '../../../../core/base/workers/control.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { createTempDirectory, createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import {
  getLogAddress,
  readConversation,
  countDecodedFrames,
  readTestHeader,
  removeCursors,
} from './support.ts';
import { createLog, createReplyRow, createTextContent, createUserRow } from './rows.ts';

const reader = createReader();
afterAll(() => reader.close());

const listOpenFiles = () =>
  readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`);
    } catch {
      return []; // The descriptor was closed after the listing.
    }
  });

function createSampleLog(shape: 'small' | 'cold-open', scale = 1) {
  const home = createTempHome();
  const { path, id } = makeLog(home, shape, { scale, title: 'A title' });
  return { ...getLogAddress(home, path), id };
}

describe('the reader', () => {
  it('gives a header whose totals are those of the conversation, and catalogs no message text', async () => {
    const log = createSampleLog('small');
    const header = await reader.readHeader(log);
    const messages: any[] = await readConversation(log);
    expect(header).toMatchObject({
      id: log.id,
      title: 'A title',
      cwd: '/tmp',
      turns: 4,
      model: 'deepseek-v4-flash',
      lastActivityAt: messages.at(-1).time,
      usage: { outputTokens: messages.reduce((sum, { usage }) => sum + (usage?.outputTokens ?? 0), 0) },
    });
    const catalog = readFileSync(getHomePaths(log.home).catalog, 'utf8');
    for (const { blocks } of messages) expect(catalog).not.toContain(blocks[0].text.slice(0, 30));
    rmSync(getHomePaths(log.home).catalog);
    expect(await reader.readHeader(log)).toEqual(header);
  });

  it('shows the same page during a vacuum', async () => {
    const log = createSampleLog('cold-open', 0.3);
    const readLastPage = async () => removeCursors((await reader.readPage(log)).messages);
    const expected = await readLastPage();
    let finished = false;
    const vacuum = vacuumAll(log.home).finally(() => (finished = true));
    while (!finished) expect(await readLastPage()).toEqual(expected);
    expect((await vacuum).totals.changed).toBe(1);
    expect(await readLastPage()).toEqual(expected);
  });

  it('finds literal text in any case, and opens a page at the match', async () => {
    const log = createLog([
      createUserRow('Ask ÉCOLE (a+b)?'),
      createReplyRow([...createTextContent('no'), ...createTextContent('🚀'.repeat(50) + 'xécole (A+B)?')]),
      createUserRow('ecole'),
    ]);
    const { matches, total } = await reader.findText({ ...log, query: 'école (a+b)?' });
    expect(total).toBe(2);
    expect(matches).toMatchObject([
      { kind: 'user', block: 0, before: 'Ask ', match: 'ÉCOLE (a+b)?', after: '' },
      { kind: 'assistant', block: 1, before: `${'🚀'.repeat(30)}x` },
    ]);
    const { messages } = await reader.readPage({ ...log, around: matches[1]!.cursor, limit: 1 });
    expect(messages).toMatchObject([{ kind: 'assistant' }]);
    expect(await reader.findText({ ...log, query: ' ' })).toEqual({ matches: [], firstIndex: 0, total: 0 });
  });

  it('keeps the newest matches of many, and cancels a search that a newer one replaces', async () => {
    const log = createLog(Array.from({ length: 700 }, (_, index) => createUserRow(`hit ${index}`)));
    const replaced = reader.findText({ ...log, query: 'hi' }).catch((error: unknown) => error);
    const { matches, total } = await reader.findText({ ...log, query: 'hit' });
    expect(await replaced).toBeInstanceOf(CancelledError);
    expect([total, matches.length, matches[0]!.after]).toEqual([700, 500, ' 200']);
  });

  it('prefetches headers, skipping missing logs', async () => {
    const log = createSampleLog('small');
    await reader.prefetch([{ home: log.home, path: 'sessions/a/b/session.jsonl' }, log]);
    expect(await countDecodedFrames(() => readTestHeader(log))).toBe(0);
  });

  it('defers scans while logs are released, restarts interrupted ones, and still serves pages', async () => {
    const log = createSampleLog('small');
    const directory = createTempDirectory();
    const scans = Promise.all([
      reader.exportLog({ ...log, format: 'md', directory }),
      reader.prefetch([log]),
    ]);
    {
      using _release = await reader.releaseLogs(log.home);
      if (process.platform === 'linux')
        expect(listOpenFiles().filter((path) => path.includes(log.id))).toEqual([]);
      const search = reader.findText({ ...log, query: 'e' });
      expect((await reader.readPage(log)).messages).not.toEqual([]);
      expect(await Promise.race([search, 'pending'])).toBe('pending');
      expect(readdirSync(directory)).toEqual([]);
    }
    await scans;
    expect(readdirSync(directory)).toEqual(['A title.md']);
  });

  it.each([
    ['修复 login: a/b?', '修复 login a b.md'],
    ['../../.hidden\u202e.', 'hidden.md'],
    ['CON', '_CON.md'],
    ['???', 'session-1.md'],
    ['长'.repeat(200), `${'长'.repeat(50)}.md`],
  ])('names the export of %j after its title', async (title, expectedName) => {
    const log = createLog([{ type: 'session/title', data: { title } }]);
    const { path } = await reader.exportLog({ ...log, format: 'md', directory: createTempDirectory() });
    expect(basename(path)).toBe(expectedName);
  });

  it('numbers the file name instead of overwriting an earlier export', async () => {
    const request = {
      ...createLog([createUserRow('q')]),
      format: 'md',
      directory: createTempDirectory(),
    } as const;
    const results = await Promise.all([1, 2, 3].map(() => reader.exportLog(request)));
    const names = ['session-1 (2).md', 'session-1 (3).md', 'session-1.md'];
    expect(results.map(({ path }) => basename(path)).sort()).toEqual(names);
    expect(readdirSync(request.directory).sort()).toEqual(names);
  });

  it('stops an export on closing, and leaves no file', async () => {
    const closing = createReader();
    const directory = createTempDirectory();
    const outcome = closing
      .exportLog({ ...createSampleLog('small'), format: 'md', directory })
      .catch((error: unknown) => error);
    await closing.close();
    expect(await outcome).toBeInstanceOf(CancelledError);
    expect(readdirSync(directory)).toEqual([]);
  });

  it.each([
    '../session.jsonl',
    'sessions/../../session.jsonl',
    'sessions/a/b/settings.yaml',
    '/sessions/a/b/session.jsonl',
  ])('rejects a path that is not a session log: %s', async (path) => {
    await expect(reader.readPage({ home: createTempHome(), path })).rejects.toThrow(
      'does not name a session log',
    );
  });
});
