/** Logs as a future DSH release might write them. Unknown content is never damage. */
import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { vacuumAll } from '../../../support/operations.ts';
import { createTempHome } from '../../../support/homes.ts';
import {
  backdateFile,
  compressFrame,
  readRows,
  type Row,
  splitFrames,
  writeBackdatedFile,
  writeLog,
} from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { writeRichLog } from '../../../support/rich-log.ts';
import { mapSeqs } from '../../../support/seqs.ts';
import { convertToV4 } from '../../../support/v4.ts';
import { diagnoseHome, repairHome, readSessionFiles, THOROUGH } from './support.ts';

function generateRows(seed: number, version: 2 | 3 | 4) {
  const home = createTempHome();
  const { path, rows } = writeRichLog(home, seed, {
    version: version === 2 ? 2 : 3,
    words: 5,
    unfinished: false,
  });
  return version === 4 ? readRows(convertToV4(home, path)) : rows;
}

function createHome(rows: Row[]) {
  const home = createTempHome();
  return { home, path: writeLog(home, rows) };
}

const findRow = (rows: Row[], type: string) =>
  rows.find((row) => row.type === type && (row.surfaceOp ?? 'append') === 'append')!;

const appendEvent = (rows: Row[], type: string, data: unknown = {}, envelope = {}) =>
  rows.push({ type, seq: rows.length - 1, time: rows.at(-1)!.time, data, ...envelope });

function appendBlankLine(path: string) {
  appendFileSync(path, compressFrame('\n'));
  backdateFile(path);
}

async function expectNoRepair(home: string, compat: boolean) {
  const before = readSessionFiles(home);
  const results = await repairHome(home, { compat });
  expect(readSessionFiles(home)).toEqual(before);
  return results;
}

type Mutation = (rows: Row[], name: string) => unknown;

/** Content that a repair copies unchanged. */
const PRESERVED: Record<string, Mutation> = {
  'event type': (rows, name) => appendEvent(rows, name),
  'envelope member': (rows, name) => (findRow(rows, 'user/message')[name] = { id: 1 }),
  'stream record': (rows, name) => findRow(rows, 'assistant/message').data.stream.unshift({ type: name }),
  'chunk type': (rows, name) =>
    findRow(rows, 'assistant/message').data.stream.unshift({ type: 'chunk', time: 1, chunk: { type: name } }),
  'block type': (rows, name) => findRow(rows, 'user/message').data.content.push({ type: name }),
  role: (rows, name) => (findRow(rows, 'user/message').data.role = name),
  'reply source': (rows, name) => (findRow(rows, 'assistant/message').data.message.source = { kind: name }),
};

/** Content that makes the log unsupported. */
const UNSUPPORTED: Record<string, Mutation> = {
  origin: (rows, name) => (rows[0]!.origin = name),
  'header member': (rows, name) => (rows[0]![name] = true),
  'surfaceOp value': (rows, name) => (findRow(rows, 'user/message').surfaceOp = name),
  'surfaceOp object': (rows, name) => (findRow(rows, 'user/message').surfaceOp = { op: name, afterSeq: 1 }),
  'surface event type': (rows, name) => appendEvent(rows, name, {}, { surfaceOp: 'append' }),
  'row without a seq': (rows, name) => rows.push({ type: name }),
  'step opener': (rows, name) => (findRow(rows, 'step/start').type = name),
};

test.each(Object.keys(UNSUPPORTED))('an unknown %s makes the log unsupported, by name', async (key) => {
  const rows = generateRows(1, 4);
  UNSUPPORTED[key]!(rows, 'invented');
  const { home, path } = createHome(rows);
  appendBlankLine(path);
  expect(await expectNoRepair(home, true)).toMatchObject([
    { status: 'unsupported', message: expect.stringContaining('invented') },
  ]);
});

test('a vacuum refuses an unknown origin', async () => {
  const rows = generateRows(1, 4);
  rows[0]!.origin = 'invented';
  const { files } = await vacuumAll(createHome(rows).home);
  expect(files).toMatchObject([{ status: 'unsupported', reason: 'unknown-header' }]);
});

