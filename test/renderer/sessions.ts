import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Row, writeLog } from '../support/log-file.ts';
import { generateRichRows, type RichOptions } from '../support/rich-log.ts';

interface SessionOptions extends RichOptions {
  /** Overrides fields of the header. */
  header?: Row;
  /** The time of the last event. */
  lastUsedAt?: number;
}

/** Writes a v4 log that a vacuum shrinks. `seed` determines the session id. */
export function writeV4Session(home: string, seed: number, title: string, options: SessionOptions = {}) {
  const defaults = { version: 4, fork: false, unfinished: false, words: 200, cwd: '/work/app' } as const;
  const [header, ...events] = generateRichRows(seed, { ...defaults, ...options }) as [Row, ...Row[]];
  for (const { type, data } of events) if (type === 'session/title') data.title = title;
  const { seq, time: lastTime } = events.at(-1)!;
  const time = options.lastUsedAt ?? lastTime;
  const messageSeqs = [events.find(({ type }) => type === 'user/message')!.seq];
  const data = { title, messageSeqs, source: { kind: 'fallback' } };
  const rows = [
    { ...header, ...options.header },
    ...events,
    { type: 'session/title', seq: seq + 1, time, data },
  ];
  return { id: header.id as string, path: writeLog(home, rows, { rowsPerFrame: 1 }) };
}

export function archiveSessions(home: string, archivedSessionIds: string[]) {
  mkdirSync(join(home, 'storages'), { recursive: true });
  writeFileSync(join(home, 'storages/workspace.json'), JSON.stringify({ global: { archivedSessionIds } }));
}
