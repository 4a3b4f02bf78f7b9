import { expect, test } from 'vitest';
import {
  type Lookahead,
  ScanningLookahead,
  SpeculationError,
  SpeculativeLookahead,
} from '../../../../core/engine/diagnosis/model/lookahead.ts';
import { createEventRow, type Row } from '../../../../core/engine/diagnosis/model/row.ts';
import { Random } from '../../../support/random.ts';

const [SYSTEM_MESSAGE, FORK_MARKER] = ['system/message', 'session/end-seed'];
const [SYSTEM_QUERY, FORK_QUERY] = ['user/message', 'subagent/catalog'];

const createRows = (types: string[]) =>
  types.map((type, seq) => createEventRow({ type, seq, time: 0, data: { inherited: true } }, seq + 2));

const collectAnswers = (lookahead: Lookahead, rows: Row[]) =>
  rows.flatMap((row) => {
    lookahead.recordRow(row);
    if (row.type === SYSTEM_QUERY) return lookahead.hasSystemMessage();
    return row.type === FORK_QUERY ? lookahead.precedesLastForkMarker(row.seq) : [];
  });

test.each([
  { types: [SYSTEM_QUERY], answers: [false] },
  { types: [SYSTEM_MESSAGE, SYSTEM_QUERY, SYSTEM_MESSAGE], answers: [true] },
  { types: [FORK_QUERY, FORK_MARKER, FORK_MARKER, FORK_QUERY], answers: [true, false] },
])('speculation answers $types', ({ types, answers }) => {
  expect(collectAnswers(new SpeculativeLookahead(), createRows(types))).toEqual(answers);
});

test('speculation gives the answers of a scan, or throws', () => {
  const random = new Random(1);
  const types = [SYSTEM_MESSAGE, FORK_MARKER, SYSTEM_QUERY, FORK_QUERY];
  const counts = { answered: 0, thrown: 0 };
  for (let index = 0; index < 500; index++) {
    const rows = createRows(Array.from({ length: 6 }, () => types[random.nextBelow(types.length)]!));
    // Every other input has a displaced row.
    if (index % 2) rows.push(...rows.splice(random.nextBelow(rows.length), 1));
    const expected = collectAnswers(new ScanningLookahead(() => rows), rows);
    try {
      expect(collectAnswers(new SpeculativeLookahead(), rows)).toEqual(expected);
      counts.answered++;
    } catch (error) {
      if (!(error instanceof SpeculationError)) throw error;
      counts.thrown++;
    }
  }
  expect(Math.min(counts.answered, counts.thrown)).toBeGreaterThan(100);
});
