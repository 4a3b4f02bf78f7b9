import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import {
  compressFrame,
  readRows,
  readText,
  toLines,
  writeBackdatedFile,
  writeLog,
} from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { HEADER, LogBuilder } from '../../../support/log-builder.ts';
import { restoreHome, vacuumHome } from '../../../support/operations.ts';

/** The deltas that `addDeltas` adds to a turn, after a vacuum, as [text, time]. */
async function getJoinedDeltas(addDeltas: (builder: LogBuilder) => void) {
  let start = 0;
  const builder = new LogBuilder().addTurn((step) => {
    start = step.time;
    addDeltas(step);
  });
  const { home, path } = builder.write();
  await vacuumHome(home, { all: true });
  return readRows(path)
    .filter((row) => row.time > start && row.data.chunk?.type.endsWith('-delta'))
    .map(({ data: { chunk }, time }) => [chunk.text ?? chunk.argumentsDelta, time - start]);
}

const addFinishChunk = (builder: LogBuilder) =>
  builder.addChunk({ type: 'finish', reason: { kind: 'stop' } });

describe('a join', () => {
  test('keeps the times of the first token and of the first visible text', async () => {
    const result = await getJoinedDeltas((builder) => [
      builder.addDeltas('', '', '\n', '\u3000', 'Hi', '', '!'),
      addFinishChunk(builder),
    ]);
    expect(result).toEqual([
      ['', 10],
      ['\n\u3000', 30],
      ['Hi!', 50],
    ]);
  });

  test('keeps the last delta of an attempt that ends on it', async () => {
    expect(await getJoinedDeltas((builder) => builder.addDeltas('a', 'b', 'c'))).toEqual([
      ['ab', 10],
      ['c', 30],
    ]);
  });

  test('never crosses another block, kind, call id or name', async () => {
    const call = { type: 'tool-call-delta', index: 1, id: 'c', name: 'n', argumentsDelta: 'x' };
    const { name, ...callWithoutName } = call;
    const chunks = [
      { type: 'text-delta', index: 0, text: 'x' },
      { type: 'text-delta', index: 1, text: 'x' },
      { type: 'reasoning-delta', index: 1, text: 'x' },
      call,
      callWithoutName,
      { ...callWithoutName, id: 'd' },
    ];
    const result = await getJoinedDeltas((builder) => [
      chunks.flatMap((chunk) => [builder.addChunk(chunk), builder.addChunk(chunk)]),
      addFinishChunk(builder),
    ]);
    expect(result.map(([text]) => text)).toEqual(chunks.map(() => 'xx'));
  });

  test('leaves the unfinished last turn unchanged except for its seqs', async () => {
    const builder = new LogBuilder().addTurn();
    builder.addEvent('turn/start', { turn: 2 });
    builder.addDeltas('a', 'b', 'c', 'd');
    const { home, path } = builder.write();
    await vacuumHome(home, { all: true });
    const rows = readRows(path).slice(1);
    expect(rows.slice(-4).map(({ data }) => data.chunk.text)).toEqual(['a', 'b', 'c', 'd']);
    expect(rows.map(({ seq }) => seq)).toEqual([...rows.keys()]);
  });

  test("stops at a fork's seed, and recomputes seedLength", async () => {
    const { home, path } = new LogBuilder().addTurn().write({ parentSession: 'parent', seedLength: 33 });
    const before = readText(path);
    await vacuumHome(home, { all: true });
    const [header, ...rows] = readRows(path);
    expect(rows[header!.seedLength - 1]!.data.chunk.text).toBe(' word29');
    expect(rows[header!.seedLength]!.data.chunk.text).toMatch(/^ word30 word31/);
    await restoreHome(home);
    expect(readText(path)).toBe(before);
  });

  test('maps references in any key order, and leaves numbers that are not seqs', async () => {
    const builder = new LogBuilder().addTurn((step) => {
      const prompt = step.addUserMessage();
      step.addEvent('session/title', { title: 'T', messageSeqs: [prompt], source: { kind: 'fallback' } });
      step.addEvent('command/done', { sourceEventSeq: prompt });
      step.addEvent('tool-workflow/agent-start', { seq: prompt });
      const summary = { content: [], source: { kind: 'plugin' }, role: 'user', id: 's' };
      const surfaceOp = { op: 'replace', start: 2, end: prompt };
      step.addEvent('user/message', summary, { surfaceOp, sourceEventSeqs: [prompt, 2, prompt - 1] });
    });
    const { home, path } = builder.write();
    await vacuumHome(home, { all: true });
    expect(readRows(path).slice(7, 12)).toMatchObject([
      { type: 'user/message', seq: 6 },
      { data: { messageSeqs: [6] } },
      { data: { sourceEventSeq: 6 } },
      { data: { seq: 65 } },
      { surfaceOp: { start: 2, end: 6 }, sourceEventSeqs: [6, 2, 5] },
    ]);
  });

  test('does not join the halves of a broken UTF-8 sequence', async () => {
    const builder = new LogBuilder().addTurn((step) => step.addDeltas('@1', '@2', 'x', 'y'));
    const { home, path } = builder.write();
    const rows = Buffer.from(toLines(builder.rows).replace('@1', '\xe4').replace('@2', '\xb8\xad'), 'latin1');
    writeBackdatedFile(
      path,
      Buffer.concat([
        compressFrame(toLines([HEADER])),
        ...rows
          .toString('latin1')
          .split(/(?<=\n)/)
          .map((line) => compressFrame(Buffer.from(line, 'latin1'))),
      ]),
    );
    expect((await vacuumHome(home, { all: true })).files[0]).toMatchObject({ status: 'vacuumed' });
    expect(readText(path)).not.toContain('中');
  });

  test('works step the streams of a v4 log', async () => {
    const [header, ...events] = generateRichRows(3, {
      version: 3,
      words: 400,
      turns: 8,
      fork: false,
      unfinished: false,
    });
    for (const { type, data } of events) {
      if (type !== 'tool/result') continue;
      const [{ content, isError }] = data.message.content;
      Object.assign(data.message, { role: 'tool', content, isError });
    }
    const home = createTempHome();
    const path = writeLog(home, [{ ...header, version: 4 }, ...events]);
    const before = readText(path);
    const [file] = (await vacuumHome(home, { all: true })).files;
    expect(file!.eventsAfter).toBeLessThan(file!.eventsBefore! / 2);
    expect(readRows(path).map(({ seq }) => seq)).toEqual([undefined, ...events.keys()]);
    await restoreHome(home);
    expect(readText(path)).toBe(before);
  });
});

