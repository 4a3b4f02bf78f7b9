/** Damage that `DAMAGE_KINDS` does not cover, and edge cases of a repair. */
import { appendFileSync, readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  diagnoseHome,
  listFindingKinds,
  repairHome,
  readSessionFiles,
  undoChanges,
} from '../doctor/support.ts';
import { loadSession, observeSessions, loadDshSnapshot } from '../../../oracles/loaders.ts';
import { damageLog } from '../../../support/damage.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { createTempHome } from '../../../support/homes.ts';
import {
  backdateFile,
  compressFrame,
  parseLines,
  readFrames,
  readRows,
  readText,
  type Row,
  splitFrames,
  toLines,
  writeBackdatedFile,
  writeLog,
} from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { isPacked, mapSeqs } from '../../../support/seqs.ts';
import { makeLog } from '../../../support/shaped-log.ts';

function createSmallHome(options = {}) {
  const home = createTempHome();
  const log = makeLog(home, 'small', options);
  const batches = readFrames(log.path).map((frame) => parseLines(frame.toString()));
  return { home, ...log, batches, frames: splitFrames(readFileSync(log.path)), rows: batches.flat() };
}

const loadMessages = async (home: string) =>
  Object.values(await loadDshSnapshot(home)).map((snapshot) => Object.values<any>(snapshot)[0].messages);

test('a lost frame of fragments loses only timings', async () => {
  const { home, path, frames, batches } = createSmallHome();
  const before = await loadMessages(home);
  const damagedFrame = frames[batches.findIndex((batch) => batch.every(isPacked))]!;
  damagedFrame[damagedFrame.length >> 1]! ^= 0x30;
  writeBackdatedFile(path, Buffer.concat(frames));
  expect(await repairHome(home)).toMatchObject([{ findings: [{ kind: 'bad-frame', loss: 'timings' }] }]);
  expect(await loadMessages(home)).toEqual(before);
});

test('a frame whose checksum alone is damaged is kept, however large', async () => {
  const { home, path, frames, rows } = createSmallHome();
  const text = readText(path);
  // A vacuum would also write one large frame, but its parity would rebuild the checksum.
  const bytes = Buffer.concat([frames[0]!, compressFrame(toLines(rows.slice(1)))]);
  bytes[bytes.length - 2]! ^= 0x55;
  writeBackdatedFile(path, bytes);
  expect(await repairHome(home)).toMatchObject([{ findings: [{ kind: 'bad-frame', loss: 'nothing' }] }]);
  expect(readText(path)).toEqual(text);
});

test.each<[string, (frames: Buffer[], texts: string[]) => Buffer[]]>([
  [
    'out-of-order',
    (frames) => [...frames.slice(0, 9), ...frames.slice(20, 30), ...frames.slice(9, 20), ...frames.slice(30)],
  ],
  ['duplicate-rows', (frames) => [...frames, ...frames]],
  ['no-final-newline', (frames, texts) => frames.with(5, compressFrame(texts[5]!.trimEnd()))],
  ['mixed-encodings', (_, texts) => texts.map((text) => Buffer.from(text))],
])('%s: the text is restored exactly', async (kind, corrupt) => {
  const { home, path, frames, batches } = createSmallHome();
  const text = readText(path);
  writeBackdatedFile(
    path,
    Buffer.concat(
      corrupt(
        frames,
        batches.map((batch) => toLines(batch)),
      ),
    ),
  );
  expect(listFindingKinds(await repairHome(home))).toEqual([kind]);
  expect(readText(path)).toEqual(text);
});

test("a second DSH's closers are recognised between the live rows", async () => {
  const { home, path, rows } = createSmallHome();
  const index = rows.findIndex(({ type }) => type === 'assistant/message');
  const { seq, time, data } = rows[index]!;
  const closers = [
    { type: 'step/end', seq, time, data: { turn: data.turn, step: data.step } },
    { type: 'turn/end', seq: seq + 1, time, data: { turn: data.turn, reason: { kind: 'interrupted' } } },
    { type: 'session/end-seed', seq: seq + 2, time, data: {} },
  ];
  writeLog(home, rows.toSpliced(index + 1, 0, closers[0]!, closers[1]!).toSpliced(index + 4, 0, closers[2]!));
  expect(listFindingKinds(await repairHome(home))).toEqual(['closer-collision']);
  expect(readRows(path)).toEqual(rows);
});

