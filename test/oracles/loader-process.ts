/** The entry point that loaders.ts forks: opens homes with one DSH release's own packages. */
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { serveParent } from '../support/child-rpc.ts';
import { peakMemoryMB } from '../support/peak-memory.js';
import { importFromOracle } from './install.ts';
import type { Release } from './loaders.ts';

const release = process.argv[2] as Release;
const importPackage = (name: string) => importFromOracle(`dsh-${release}`, name);

const { Context } = await importPackage('cordis');
const { default: SessionStore, Session } = await importPackage('dsh-session');
const { default: persistence } = await importPackage('dsh-session-persistence-jsonl');
const { default: projections } = await importPackage('dsh-session-projection');
const { default: tokenMeter } = await importPackage('dsh-token-meter');
const stats = await importPackage('dsh-session-stats');

interface Request {
  home: string;
  plain: boolean;
  resume?: boolean;
}

async function withDsh<T>({ home, plain }: Request, use: (dsh: any) => Promise<T>) {
  const dsh = new Context();
  try {
    await dsh.plugin(SessionStore);
    await dsh.plugin(persistence, { root: join(home, 'sessions'), compression: plain ? 'none' : 'zstd' });
    for (const plugin of [projections, stats, tokenMeter]) await dsh.plugin(plugin);
    return await use(dsh);
  } finally {
    await dsh.fiber.dispose();
  }
}

async function openSession(dsh: any, id: string, resume?: boolean) {
  if (release === '0.1.0') {
    const { meta: header, events } = await dsh.sessionPersistence.inspect(id);
    return { header, events, toSession: () => Session.create(id, events, header) };
  }
  const handle = await dsh.sessionPersistence.open(id, resume ? 'write' : 'read');
  try {
    const { header, inheritedEventCount } = handle;
    const { events, eventState } = await handle.read();
    return {
      header,
      events,
      toSession: () => Session.fromRestore(id, events, header, inheritedEventCount, eventState),
    };
  } finally {
    await handle.close();
  }
}

const computeDigest = (value: unknown) =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** On load, DSH synthesizes a result for a tool call that a crash interrupted. Its id ends in a seq, which a vacuum changes. */
const normalizeMessageId = (message: any) => ({
  ...message,
  id: message.id.replace(/(?<=^interrupted-tool-result-.*)-\d+$/, ''),
});

async function observeSession(dsh: any, id: string, resume?: boolean) {
  const started = performance.now();
  const { events, toSession } = await openSession(dsh, id, resume);
  const openMs = performance.now() - started;
  const peakMB = peakMemoryMB();
  const session = toSession();
  const visibleEvents = events.filter((event: any) => event.type !== 'assistant/chunk');
  const seen = {
    messages: computeDigest(session.deriveMessages().map(normalizeMessageId)),
    timeline: computeDigest(visibleEvents.map((event: any) => [event.type, event.time])),
    contextTokens: dsh.tokenMeter.measure(session).totalTokens,
    ...dsh.sessionProjections.snapshot(session).values,
  };
  return { id, events: events.length, openMs, peakMB, seen };
}

const loader = {
  observe: (request: Request) =>
    withDsh(request, async (dsh) => {
      const listed = await dsh.sessionPersistence.list();
      const observations = [];
      for (const id of listed.map((entry: any) => (entry.header ?? entry).id).sort()) {
        const toErrorResult = (error: Error) => ({ id, error: error.message });
        observations.push(await observeSession(dsh, id, request.resume).catch(toErrorResult));
      }
      return observations;
    }),

  load: (request: Request, id: string) =>
    withDsh(request, async (dsh) => {
      const { header, events, toSession } = await openSession(dsh, id);
      return { header, events, messages: toSession().deriveMessages() };
    }),
};

export type Loader = typeof loader;

serveParent(loader);
