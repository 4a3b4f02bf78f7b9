/** The entry point that the tests fork: DSH 0.1.5's own persistence, which takes the session lock. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { importFromOracle } from '../../oracles/install.ts';
import { serveParent } from '../../support/child-rpc.ts';
import type { Row } from '../../support/log-file.ts';

const importPackage = (name: string) => importFromOracle('dsh-0.1.5', name);
const dsh = new (await importPackage('cordis')).Context();
await dsh.plugin((await importPackage('dsh-session')).default);
await dsh.plugin((await importPackage('dsh-session-persistence-jsonl')).default, {
  root: join(process.argv[2]!, 'sessions'),
  compression: 'zstd',
});

/** Joins each stream record's fragments, which is all that a vacuum may change in an event. */
const serializeEvent = (event: Row) =>
  JSON.stringify(event, (key, value) => {
    if (key === 'dt') return undefined;
    return (key === 'texts' || key === 'args') && Array.isArray(value) ? value.join('') : value;
  });

function createTurn(previousEvents: Row[]): Row[] {
  const turn = previousEvents.findLast(({ type }) => type === 'turn/start')!.data.turn + 1;
  const [time, step] = [Date.now(), { turn, step: 1 }];
  const texts = [...randomUUID()];
  const block = { type: 'text', text: texts.join('') };
  const stream = [
    { type: 'chunk', time, chunk: { type: 'block-start', index: 0, blockType: 'text' } },
    { type: 'text-chunks', time0: time, index: 0, dt: texts.slice(1).map(() => 0), texts },
    { type: 'chunk', time, chunk: { type: 'block-end', index: 0, block } },
    { type: 'chunk', time, chunk: { type: 'finish', reason: { kind: 'stop' } } },
  ];
  const source = { kind: 'model', provider: 'mock', model: 'mock' };
  const message = { role: 'assistant', content: [block], source, id: randomUUID() };
  return [
    { type: 'turn/start', data: { turn } },
    { type: 'step/start', data: step },
    { type: 'assistant/message', data: { ...step, message, stream }, surfaceOp: 'append' },
    { type: 'step/end', data: step },
    { type: 'turn/end', data: { turn, reason: { kind: 'completed' } } },
  ].map(({ type, ...fields }, index) => ({ type, seq: previousEvents.length + index, time, ...fields }));
}

const expectedEventsById = new Map<string, string[]>();
const counts = { reads: 0, appends: 0, refusedOpens: 0 };
const heldHandles: unknown[] = [];
let isStopping = false;

/** Asserts that the session has exactly the events that it first had, followed by those appended here. */
async function readAndVerify(id: string, handle: Row): Promise<Row[]> {
  const { events } = await handle.read();
  const actual = events.map(serializeEvent);
  assert.deepEqual(actual, expectedEventsById.getOrInsert(id, actual));
  counts.reads++;
  return events;
}

async function readSession(id: string) {
  await using handle = await dsh.sessionPersistence.open(id, 'read');
  await readAndVerify(id, handle);
}

/** Writes the turn in two parts, so that the log is sometimes seen with an open turn. */
async function appendTurn(id: string) {
  await using handle = await dsh.sessionPersistence.open(id, 'write').catch((error: Error) => {
    if (!error.message.includes('already owned')) throw error;
    counts.refusedOpens++;
  });
  if (!handle) return;
  const events = createTurn(await readAndVerify(id, handle));
  for (const part of [events.slice(0, 2), events.slice(2)]) {
    await handle.append(part);
    await handle.flush();
  }
  expectedEventsById.get(id)!.push(...events.map(serializeEvent));
  counts.appends++;
}

const api = {
  /** Resumes the session and keeps its lock until the process ends. */
  holdSession: async (id: string) => void heldHandles.push(await dsh.sessionPersistence.open(id, 'write')),

  /** Reads, resumes and appends until `stopLoop`. Rejects as soon as an event is missing, repeated or changed. */
  async runLoop(ids: string[]) {
    for (let round = 0; !isStopping; round++) {
      for (const id of ids) await (round % 8 === 7 ? appendTurn(id) : readSession(id));
      await sleep(round % 5);
    }
    for (const id of ids) await readSession(id);
    return counts;
  },
  getCounts: async () => counts,
  stopLoop: async () => void (isStopping = true),
};

export type DshProcess = typeof api;

serveParent(api);
