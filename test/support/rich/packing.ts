import type { Row } from '../log-file.ts';
import type { Random } from '../random.ts';

/** Deltas with equal keys may share a row. Undefined for an event that cannot be packed. */
function getPackingKey(event: Row) {
  const chunk = event.data.chunk;
  if (!chunk?.type.endsWith('-delta') || chunk.id === '' || chunk.name === '') return undefined;
  return JSON.stringify([event.data.turn, event.data.step, chunk.type, chunk.index, chunk.id, chunk.name]);
}

function packDeltas(run: Row[]): Row {
  const { seq, time, data } = run[0]!;
  const { type, index, id, name } = data.chunk;
  const dt = run.slice(1).map((event, offset) => event.time - run[offset]!.time);
  const payloads = run.map(({ data: { chunk } }) => chunk.text ?? chunk.argumentsDelta);
  const fields = id === undefined ? { texts: payloads } : { id, ...(name && { name }), args: payloads };
  return {
    type: type.replace('-delta', '-chunks'),
    seq0: seq,
    time0: time,
    data: { turn: data.turn, step: data.step, index, dt, ...fields },
  };
}

/** Packs runs of deltas into v0 rows of any length, and leaves some unpacked. */
export function packRows(random: Random, events: Row[]) {
  const rows: Row[] = [];
  for (let from = 0, to; from < events.length; from = to) {
    const key = getPackingKey(events[from]!);
    const limit = Math.min(events.length, from + random.pick([1, 2, 3, 5, 12, 40]));
    for (to = from + 1; key && to < limit && getPackingKey(events[to]!) === key;) to++;
    const run = events.slice(from, to);
    rows.push(...(key && random.nextBoolean(run.length < 3 ? 0.2 : 0.9) ? [packDeltas(run)] : run));
  }
  return rows;
}

/** The same chunks as the `stream` of a v2 or later event. */
export const toStream = (random: Random, events: Row[]) =>
  packRows(random, events).map(({ type, time, time0, data: { turn, step, ...rest } }) =>
    time0 === undefined ? { type: 'chunk', time, ...rest } : { type, time0, ...rest },
  );
