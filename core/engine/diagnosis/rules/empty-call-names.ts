/** Some providers send a tool-call delta with an empty `id` or `name`. A migration accepts it only unpacked. */
import { STREAM_MISMATCH } from '../model/common-findings.ts';
import { splitIntoEventRows } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const CALL_ROW = Buffer.from('{"type":"tool-call-chunks"');
const EMPTY_CALL_FIELD = /,"(id|name)":""/;

const createStage: StageFactory = ({ collector }, next) => ({
  push(row) {
    const { event, bytes, start, end } = row;
    const isCallRow =
      !event &&
      bytes[start + 10] === CALL_ROW[10] &&
      CALL_ROW.compare(bytes, start, start + CALL_ROW.length) === 0;
    if (!isCallRow || !EMPTY_CALL_FIELD.test(bytes.toString('latin1', start, end))) return next(row);
    collector.addFindingAt(row, STREAM_MISMATCH, { detail: 'a packed tool call has an empty id or name' });
    for (const eventRow of splitIntoEventRows(row)) next(eventRow);
  },
});

export const emptyCallNamesRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  isMigrationOnly: true,
  createStage,
} satisfies Rule;
