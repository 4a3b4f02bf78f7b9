import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { damageLog, listDamageKinds } from '../../../support/damage.ts';
import { findLogs, createTempHome } from '../../../support/homes.ts';
import { compressFrame, splitFrames, toLines } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { getLogAddress, readConversation, exportToString, readTestHeader, readTestPage } from './support.ts';
import {
  createDeltaRow,
  createLog,
  assignSeqs,
  createReplyRow,
  createTextContent,
  createUserRow,
} from './rows.ts';

/** The maximum number of messages lost, by damage kind. */
const MAX_LOST_MESSAGES: Record<string, number> = {
  'zeroed-end': 2,
  'bit-flip': 1,
  'torn-tail': 1,
  'seq-gap': 10,
};
const REPORTED_KINDS = ['zero-tail', 'zeroed-end', 'bad-checksum', 'bit-flip', 'seq-gap'];

/** Ignores `name`, because damage can separate a tool result from the call that provides it. */
const getMessageKey = (message: object) => JSON.stringify({ ...message, name: undefined });

const listMissingMessages = (actual: object[], expected: object[]) => {
  const present = new Set(actual.map(getMessageKey));
  return expected.filter((message) => !present.has(getMessageKey(message)));
};

describe('the readable parts of a damaged log', () => {
  it.each(listDamageKinds(0).filter((kind) => kind !== 'all-zero' && kind !== 'empty-file'))(
    '%s',
    async (kind) => {
      const home = createTempHome();
      makeLog(home);
      const { path, intact } = damageLog(home, kind);
      const expected = await readConversation(getLogAddress(intact, findLogs(intact)[0]!));
      const actual = await readConversation(getLogAddress(home, path), 5);
      expect(listMissingMessages(actual, expected).length).toBeLessThanOrEqual(MAX_LOST_MESSAGES[kind] ?? 0);
      expect(actual.some((message) => message.kind === 'damage')).toBe(REPORTED_KINDS.includes(kind));
      expect((await readTestHeader(getLogAddress(home, path))).damaged).toBe(REPORTED_KINDS.includes(kind));
    },
  );

  it('reports a fully damaged or empty log', async () => {
    const log = createLog([createUserRow('q')]);
    writeFileSync(log.file, Buffer.alloc(100_000));
    expect(await readConversation(log)).toMatchObject([
      { kind: 'damage', blocks: [{ text: expect.stringContaining('100000 bytes cannot be read') }] },
    ]);
    writeFileSync(log.file, '');
    await expect(readTestPage(log)).rejects.toMatchObject({ reason: 'empty' });
  });

  it.each([
    ['{"type":"user/mess', []],
    ['\0\0\0\0', ['damage']],
    ['{"type":"turn/start"}\r{"type":"turn/end"}\r', ['damage']],
  ])(
    'distinguishes an append in progress from damage when a plain log ends in %j',
    async (tail, expectedKinds) => {
      const log = createLog([createUserRow('q')], { container: 'plain' });
      appendFileSync(log.file, tail);
      expect((await readConversation(log)).map(({ kind }) => kind)).toEqual(['user', ...expectedKinds]);
    },
  );

  it('never shows altered text, and loses only the corrupted frames', async () => {
    const home = createTempHome();
    const { path } = makeLog(home, 'small', { scale: 4 });
    const log = getLogAddress(home, path);
    const original = readFileSync(path);
    const expected = await readConversation(log);
    const isStored = (message: any) => message.kind !== 'damage' && message.state !== 'unfinished';
    const frames = splitFrames(original);
    for (let seed = 1; seed <= 25; seed++) {
      const random = new Random(seed);
      const altered = frames.map((frame) => Buffer.from(frame));
      for (let flipCount = 0; flipCount < 3; flipCount++) {
        const frame = random.pick(altered);
        // Odd seeds corrupt the frame and block headers.
        frame[random.nextBelow(seed % 2 ? 10 : frame.length)]! ^= 1 << random.nextBelow(8);
      }
      writeFileSync(path, Buffer.concat(altered));
      const actual = await readConversation(log, 17);
      expect(listMissingMessages(expected, actual.filter(isStored))).toEqual([]);
      expect(listMissingMessages(actual, expected).length).toBeLessThanOrEqual(4);
    }
  });
});

