import { describe, expect, it } from 'vitest';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { loadDshConversation } from './expected.ts';
import { getLogAddress, readConversation, readTestHeader } from './support.ts';
import {
  createChunkRow,
  createDeltaRow,
  createLog,
  createReplyRow,
  createTextContent,
  createUserRow,
} from './rows.ts';

describe('the concatenated pages match the conversation in DSH, before and after a vacuum', () => {
  it.each([
    ['small', 1],
    ['cold-open', 0.1],
    ['tool-heavy', 0.1],
    ['incident', 0.012],
  ] as const)('%s', async (shape, scale) => {
    const home = createTempHome();
    const log = makeLog(home, shape, { seed: 3, scale });
    const expected = await loadDshConversation('0.1.0', home, log);
    expect(expected.length).toBeGreaterThan(10);
    expect(await readConversation(getLogAddress(home, log.path), 23)).toEqual(expected);

    expect((await vacuumAll(home)).totals.changed).toBe(1);
    expect(await readConversation(getLogAddress(home, log.path), 23)).toEqual(expected);
    const [migrated] = await migrateToV3(home);
    expect(await readConversation(getLogAddress(home, migrated!), 23)).toEqual(expected);
  });

  it.each([
    [0, 'zstd', '0.1.0'],
    [0, 'plain', '0.1.5'],
    [1, 'zstd', '0.1.5'],
    [2, 'zstd', '0.1.5'],
    [3, 'zstd', '0.1.5'],
    [3, 'plain', '0.1.5'],
  ] as const)('v%i logs with edge cases, %s', async (version, container, release) => {
    const home = createTempHome();
    // The last one is long enough for several spans.
    const logs = Array.from({ length: 13 }, (_, seed) =>
      writeRichLog(home, 100 * version + seed + 1, {
        version,
        container,
        turns: seed === 12 ? 60 : undefined,
      }),
    );
    const expected = await Promise.all(logs.map((log) => loadDshConversation(release, home, log)));
    const kinds = new Set(expected.flat().map(({ kind, state }) => state ?? kind));
    for (const kind of ['unfinished', 'stopped', 'compaction', 'turn-end']) expect(kinds).toContain(kind);

    for (const vacuumed of [false, true]) {
      if (vacuumed) expect((await vacuumAll(home)).totals.changed).toBeGreaterThan(0);
      for (const [index, log] of logs.entries()) {
        expect(await readConversation(getLogAddress(home, log.path), 7)).toEqual(expected[index]);
      }
    }
  });
});

describe('rows that no installable DSH writes', () => {
  it('reads a v4 tool result and compaction, and hides system and developer messages', async () => {
    const replace = { op: 'replace', startSeq: 0, endSeq: 3 };
    const result = {
      role: 'tool',
      source: { kind: 'tool', callId: 'c' },
      content: createTextContent('no'),
      isError: true,
    };
    const checkpoint = {
      content: createTextContent('wrapped'),
      source: { kind: 'compact-checkpoint', compactionId: 'k' },
    };
    const log = createLog(
      [
        {
          type: 'system/message',
          data: { message: { content: createTextContent('hidden') } },
          surfaceOp: 'append',
        },
        {
          type: 'developer/message',
          data: { message: { content: createTextContent('hidden') } },
          surfaceOp: 'append',
        },
        { type: 'tool/call', data: { callId: 'c', name: 'bash' } },
        { type: 'tool/result', data: { message: result }, surfaceOp: 'append' },
        { type: 'compaction/summary', data: { compactionId: 'k', summary: createTextContent('short') } },
        { type: 'user/message', data: checkpoint, surfaceOp: replace },
        { type: 'turn/end', data: { reason: { kind: 'forked' } } },
      ],
      { version: 4 },
    );
    expect(await readConversation(log)).toMatchObject([
      { kind: 'tool-result', callId: 'c', name: 'bash', isError: true, blocks: createTextContent('no') },
      { kind: 'compaction', blocks: createTextContent('short') },
      { kind: 'turn-end', outcome: 'forked' },
    ]);
  });

  it('reads the rows of early releases', async () => {
    const rows = [
      { type: 'user/message', data: { content: createTextContent('a'), source: { kind: 'user' } } },
      {
        type: 'steering/message',
        data: { turn: 1, content: createTextContent('b'), source: { kind: 'user' } },
      },
      { type: 'assistant/message', data: { content: createTextContent('c'), provenance: { model: 'old' } } },
      { type: 'tool/result', data: { callId: 'c1', content: createTextContent('d'), isError: false } },
    ];
    expect(
      await readConversation(createLog(rows.map((row) => ({ ...row, surfaceOp: 'append' })))),
    ).toMatchObject([
      { kind: 'user', blocks: createTextContent('a') },
      { kind: 'user', blocks: createTextContent('b') },
      { kind: 'assistant', model: 'old', blocks: createTextContent('c') },
      { kind: 'tool-result', callId: 'c1', blocks: createTextContent('d') },
    ]);
  });

  it('names attachments and keeps unknown blocks as text', async () => {
    const image = { type: 'image', attachment: { mediaType: 'image/png', name: 'a.png' } };
    const [message] = await readConversation(
      createLog([createReplyRow([image, { type: 'audio', seconds: 3 }])]),
    );
    expect(message!.blocks).toEqual([
      { type: 'attachment', mediaType: 'image/png', text: 'a.png' },
      { type: 'other', name: 'audio', text: '{"type":"audio","seconds":3}' },
    ]);
  });

  it('shows a failed attempt that no retry supersedes, and joins a split emoji', async () => {
    const failed = [
      createDeltaRow('half \ud83d'),
      createDeltaRow('\ude80'),
      createChunkRow({ type: 'finish', reason: { kind: 'error' } }),
    ];
    const log = createLog([
      createUserRow('q'),
      ...failed,
      createDeltaRow('whole'),
      createReplyRow(createTextContent('whole')),
    ]);
    expect(await readConversation(log, 1)).toMatchObject([
      { kind: 'user' },
      { state: 'unfinished', blocks: createTextContent('half 🚀') },
      { state: 'complete', blocks: createTextContent('whole') },
    ]);
  });

  it('rejects an unknown newer format version', async () => {
    await expect(readTestHeader(createLog([createUserRow('q')], { version: 5 }))).rejects.toMatchObject({
      reason: 'future-version',
    });
  });
});
