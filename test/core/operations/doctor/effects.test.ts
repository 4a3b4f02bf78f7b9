/** A finding claims a refusal only where DSH 0.4.1-alpha.2 refuses the log. */
import { expect, test } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import { type Row, writeLog } from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { diagnoseHome } from './support.ts';

const findData = (rows: Row[], type: string) => rows.find((row) => row.type === type)!.data;

const MUTATIONS = {
  'a number as a block of a prompt': (rows) => findData(rows, 'user/message').content.push(7),
  'a number as a block of a reply': (rows) => findData(rows, 'assistant/message').message.content.push(7),
  'a number as a stream record': (rows) => findData(rows, 'assistant/message').stream.push(7),
  'incomplete token counts': (rows) => (findData(rows, 'assistant/message').usage = { inputTokens: 1 }),
  'a tolerated and a refused payload': (rows) => {
    findData(rows, 'user/message').content.push(7);
    findData(rows, 'assistant/message').message.content.push(7);
  },
  'a tool result inside a prompt': (rows) =>
    findData(rows, 'user/message').content.push({ type: 'tool-result', toolCallId: 'x', content: [] }),
  'a seq gap after the last turn/end': (rows) =>
    rows.push({ type: 'session/end-seed', seq: rows.length + 3, time: rows.at(-1)!.time, data: {} }),
  'a duplicate row before a turn/end': (rows) => rows.splice(2, 0, rows[2]!),
} satisfies Record<string, (rows: Row[]) => unknown>;

test.for<[keyof typeof MUTATIONS, 3 | 4, boolean]>([
  ['a number as a block of a prompt', 4, false],
  ['a number as a block of a prompt', 3, true],
  ['a number as a block of a reply', 4, true],
  ['a number as a stream record', 4, false],
  ['incomplete token counts', 4, false],
  ['incomplete token counts', 3, true],
  ['a tolerated and a refused payload', 4, true],
  ['a tool result inside a prompt', 3, true],
  ['a seq gap after the last turn/end', 4, true],
  ['a seq gap after the last turn/end', 3, false],
  ['a duplicate row before a turn/end', 3, true],
])('%s in v%i: refused is %s', async ([name, version, isRefused]) => {
  const rows = generateRichRows(5, { version, fork: false, turns: 1, words: 2, unfinished: false });
  MUTATIONS[name](rows);
  const home = createTempHome();
  writeLog(home, rows);
  const [{ status, findings }] = (await diagnoseHome(home)) as [Awaited<ReturnType<typeof diagnoseHome>>[0]];
  expect(status).toMatch(/^(damaged|incompatible)$/);
  expect(findings.some(({ effects }) => effects['0.4'] === 'refuses')).toBe(isRefused);
});