test('two writers with real messages are never interleaved', async () => {
  const { home, path, rows, id } = createSmallHome();
  const prompt = rows.findLast(({ type }) => type === 'user/message')!;
  appendFileSync(
    path,
    compressFrame(toLines([{ ...prompt, data: { ...prompt.data, id: 'other', content: [] } }])),
  );
  backdateFile(path);
  const damaged = readSessionFiles(home);
  expect(await repairHome(home)).toMatchObject([{ status: 'repaired', findings: [{ kind: 'two-writers' }] }]);
  expect(readRows(path)).toMatchObject([...rows, { type: 'user/message', data: { id: 'other' } }]);
  await undoChanges(home, id);
  expect(readSessionFiles(home)).toEqual(damaged);
});

test('a log without a header that may be a fork is quarantined', async () => {
  const home = createTempHome();
  const path = writeLog(home, generateRichRows(1, { fork: true }));
  writeBackdatedFile(path, Buffer.concat(splitFrames(readFileSync(path)).slice(1)));
  expect(await repairHome(home)).toMatchObject([{ status: 'quarantined' }]);
});

test("a rebuilt header takes its project from the project's other sessions", async () => {
  const cwd = '/no such/my-project';
  const { home, path } = createSmallHome({ cwd });
  damageLog(home, 'missing-header');
  makeLog(home, 'small', { seed: 2, cwd });
  await repairHome(home);
  expect(readRows(path)[0]!.cwd).toBe(cwd);
});

test('a torn tail is trimmed only if selected by id, and can then be vacuumed', async () => {
  const { home, id } = createSmallHome();
  damageLog(home, 'torn-tail');
  const snapshot = await loadDshSnapshot(home);
  expect(await repairHome(home)).toMatchObject([{ status: 'healthy' }]);
  expect(await repairHome(home, { sessions: [id] })).toMatchObject([{ status: 'repaired' }]);
  await vacuumAll(home);
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
});

test('a log inside the live window is repaired only if selected by id', async () => {
  const { home, id, path } = createSmallHome();
  damageLog(home, 'bom');
  utimesSync(path, new Date(), new Date());
  expect(await repairHome(home)).toMatchObject([{ status: 'skipped-live' }]);
  expect(await repairHome(home, { sessions: [id] })).toMatchObject([{ status: 'repaired' }]);
});

test('repairing damage does not apply compat changes', async () => {
  const { home, path } = createSmallHome();
  damageLog(home, ['descriptor-v2', 'bit-flip']);
  await repairHome(home, { target: '0.1.5' });
  expect(listFindingKinds(await diagnoseHome(home, { target: '0.1.5' }))).toEqual(['descriptor-v2']);
  expect(readRows(path).find(({ type }) => type === 'subagent/descriptor')!.data.version).toBe(2);
});

const findFirstRow = (rows: Row[], type: string) => rows.find((row) => row.type === type)!;
const findLastRow = (rows: Row[], type: string) => rows.findLast((row) => row.type === type)!;

test.each<[string, (rows: Row[]) => unknown]>([
  ['extra-member', (rows) => (findFirstRow(rows, 'tool/call').data.origin = 'plugin')],
  ['extra-member', (rows) => (rows[0]!.pinned = true)],
  ['unknown-source', (rows) => (findLastRow(rows, 'user/message').data.source = { kind: 'reminder' })],
  ['irregular-turns', (rows) => rows.forEach(({ data }) => data?.turn > 1 && data.turn++)],
  ['stream-mismatch', (rows) => findFirstRow(rows, 'assistant/message').sourceEventSeqs.pop()],
  ['stream-mismatch', (rows) => (findFirstRow(rows, 'tool-call-chunks').data.name = '')],
])('%s: DSH 0.1.5 refuses it until it is adapted', async (kind, change) => {
  const { home, rows, id } = createSmallHome();
  change(rows);
  writeLog(home, rows);
  const loadContents = async () =>
    (await loadSession('0.1.0', home, id)).messages.map(({ content }: Row) => content);
  const before = await loadContents();
  expect(
    (await loadDshSnapshot(home, { allowRefusals: true }))['0.1.5 resuming'][id]?.messages,
  ).toBeUndefined();

  expect(await repairHome(home, { compat: true })).toMatchObject([
    { status: 'repaired', findings: [{ kind, severity: 'compat' }] },
  ]);
  expect(await loadMessages(home)).toHaveLength(3);
  expect(await loadContents()).toEqual(before);
});

