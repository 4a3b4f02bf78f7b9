import { isCount, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { LogError } from '../../../base/errors/failure.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { DeltaRow } from '../../../dsh/format/delta-row.ts';
import { countPackedFragments, type LogEvent, PACKED_LISTS } from '../../../dsh/format/events.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { findUninterpretable, maskUnknown } from '../../../dsh/format/unknown-content.ts';
import { RowValidator } from '../../../dsh/validation/row-validator.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import type { FindingCollector } from '../model/finding-collector.ts';
import {
  CHUNK,
  createEventRow,
  type EventRow,
  FIRST_ADDED_SEQ,
  type Row,
  unpackEvents,
} from '../model/row.ts';
import type { EventFix, PrecedingRows, Rule } from '../model/rule.ts';
import { RULES } from '../rules/index.ts';
import { missingFieldsRule } from '../rules/missing-fields.ts';
import { DUPLICATE_ROWS } from '../rules/order.ts';
import { UNKNOWN_CONTENT } from '../rules/unknown-content.ts';
import { type Line, readLines } from './lines.ts';
import type { ReadableLog } from './readable-ranges.ts';
import { classifyRowProblem, findRowProblem } from './row-problem.ts';

const EVENT_FIXES = RULES.flatMap(({ eventFixes = [] }: Rule) => eventFixes);

/** Yields, in stored order, every row that is valid in isolation or that `EVENT_FIXES` makes valid. */
export function* readRows(
  source: ReadableLog,
  format: FormatDefinition,
  collector: FindingCollector,
): Generator<Row> {
  const deltas = new DeltaRow();
  const validator = new RowValidator(format, { allowUnknown: true });
  const preceding: PrecedingRows = { nextSeq: 0, time: 0, model: {} };
  let headerCount = 0;
  for (const line of readLines(source, collector, format.fragments === 'events' ? deltas : undefined)) {
    const { number, json, bytes, start, end } = line;
    if (!json) {
      const { seq, time, fragments, identity } = deltas;
      const { turn, step, index: blockIndex } = identity;
      const { count } = fragments;
      collector.tail.addRow(number, CHUNK, seq, count);
      preceding.nextSeq = seq + count;
      preceding.time = time;
      if (seq >= FIRST_ADDED_SEQ) collector.addUnreadableRange(BAD_EVENT, { place: { line: number } });
      else
        yield {
          type: CHUNK,
          seq,
          count,
          time,
          line: number,
          turn,
          step,
          event: undefined,
          blockIndex,
          bytes,
          start,
          end,
          changed: false,
        };
    } else if (json.type !== 'session') {
      recordStoredRow(collector, number, json, format);
      const rows = toValidRows(line, json, { validator, format, collector, preceding });
      const last = rows.at(-1);
      if (last) updatePrecedingRows(preceding, last);
      else preceding.nextSeq++;
      yield* rows;
    } else if (headerCount++ > 0) collector.addFinding(DUPLICATE_ROWS, { place: { line: number } });
    else if (isCount(json.createdAt)) preceding.time = json.createdAt;
  }
}

function recordStoredRow(
  { tail }: FindingCollector,
  line: number,
  json: JsonObject,
  format: FormatDefinition,
): void {
  const isPacked = PACKED_LISTS.has(json.type);
  const [seq, time] = isPacked ? [json.seq0, json.time0] : [json.seq, json.time];
  const count = isPacked ? countPackedFragments(json.type, toObject(json.data)) : 1;
  const lacksSurfaceOp =
    format.version >= 3 && format.surfaceRoles.has(json.type as string) && !json.surfaceOp;
  const isDecodable =
    !lacksSurfaceOp &&
    isCount(seq) &&
    Number.isSafeInteger(time) &&
    json.data !== undefined &&
    count !== undefined;
  tail.addRow(line, json.type, isDecodable ? seq : undefined, count ?? 0);
}

function updatePrecedingRows(preceding: PrecedingRows, { type, seq, time, event }: EventRow): void {
  preceding.nextSeq = seq + 1;
  preceding.time = time;
  if (type === 'request/header') preceding.model = toObject(toObject(event.data.header).config);
}

interface RowReadState {
  readonly validator: RowValidator;
  readonly format: FormatDefinition;
  readonly collector: FindingCollector;
  readonly preceding: PrecedingRows;
}

/** Applies `EVENT_FIXES` in order until `json` is valid, and returns those that changed it. Undefined if it stays invalid. */
function applyEventFixes(
  json: JsonObject,
  { validator, format, preceding }: RowReadState,
): EventFix[] | undefined {
  const applied: EventFix[] = [];
  if (PACKED_LISTS.has(json.type)) return undefined;
  for (const fix of EVENT_FIXES) {
    // Only the fixes of `missing-fields` accept an event without a data object.
    const isApplicable = isObject(json.data) || missingFieldsRule.eventFixes.includes(fix);
    if (!isApplicable || !fix.apply(json as unknown as LogEvent, format, preceding)) continue;
    applied.push(fix);
    if (findRowProblem(json, validator, format) === undefined) return applied;
  }
  return undefined;
}

function toValidRows(line: Line, json: JsonObject, state: RowReadState): EventRow[] {
  const { validator, format, collector } = state;
  const uninterpretable = findUninterpretable(json, format);
  if (uninterpretable !== undefined) {
    const message = `line ${line.number} has ${uninterpretable}, which this release cannot interpret`;
    throw new LogError('future-version', message);
  }
  const problem = findRowProblem(json, validator, format);
  if (problem !== undefined) {
    const location = { line: line.number, ...(isCount(json.seq) && { actualSeq: json.seq }) };
    // The type of a damaged row may be conversation text.
    const detail = `${toSafeIdentifier(json.type) ?? 'the row'} ${problem}`;
    const defect = classifyRowProblem(json, validator, format);
    const applied = applyEventFixes(json, state);
    if (!applied) {
      collector.addUnreadableRange(BAD_EVENT, { place: location, detail, ...defect });
      return [];
    }
    collector.needsRebuild ||= applied.some(({ needsRebuild }) => needsRebuild);
    for (const { finding, loss = finding.loss } of applied)
      collector.addFinding(finding, {
        place: location,
        loss,
        ...defect,
        ...(finding === BAD_EVENT && { detail }),
      });
  }
  for (const subject of maskUnknown(json, format).names) {
    collector.addFinding(UNKNOWN_CONTENT, { subject, place: { line: line.number } });
  }
  if (!validator.event) return unpackEvents(json).map((event) => createEventRow(event, line.number));
  const row = createEventRow(validator.event, line.number, line.bytes, line.start, line.end);
  row.changed = problem !== undefined;
  return [row];
}
