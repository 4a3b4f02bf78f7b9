/** Splits text into rows, and handles byte order marks, blank lines, missing newlines and invalid JSON. */
import { NEWLINE } from '../../../base/bytes/ascii.ts';
import type { JsonObject } from '../../../base/bytes/json.ts';
import { findLineEnd } from '../../../base/bytes/lines.ts';
import { parseRow } from '../../../base/bytes/parse-row.ts';
import type { DeltaRow } from '../../../dsh/format/delta-row.ts';
import { RowBudget } from '../../../dsh/log/row-budget.ts';
import type { FindingCollector } from '../model/finding-collector.ts';
import { TORN_TAIL } from '../rules/frames.ts';
import { BAD_ROW, BLANK_LINE, BOM, NO_FINAL_NEWLINE } from '../rules/lines.ts';
import { type ReadableLog, type ReadableRange, readRangeText } from './readable-ranges.ts';

export interface Line {
  readonly number: number;
  /** Undefined if the line is a row of deltas, which the scanner passed to `readLines` now describes. */
  readonly json: JsonObject | undefined;
  readonly bytes: Buffer;
  readonly start: number;
  /** The offset after the newline. */
  readonly end: number;
}

const BOM_LATIN1 = '\xef\xbb\xbf';
const ROW_START_PATTERN = /(?=\{"type":"[^"]{1,80}","(?:seq0?|version)":\d)/;

/** Yields every line that contains a JSON object, including the header. The yielded buffers are never reused. */
export function* readLines(
  source: ReadableLog,
  collector: FindingCollector,
  deltas?: DeltaRow,
): Generator<Line> {
  const budget = new RowBudget(source.file.size);
  let lineNumber = 0;
  for (const range of source.ranges) {
    for (const block of source.readDecodedAhead?.(source, range) ?? readRangeText(source, range)) {
      const bytes = Buffer.from(block);
      for (let start = 0, end; start < bytes.length; start = end) {
        lineNumber++;
        budget.countRow();
        if (deltas?.scanRow(bytes, start)) {
          end = deltas.end;
          yield { number: lineNumber, json: undefined, bytes, start, end };
          continue;
        }
        end = findLineEnd(bytes, start);
        const isWhole = bytes[end - 1] === NEWLINE;
        const json = isWhole ? parseRow(bytes, start, end) : undefined;
        if (json) {
          yield { number: lineNumber, json, bytes, start, end };
          continue;
        }
        budget.countInvalidRow();
        const isFault = isWhole || !mayBeTorn(source, range);
        for (const line of salvageLine(
          bytes.toString('latin1', start, end),
          lineNumber,
          isFault,
          collector,
          budget,
        )) {
          yield deltas?.scanRow(line.bytes, 0) ? { ...line, json: undefined } : line;
        }
      }
    }
    const { fault } = range;
    if (fault?.isUnreadable) collector.addUnreadableRange(fault.definition, fault.details);
    else if (fault) collector.addFinding(fault.definition, fault.details);
  }
}

const mayBeTorn = ({ file }: ReadableLog, { isTorn }: ReadableRange): boolean =>
  isTorn || file.encoding === 'plain';

/** `text` is decoded as latin1, so that it encodes back to the same bytes. */
function* salvageLine(
  text: string,
  lineNumber: number,
  isFault: boolean,
  collector: FindingCollector,
  budget: RowBudget,
): Generator<Line> {
  const location = { line: lineNumber };
  if (!isFault) {
    collector.addFinding(TORN_TAIL, { place: location });
    return yield* parseLine(text, lineNumber);
  }
  const bare = text.startsWith(BOM_LATIN1) ? text.slice(BOM_LATIN1.length) : text;
  if (bare !== text) collector.addFinding(BOM, { place: location });
  if (bare.trim() === '') return void collector.addFinding(BLANK_LINE, { place: location });

  const pieces = parseLine(bare, lineNumber).length > 0 ? [bare] : bare.split(ROW_START_PATTERN);
  for (const piece of pieces) {
    if (pieces.length > 1) budget.countInvalidRow();
    const [row] = parseLine(piece, lineNumber);
    if (!row) collector.addUnreadableRange(BAD_ROW, { place: location });
    else if (!piece.endsWith('\n')) collector.addFinding(NO_FINAL_NEWLINE, { place: location });
    if (row) yield row;
  }
}

function parseLine(text: string, lineNumber: number): Line[] {
  const bytes = Buffer.from(text.endsWith('\n') ? text : `${text}\n`, 'latin1');
  const json = parseRow(bytes, 0, bytes.length);
  return json ? [{ number: lineNumber, json, bytes, start: 0, end: bytes.length }] : [];
}