describe('gaps in seq', () => {
  const withSeq = (row: object, seq: number) => ({ ...row, seq });

  it('marks each gap once, and does not join fragments across it', async () => {
    const log = createLog([
      withSeq(createUserRow('first'), 2),
      withSeq(createDeltaRow('left'), 3),
      withSeq(createDeltaRow('right'), 5),
    ]);
    expect(await readConversation(log, 1)).toMatchObject([
      { kind: 'damage', missingEvents: 2 },
      { kind: 'user' },
      { blocks: createTextContent('left') },
      {
        missingEvents: 1,
        blocks: createTextContent('1 event is missing or out of order here: expected seq 4, found 5.'),
      },
      { blocks: createTextContent('right') },
    ]);
  });

  it("counts a plugin's event and each fragment of a packed row", async () => {
    const packedRow = {
      type: 'text-chunks',
      seq0: 1,
      time0: 1,
      data: { index: 0, dt: [1, 1], texts: [...'a,c'] },
    };
    for (const [nextSeq, expected] of [
      [4, []],
      [7, [3]],
    ] as const) {
      const log = createLog([{ type: 'plugin:a.b/c', data: {} }], { container: 'plain' });
      appendFileSync(log.file, toLines([packedRow, { seq: nextSeq, ...createUserRow('q') }]));
      expect((await readConversation(log)).flatMap((message: any) => message.missingEvents ?? [])).toEqual(
        expected,
      );
    }
  });
});

describe('size limits', () => {
  it.each([
    ['newlines', '\n', /more than \d+ rows, the limit for a file of \d+ bytes/],
    ['invalid rows', 'x\n', /more than \d+ invalid rows/],
    ['truncated events', '{"type":"turn/end",\n', /more than \d+ invalid rows/],
    ['invalid messages', '{"type":"user/message",,"surfaceOp":"append"}\n', /more than \d+ invalid rows/],
    ['invalid fragments', `{"type":"assistant/chunk",${'x'.repeat(40)}\n`, /more than \d+ invalid rows/],
    ['empty objects', '{}\n', /more than \d+ (invalid )?rows/],
  ])('refuses a log of %s', async (_, line, expectedMessage) => {
    const log = createLog([createUserRow('before')]);
    appendFileSync(log.file, Buffer.concat(Array(20).fill(compressFrame(line.repeat(200_000)))));
    await expect(exportToString(log, 'jsonl')).rejects.toThrow(expectedMessage);
    await expect(readTestHeader(log)).rejects.toMatchObject({ reason: 'over-limit' });
  });

  const after = compressFrame(toLines(assignSeqs([createReplyRow(createTextContent('after'))])));

  it.each([
    ['a row nested too deeply', `{"type":"user/message","data":${'['.repeat(1e6)}\n`, /nested deeper/],
    ['a row above the size limit', `${'x'.repeat(65 * 2 ** 20)}\n`, /longer than the limit/],
    ['thousands of bad rows', 'oops\n'.repeat(5000), /not valid JSON/],
  ])('reports %s once and continues', async (_, invalidText, expectedMessage) => {
    const log = createLog([createUserRow('before')]);
    appendFileSync(log.file, Buffer.concat([compressFrame(invalidText), after]));
    const { messages } = await readTestPage(log);
    expect(messages.map(({ kind }) => kind)).toEqual(['user', 'damage', 'assistant']);
    expect(messages[1]!.blocks[0]!.text).toMatch(expectedMessage);
  });

  it('refuses a decompression bomb', async () => {
    const log = createLog([createUserRow('before')]);
    const frame = compressFrame(`{"type":"filler","data":"${'x'.repeat(4 * 2 ** 20)}"}\n`);
    appendFileSync(log.file, Buffer.concat(Array(5000).fill(frame)));
    await expect(exportToString(log, 'jsonl')).rejects.toMatchObject({ reason: 'over-limit' });
  });

  it('reports repeated frame magic numbers as damage', async () => {
    const log = createLog([createUserRow('before')]);
    appendFileSync(log.file, Buffer.alloc(4_000_000, Buffer.from([0x28, 0xb5, 0x2f, 0xfd])));
    expect((await readTestPage(log)).messages.map(({ kind }) => kind)).toEqual(['user', 'damage']);
  });
});