test('a queued prompt whose turn was lost does not run again', async () => {
  const { home, path, rows } = createSmallHome();
  const { seq, time, data: prompt } = findLastRow(rows, 'user/message');
  for (const row of rows.slice(1)) mapSeqs(row, (old) => (old < seq ? old : old + 2));
  const queued = {
    type: 'agent/inbox/spliced',
    seq,
    time,
    data: { target: 'next-turn', start: 0, inserted: [prompt] },
  };
  writeLog(home, rows.toSpliced(rows.indexOf(findLastRow(rows, 'user/message')), 0, queued));
  await repairHome(home);
  expect(readRows(path).at(-1)!.data).toMatchObject({ target: 'next-turn', start: 0, removedCount: 1 });
  expect(await loadMessages(home)).toHaveLength(3);
});

test('in a v4 log a lost result gets a v4 placeholder, and v4 references are remapped', async () => {
  const position = { turn: 1, step: 1 };
  const append = { surfaceOp: 'append' };
  const call = { type: 'tool-call', id: 'c1', name: 'bash', arguments: '{}' };
  const model = { kind: 'model', provider: 'p', model: 'm' };
  const events = [
    ['turn/start', { turn: 1 }],
    ['step/start', position],
    [
      'system/message',
      { ...position, message: { id: 's', role: 'system', source: { kind: 'system-prompt' }, content: [] } },
      append,
    ],
    [
      'assistant/message',
      { ...position, message: { id: 'a', role: 'assistant', source: model, content: [call] }, stream: [] },
      append,
    ],
    ['lost', {}],
    ['lost', {}],
    ['lost', {}],
    [
      'user/message',
      { id: 'u', role: 'user', source: { kind: 'user' }, content: [{ type: 'image' }] },
      append,
    ],
    ['image/offload', { targets: [{ seq: 7, imageIndexes: [0] }] }],
  ].map(([type, data, envelope], seq) => ({ type, seq, time: 1, data, ...(envelope as object) }));
  const home = createTempHome();
  const header = {
    type: 'session',
    version: 4,
    id: 'session-4',
    createdAt: 1,
    isSeeded: false,
    delegationDepth: 0,
  };
  const path = writeLog(home, [header, ...events.filter(({ type }) => type !== 'lost')]);
  await repairHome(home);
  expect(readRows(path).slice(5)).toMatchObject([
    { type: 'tool/call', seq: 4, data: { callId: 'c1' } },
    {
      type: 'tool/result',
      sourceEventSeqs: [4],
      data: { message: { role: 'tool', toolCallId: 'c1', isError: true } },
    },
    { type: 'user/message', seq: 6 },
    { data: { targets: [{ seq: 6 }] } },
  ]);
});

test('a compaction no longer claims the tokens of messages that are lost', async () => {
  const countMessageTokens = async (home: string) => {
    const [{ seen: snapshot, error }] = await observeSessions('0.1.0', home);
    expect(error).toBeUndefined();
    return snapshot.contextBreakdown.messageTokens;
  };
  const createHome = (rows: Row[]) => {
    const home = createTempHome();
    writeLog(home, rows);
    return home;
  };
  const { rows } = createSmallHome({ scale: 6 });
  const compacted = rows.slice(
    0,
    rows.findIndex(({ type }) => type === 'compaction/start'),
  );
  // It replaces the whole context, so DSH would have claimed all that it had counted.
  rows.find(({ type }) => type === 'compaction/summary')!.data.shadowedTokenCount = await countMessageTokens(
    createHome(compacted),
  );
  const intact = await countMessageTokens(createHome(rows));

  const lost = new Set(compacted.filter(({ type }) => type === 'tool/result'));
  const home = createHome(rows.filter((row) => !lost.has(row)));
  expect(await repairHome(home)).toMatchObject([{ status: 'repaired' }]);
  expect(await countMessageTokens(home)).toBe(intact);
});