test.each(['side', 'rewind'])('a session with origin %s is healthy', async (origin) => {
  const rows = generateRows(2, 4);
  Object.assign(rows[0]!, { origin, parentSession: 'session-parent' });
  expect(await expectNoRepair(createHome(rows).home, true)).toMatchObject([
    { status: 'healthy', findings: [] },
  ]);
});

test('a skippable zstd frame makes the log unsupported', async () => {
  const { home, path } = createHome(generateRows(1, 4));
  const skippableFrame = Buffer.from('502a4d180100000007', 'hex');
  writeBackdatedFile(path, Buffer.concat(splitFrames(readFileSync(path)).toSpliced(2, 0, skippableFrame)));
  expect(await expectNoRepair(home, true)).toMatchObject([{ status: 'unsupported' }]);
});

test('an ignorable event may carry any surface members', async () => {
  const rows = generateRows(1, 4);
  const envelope = { ignorable: true, surfaceOp: { op: 'pin' }, sourceEventSeqs: 'all' };
  appendEvent(rows, 'plugin:example/pin', {}, envelope);
  const { home, path } = createHome(rows);
  appendBlankLine(path);
  expect(await repairHome(home)).toMatchObject([{ status: 'repaired', findings: [{ kind: 'blank-line' }] }]);
  expect(readRows(path)).toEqual(rows);
});

test.each([3, 4] as const)(
  '--compat marks an unknown v%i event ignorable and drops nothing',
  async (version) => {
    const rows = generateRows(3, version);
    appendEvent(rows, 'workspace/changes');
    appendEvent(rows, 'example/usage');
    const { home, path } = createHome(rows);
    expect(await repairHome(home, { compat: true })).toMatchObject([
      {
        status: 'repaired',
        findings: [{ kind: 'unknown-event', subject: 'example/usage', loss: 'nothing' }],
      },
    ]);
    expect(readRows(path)).toEqual(rows.with(-1, { ...rows.at(-1), ignorable: true }));
  },
);

test('--compat keeps an event of a later format in a v2 log', async () => {
  const rows = generateRows(3, 2);
  appendEvent(rows, 'workspace/changes');
  expect(await expectNoRepair(createHome(rows).home, true)).toMatchObject([
    { status: 'incompatible', findings: [{ kind: 'unknown-event', remedy: 'none' }] },
  ]);
});

test.each(Array.from({ length: 12 * THOROUGH }, (_, index) => THOROUGH * 100 + index))(
  'seed %i: unknown content is reported by name, and survives a repair of other damage',
  async (seed) => {
    const random = new Random(seed * 7919);
    const rows = generateRows(seed, random.pick([3, 4] as const));
    const mutations = Object.values(PRESERVED).filter(
      (_, index, { length }) => index === seed % length || random.nextBoolean(0.4),
    );
    const names = mutations.map((mutate) => {
      const name = `future-${random.nextHex(6)}`;
      mutate(rows, name);
      return name;
    });
    const [diagnosis] = await expectNoRepair(createHome(rows).home, false);
    expect(diagnosis!.status).toMatch(/^(healthy|incompatible)$/);
    const subjects = diagnosis!.findings.map(({ subject }) => subject).join(' ');
    expect(names.filter((name) => !subjects.includes(name))).toEqual([]);

    // A gap before the first event makes the repair renumber and serialize every row.
    const shifted = structuredClone(rows);
    if (seed % 2 === 0) for (const row of shifted.slice(1)) mapSeqs(row, (seq) => seq + 1);
    const { home, path } = createHome(shifted);
    appendBlankLine(path);
    expect(await repairHome(home)).toMatchObject([{ status: 'repaired' }]);
    const selectUnknown = (all: Row[]) =>
      all.filter((row) => JSON.stringify(row).includes('"future-')).map(({ seq, ...row }) => row);
    expect(selectUnknown(readRows(path))).toEqual(selectUnknown(rows));
    expect((await diagnoseHome(home))[0]!.status).toBe(diagnosis!.status);
  },
);
