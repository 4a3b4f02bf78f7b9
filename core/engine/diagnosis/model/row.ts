import { isCount, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { parseRow } from '../../../base/bytes/parse-row.ts';
import { getSurfaceMessage, isDshEvent, type LogEvent, PACKED_LISTS } from '../../../dsh/format/events.ts';

export const CHUNK = 'assistant/chunk';

/** The first provisional seq for rows that a repair adds. No log has this many events. */
export const FIRST_ADDED_SEQ = 2 ** 40;

/** One row in the pipeline. `seq` is its seq in the input log. */
export interface Row {
  /** `assistant/chunk` also for a packed row. */
  readonly type: string;
  seq: number;
  /** The number of events in the row. */
  readonly count: number;
  readonly time: number;
  readonly line: number;
  turn: number | undefined;
  step: number | undefined;
  /** Undefined for a row of deltas, which is never parsed unless it must be. */
  readonly event: LogEvent | undefined;
  /** The block that a row of deltas belongs to. */
  readonly blockIndex: number;
  /** The row as stored: `bytes` from `start` to `end`, its newline included. */
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  /** The row differs from `bytes` and must be serialized again. */
  changed: boolean;
}

export type EventRow = Row & { readonly event: LogEvent };

export const isEventRow = (row: Row): row is EventRow => row.event !== undefined;

/** Whether the event is unknown and `ignorable`. DSH then ignores its surface fields too. */
export const isSkippedByDsh = ({ event }: EventRow): boolean =>
  event.ignorable === true && !isDshEvent(event.type);

export const isForkMarker = ({ type, event }: Row): boolean =>
  type === 'session/end-seed' && event?.data.inherited === true;

export const isEarlierSeq = (value: unknown, { seq }: Row): boolean => isCount(value) && value < seq;

const EMPTY_BUFFER = Buffer.alloc(0);
const toCount = (value: unknown): number | undefined => (isCount(value) ? value : undefined);

export function createEventRow(
  event: LogEvent,
  line: number,
  bytes: Buffer = EMPTY_BUFFER,
  start = 0,
  end = 0,
): EventRow {
  return {
    // Early releases named these events `compact/…`.
    type: event.type.startsWith('compact/') ? event.type.replace('/', 'ion/') : event.type,
    seq: event.seq,
    count: 1,
    time: event.time,
    line,
    turn: toCount(event.data.turn),
    step: toCount(event.data.step),
    event,
    blockIndex: 0,
    bytes,
    start,
    end,
    changed: bytes === EMPTY_BUFFER,
  };
}

/** Sets `fields` in the event's `data`. A value of undefined removes the field. */
export function updateEventData(row: EventRow, fields: JsonObject): void {
  for (const [key, value] of Object.entries(fields)) {
    if (row.event.data[key] === value) continue;
    if (value === undefined) Reflect.deleteProperty(row.event.data, key);
    else row.event.data[key] = value;
    row.changed = true;
  }
}

export function moveRowToStep(row: Row, turn: number | undefined, step = row.step): void {
  if (row.turn === turn && row.step === step) return;
  Object.assign(row, { turn, step, changed: true });
  if (isEventRow(row)) updateEventData(row, { turn, step });
}

/** Expands a valid packed row into its events. */
export function unpackEvents(packed: JsonObject): LogEvent[] {
  const { turn, step, index, id, name, dt, ...lists } = packed.data as JsonObject;
  const listKey = PACKED_LISTS.get(packed.type) ?? 'texts';
  const type = (packed.type as string).replace('chunks', 'delta');
  let time = packed.time0 as number;
  return (lists[listKey] as string[]).map((text, position) => {
    time += (dt as number[])[position - 1] ?? 0;
    const payload =
      listKey === 'texts' ? { text } : { id, ...(name !== undefined && { name }), argumentsDelta: text };
    const chunk = { type, index, ...payload };
    return { type: CHUNK, seq: (packed.seq0 as number) + position, time, data: { turn, step, chunk } };
  });
}

/** The row as rows of one event each. */
export function splitIntoEventRows(row: Row): EventRow[] {
  if (isEventRow(row)) return [row];
  const stored = parseRow(row.bytes, row.start, row.end) as JsonObject;
  const events = PACKED_LISTS.has(stored.type) ? unpackEvents(stored) : [stored as unknown as LogEvent];
  return events.map((event, position) =>
    createEventRow(
      { ...event, seq: row.seq + position, data: { ...event.data, turn: row.turn, step: row.step } },
      row.line,
    ),
  );
}

/** Early releases stored a message's fields directly in `data`. */
export const getEventMessage = (event: LogEvent): JsonObject =>
  toObject(getSurfaceMessage(event) ?? event.data);

export const getAnsweredCallId = (event: LogEvent): unknown =>
  toObject(getEventMessage(event).source).callId ?? event.data.callId;