describe('frames are merged, and nothing joined, for', () => {
  test.each([
    [
      'delivery-marker',
      (builder) => builder.addEvent('session-log-deepseek/delivery-accepted', { throughSeq: 3 }),
    ],
    ['legacy-row', (builder) => builder.addEvent('llm/retry', { turn: 1, step: 1 })],
    [
      'legacy-row',
      (builder) =>
        builder.addEvent('user/message', { content: [], source: { kind: 'user' } }, { surfaceOp: 'append' }),
    ],
    ['unknown-event', (builder) => builder.addEvent('plugin/note', { about: 64 }, { ignorable: true })],
    ['unknown-source', (builder) => builder.addUserMessage({ kind: 'my-plugin', about: 64 })],
    ['unmappable-reference', (builder) => builder.addEvent('command/done', { sourceEventSeq: 10 })],
    ['unmappable-reference', (builder) => builder.addEvent('command/done', { sourceEventSeq: 3 })],
    [
      'unmappable-reference',
      (builder) => builder.addEvent('session/title', { title: 'T', messageSeqs: [999] }),
    ],
  ])('%s', async (lossless, addEvent) => {
    const { home, path } = new LogBuilder().addTurn(addEvent).write();
    const before = readText(path);
    const { files } = await vacuumHome(home, { all: true });
    expect(files).toMatchObject([{ status: 'vacuumed', lossless, losslessDetail: expect.any(String) }]);
    expect(readText(path)).toBe(before);
  });

  test('rows serialized by another JSON writer', async () => {
    const builder = new LogBuilder().addTurn();
    const { home, path } = builder.write();
    const lines = [HEADER, ...builder.rows].map((row) => `${JSON.stringify(row).replaceAll('":', '": ')}\n`);
    writeBackdatedFile(path, Buffer.concat(lines.map(compressFrame)));
    expect((await vacuumHome(home, { all: true })).files).toMatchObject([
      { status: 'vacuumed', lossless: 'unusual-row' },
    ]);
    expect(readText(path)).toBe(lines.join(''));
  });

  test('a home where the old plugin rewrites logs', async () => {
    const { home } = new LogBuilder().addTurn().write();
    mkdirSync(`${home}/dsh-session-vacuum`);
    writeFileSync(`${home}/dsh-session-vacuum/config.json`, '{"enabled":true,"dryRun":false}');
    expect((await vacuumHome(home, { all: true })).files).toMatchObject([{ lossless: 'old-plugin-active' }]);
  });
});
