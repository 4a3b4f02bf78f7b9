/** Scans the members that precede an event's payload, in DSH's exact serialization. */
import { encodeAscii } from '../../base/bytes/ascii.ts';
import type { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { TYPE_PREFIX } from './delta-row.ts';

export const SEQ_KEY = encodeAscii(',"seq":');
const TIME_KEY = encodeAscii(',"time":');
const DATA_KEY = encodeAscii(',"data":{');

/** Scans from the start of a row to the end of its type. Returns the type, still JSON-escaped. */
export function scanRowType(cursor: JsonCursor): string | undefined {
  const start = cursor.offset + TYPE_PREFIX.length + 1;
  if (!cursor.matchLiteral(TYPE_PREFIX) || !cursor.scanString()) return undefined;
  return cursor.bytes.toString('latin1', start, cursor.offset - 1);
}

/** Scans from the end of an event's seq to the first member of its `data`. */
export const scanTime = (cursor: JsonCursor): boolean =>
  cursor.matchLiteral(TIME_KEY) && cursor.readInteger() && cursor.matchLiteral(DATA_KEY);

/** Scans from the end of an event's type to the first member of its `data`. Returns its seq. */
export function scanSeqAndTime(cursor: JsonCursor): number | undefined {
  if (!cursor.matchLiteral(SEQ_KEY) || !cursor.readCount()) return undefined;
  const seq = cursor.value;
  return scanTime(cursor) ? seq : undefined;
}
