/** Seeded mutations of a log's rows, for differential tests against DSH's loaders. */
import type { Row } from './log-file.ts';
import type { Random } from './random.ts';
import { countEvents, getFirstSeq, isPacked } from './seqs.ts';

/** Changes `events` in place and returns a description of the change. */
type Mutation = (events: Row[], random: Random) => string;

/** Picks a type first, so that rare events are mutated as often as frequent ones. */
function pickIndex(events: Row[], random: Random) {
  const indexesByType = Map.groupBy(events.keys(), (index) => events[index]!.type);
  return random.pick(random.pick([...indexesByType.values()]));
}

function pickNearbyIndex(events: Row[], random: Random, index: number) {
  const distance = random.pick([1, 1, 3, 20]);
  return Math.min(events.length, Math.max(0, index + random.nextBetween(-distance, distance + 1)));
}

/** Descends from `row` along random keys, and returns the last object with its chosen key. */
function pickField(row: Row, random: Random) {
  const path = [random.nextBoolean(0.8) ? 'data' : random.pick(Object.keys(row))];
  let parent = row;
  for (let child; (child = parent[path.at(-1)!]) && typeof child === 'object'; parent = child) {
    if (Object.keys(child).length === 0 || random.nextBoolean(path.length === 1 ? 0.05 : 0.25)) break;
    path.push(random.pick(Object.keys(child)));
  }
  return { parent, key: path.at(-1)!, path: path.join('.') };
}

function pickReplacement(value: unknown, random: Random) {
  if (random.nextBoolean(0.25)) return random.pick([null, 7, 'other', [], {}, true]);
  if (typeof value === 'number') return random.pick([value + 1, value - 1, 0, value + 50]);
  if (typeof value === 'string') return random.pick(['', `${value}x`]);
  return typeof value === 'boolean' ? !value : Array.isArray(value) ? [...value, ...value] : {};
}

const ROW_MUTATIONS: Mutation[] = [
  (events, random) => {
    const removed = events.splice(pickIndex(events, random), random.pick([1, 1, 1, 2, 5]));
    return `delete ${removed.map(({ type }) => type).join()}`;
  },
  (events, random) => {
    const index = pickIndex(events, random);
    const copy = structuredClone(events[index]!);
    events.splice(pickNearbyIndex(events, random, index), 0, copy);
    return `repeat ${copy.type}`;
  },
  (events, random) => {
    const index = pickIndex(events, random);
    const [moved] = events.splice(index, 1);
    events.splice(pickNearbyIndex(events, random, index), 0, moved!);
    return `move ${moved!.type}`;
  },
];

const ENVELOPE_FIELDS = { surfaceOp: 'append', sourceEventSeqs: [0], ignorable: true, pinned: true };

const editField: Mutation = (events, random) => {
  const row = events[pickIndex(events, random)]!;
  const { type } = row;
  const { parent, key, path } = pickField(row, random);
  if (random.nextBoolean(0.1)) {
    const donor = pickField(events[pickIndex(events, random)]!, random);
    const holder = Array.isArray(parent) || random.nextBoolean(0.3) ? row : parent;
    const [name, value] =
      holder === row ? random.pick(Object.entries(ENVELOPE_FIELDS)) : [donor.key, donor.parent[donor.key]];
    holder[name] = structuredClone(value);
    return `add ${name} to ${type}${holder === row ? '' : ` beside ${path}`}`;
  }
  if (random.nextBoolean(0.35)) {
    if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else Reflect.deleteProperty(parent, key);
    return `remove ${type} ${path}`;
  }
  parent[key] = pickReplacement(parent[key], random);
  return `set ${type} ${path} to ${String(JSON.stringify(parent[key])).slice(0, 30)}`;
};

const REFERENCE_KEYS = [
  'sourceEventSeq',
  'messageSeqs',
  'shadowedSeqs',
  'shadowedRange',
  'headerSeq',
  'throughSeq',
];

/** Makes the seqs consecutive and updates references, so that only the relations between events are broken. */
export function renumberEvents(events: Row[]) {
  const newSeqs = new Map<number, number>();
  let nextSeq = 0;
  for (const row of events) {
    for (let offset = 0; offset < countEvents(row); offset++)
      newSeqs.getOrInsert(getFirstSeq(row) + offset, nextSeq + offset);
    row[isPacked(row) ? 'seq0' : 'seq'] = nextSeq;
    nextSeq += countEvents(row);
  }
  const mapFields = (holder: Row, keys: string[]) => {
    for (const key of keys) {
      const value = holder[key];
      if (typeof value === 'number') holder[key] = newSeqs.get(value) ?? value;
      else if (value && typeof value === 'object') mapFields(value, Object.keys(value));
    }
  };
  for (const row of events) {
    mapFields(row, ['sourceEventSeqs', 'surfaceOp']);
    mapFields(row.data, REFERENCE_KEYS);
    if (row.type === 'image/offload') for (const target of row.data.targets) mapFields(target, ['seq']);
  }
}

/** Returns a copy of `rows` with one to three mutations. The header is unchanged. */
export function mutateRows(rows: Row[], random: Random) {
  // A JSON round trip, because generated rows share objects.
  const [header, ...events] = JSON.parse(JSON.stringify(rows)) as Row[];
  const isEdit = Array.from({ length: random.pick([1, 1, 1, 2, 3]) }, () => random.nextBoolean(0.55));
  const changes = isEdit.flatMap((edit) => (edit ? [] : random.pick(ROW_MUTATIONS)(events, random)));
  if (changes.length > 0 && random.nextBoolean(0.8)) {
    renumberEvents(events);
    changes.push('renumber');
  }
  changes.push(...isEdit.flatMap((edit) => (edit ? editField(events, random) : [])));
  return { rows: [header!, ...events], description: changes.join('; ') };
}

/** Returns the distinct texts of the prompts and answers in `rows`, which may be malformed. */
export function listMessageTexts(rows: Row[]) {
  const blocks = rows.flatMap(({ type, data }) =>
    type === 'user/message' ? data?.content : type === 'assistant/message' ? data?.message?.content : [],
  );
  return new Set<string>(
    blocks.map((block) => block?.text).filter((text) => typeof text === 'string' && text),
  );
}
