/** Each rule of current DSH's loader, violated in each format that has it. */
import { describe, expect, test } from 'vitest';
import { diagnoseHome, readSessionFiles, repairHome } from '../doctor/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { loadV4Snapshot } from '../../../oracles/session-model.ts';
import { createTempHome } from '../../../support/homes.ts';
import { type FormatVersion, generateViolatingLogs } from '../../../support/loader-violations.ts';
import { readRows, type Row, writeLog } from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { listMessageTexts } from '../../../support/row-mutations.ts';

const VERSIONS = [4, 3, 2, 0] as const;

const filterRows = (rows: Row[], type: string) => rows.filter((row) => row.type === type);

test.each(VERSIONS)(
  'every violation in a v%i log is reported, and repaired with all its text',
  async (version) => {
    const home = createTempHome();
    const logs = generateViolatingLogs(version).map((log) => ({
      ...log,
      path: writeLog(home, log.rows, { rowsPerFrame: 100 }),
    }));
    const results = await repairHome(home, { compat: true });
    for (const { id, kind, rows, path } of logs) {
      const { status, findings } = results.find((result) => result.id === id)!;
      expect.soft(status, id).toBe('repaired');
      expect
        .soft(
          findings.map((finding) => finding.kind),
          id,
        )
        .toContain(kind);
      expect.soft([...listMessageTexts(rows).difference(listMessageTexts(readRows(path)))], id).toEqual([]);
      if (version === 4) expect.soft(() => loadV4Snapshot(path), id).not.toThrow();
    }
    expect((await diagnoseHome(home)).filter(({ status }) => status !== 'healthy')).toEqual([]);
    if (version === 4) return;
    const observations = await observeSessions('0.1.5', home);
    expect(observations).toHaveLength(logs.length);
    expect(observations.filter(({ error }) => error)).toEqual([]);
  },
  120_000,
);

describe.each([4, 0] as const)('the repaired v%i log', (version: FormatVersion) => {
  const logs = generateViolatingLogs(version);

  async function repairViolation(id: string) {
    const home = createTempHome();
    const { rows } = logs.find((log) => log.id === id)!;
    const path = writeLog(home, rows, { rowsPerFrame: 100 });
    await repairHome(home, { compat: true });
    return { before: rows, after: readRows(path) };
  }

  test('answers an unanswered call with an error result', async () => {
    const { after } = await repairViolation('unanswered-call');
    const lost = filterRows(after, 'tool/result').filter(({ data }) => data.message.id.startsWith('lost-'));
    expect(lost).toMatchObject([{ data: { error: { code: 'TOOL_OUTCOME_UNKNOWN' } } }]);
  });

  test.each(['duplicate-call-id', 'empty-call-id'])('pairs each call with its own result: %s', async (id) => {
    const { before, after } = await repairViolation(id);
    const listResults = (rows: Row[]) =>
      filterRows(rows, 'tool/result').filter((row) => row.surfaceOp === 'append');
    const getMessageId = ({ data }: Row) => data.message.id;
    expect(listResults(after).map(getMessageId)).toEqual(listResults(before).map(getMessageId));
    const callIds = filterRows(after, 'tool/call').map(({ data }) => data.callId);
    expect(new Set(callIds.filter(Boolean)).size).toBe(callIds.length);
    for (const { data, sourceEventSeqs } of listResults(after).filter((row) => row.sourceEventSeqs))
      expect(after.find(({ seq }) => seq === sourceEventSeqs[0])!.data.callId).toBe(
        data.message.source.callId,
      );
  });

  test('keeps a title that cited a non-message', async () => {
    const { before, after } = await repairViolation('title-cites-a-non-message');
    const listTitles = (rows: Row[]) =>
      filterRows(rows, 'session/title').map(({ data }) => [data.title, data.source]);
    expect(listTitles(after)).toEqual(listTitles(before));
  });

  test('gives a row without time that of its predecessor, and changes nothing else', async () => {
    const { before, after } = await repairViolation('row-without-time');
    const index = before.findIndex(({ type }) => type === 'user/message');
    expect(after).toEqual(before.with(index, { ...before[index], time: before[index - 1]!.time }));
  });

  test("appends a stale writer's turn after the first writer's", async () => {
    const { before, after } = await repairViolation('stale-writer-tail');
    expect(filterRows(after, 'turn/end').map(({ data }) => data.turn)).toEqual([1, 2, 3, 4, 5]);
    const staleIndex = before.findLastIndex(({ type }) => type === 'turn/start');
    expect(after.slice(0, staleIndex)).toEqual(before.slice(0, staleIndex));
  });

  test('keeps a replacement between turns next to its prune', async () => {
    const { after } = await repairViolation('replacement-between-turns');
    const types = after.slice(-4).map(({ type }) => type);
    expect(types).toEqual(['turn/start', 'compaction/prune', 'tool/result', 'turn/end']);
  });

  if (version < 4) return;

  test('names the plugin in the source kind', async () => {
    const { after } = await repairViolation('plugin-source');
    expect(filterRows(after, 'user/message')[0]!.data.source).toEqual({ kind: 'plugin:notes' });
  });
});

test('a plain repair changes no v4 log whose only findings are compat findings', async () => {
  const home = createTempHome();
  const compatKinds = ['unknown-event', 'extra-member', 'invalid-field'];
  for (const { kind, rows } of generateViolatingLogs(4))
    if (compatKinds.includes(kind)) writeLog(home, rows, { rowsPerFrame: 100 });
  const before = readSessionFiles(home);
  await repairHome(home);
  expect(readSessionFiles(home)).toEqual(before);
});

test.each(VERSIONS)(
  'a lone surrogate in a v%i log is replaced only in a session selected by id',
  async (version) => {
    const home = createTempHome();
    const rows = generateRichRows(1, { version, turns: 1, fork: false, words: 2 });
    filterRows(rows, 'user/message')[0]!.data.content[0].text = 'cut here \udc3e';
    const path = writeLog(home, rows);
    const readPrompt = () => filterRows(readRows(path), 'user/message')[0]!.data.content[0].text;
    expect(await repairHome(home, { compat: true })).toMatchObject([
      { status: 'healthy', findings: [{ kind: 'lone-surrogate' }] },
    ]);
    expect(readPrompt()).toBe('cut here \udc3e');
    expect(await repairHome(home, { sessions: [rows[0]!.id] })).toMatchObject([{ status: 'repaired' }]);
    expect(readPrompt()).toBe('cut here \ufffd');
  },
);

test('a seeded log without its fork marker gets one', async () => {
  const home = createTempHome();
  const [header, ...events] = generateRichRows(1, { version: 4, turns: 1, fork: false, words: 2 });
  const path = writeLog(home, [{ ...header, isSeeded: true }, ...events]);
  expect(await repairHome(home)).toMatchObject([{ status: 'repaired', findings: [{ kind: 'fork-marker' }] }]);
  expect(readRows(path).slice(1)).toMatchObject([
    ...events,
    { type: 'session/end-seed', data: { inherited: true } },
  ]);
});

test.each([
  ['a reply', 'assistant/message'],
  ['a compaction', 'compaction/end'],
])('a v0 fork whose cut is inside %s is opened after the repair', async (_, type) => {
  const home = createTempHome();
  const [header, ...events] = generateViolatingLogs(0).find(({ id }) => id === 'row-without-time')!.rows;
  const seedLength = filterRows(events, type)[0]!.seq;
  writeLog(home, [{ ...header, parentSession: 'parent', seedLength }, ...events], { rowsPerFrame: 100 });
  const [result] = await repairHome(home, { compat: true });
  expect(result).toMatchObject({
    status: 'repaired',
    findings: [{ kind: 'bad-event' }, { kind: 'irregular-turns' }],
  });
  expect(await observeSessions('0.1.5', home)).toMatchObject([{ seen: expect.anything() }]);
});

test('a side session below v4 is unsupported, because DSH refuses its header', async () => {
  const home = createTempHome();
  const [header, ...events] = generateRichRows(1, { version: 3, turns: 1, words: 2 });
  writeLog(home, [{ ...header, origin: 'side' }, ...events]);
  expect(await diagnoseHome(home)).toMatchObject([{ status: 'unsupported', reason: 'unknown-header' }]);
});
