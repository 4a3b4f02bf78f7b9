import { hash } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CleanRequest, runClean } from '../../../../core/operations/cleanup/run-clean.ts';
import { type ContextOverrides, createTestContext } from '../../../support/context.ts';
import { snapshotTree } from '../../../support/homes.ts';
import { HEADER, LogBuilder } from '../../../support/log-builder.ts';
import { type Row, writeBackdatedFile, writeLog } from '../../../support/log-file.ts';

export const cleanHome = (home: string, request: Partial<CleanRequest> = {}, context?: ContextOverrides) =>
  runClean(createTestContext(home, context), { shouldApply: true, ...request });

/** Writes a file of `home` that was last modified `ageDays` ago, and returns its absolute path. */
export function writeAgedFile(home: string, path: string, content: string | Buffer, ageDays = 40) {
  const file = join(home, path);
  writeBackdatedFile(file, content);
  const time = Math.floor(Date.now() / 1000) - ageDays * 86_400;
  utimesSync(file, time, time);
  return file;
}

/** Stores an image or, with `names`, a file with one hard link for each name. Returns the digest. */
export function writeAttachment(home: string, label: string, { names = [] as string[], ageDays = 40 } = {}) {
  const content = Buffer.from(`\0${label}`.padEnd(1000, '\0'));
  const digest = hash('sha256', content);
  const suffix = `${digest.slice(0, 2)}/${digest}`;
  const store = names.length > 0 ? 'file-objects' : 'objects';
  const file = writeAgedFile(home, `attachments/v1/${store}/${suffix}`, content, ageDays);
  for (const name of names) {
    const link = join(home, `attachments/v1/files/${suffix}/${name}`);
    mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
    linkSync(file, link);
  }
  return digest;
}

/** Writes a v0 session of one turn, and returns the path of its log. */
export const writeSession = (home: string, id: string, header: Row = {}) =>
  writeLog(home, [{ ...HEADER, id, ...header }, ...new LogBuilder().addTurn().rows]);

export const writeSubagent = (home: string, id: string, parentSession: string, origin = 'subagent') =>
  writeSession(home, id, { parentSession, origin, delegationDepth: 1 });

const createCacheRecord = (padding: number) => ({
  identity: { createdAt: 1, cwd: '/p' },
  rows: { plugin: { ver: 1, seq: 0, val: 'x'.repeat(padding) } },
});

export const writeCacheRecord = (home: string, id: string) =>
  writeAgedFile(
    home,
    `storages/session_projcache/sessions/${id}.json`,
    JSON.stringify({ version: 7, record: createCacheRecord(10) }),
  );

export function writeSharedCache(home: string, ids: string[], padding = 10) {
  const sessions = Object.fromEntries(ids.map((id) => [id, createCacheRecord(padding)]));
  const document = { unit: { name: 'session_projcache', version: 3 }, global: null, tables: { sessions } };
  return writeAgedFile(home, 'storages/session_projcache.json', JSON.stringify(document));
}

/** Adds one of each kind of leftover. `logFile` gets a backup. */
export function addLeftovers(home: string, logFile: string) {
  writeBackdatedFile(`${logFile}.bak-20261119T101500`, readFileSync(logFile));
  mkdirSync(join(home, 'sessions/--p--/deleted'), { recursive: true, mode: 0o700 });
  writeCacheRecord(home, 'deleted');
  writeSubagent(home, 'orphan', 'deleted');
  writeAgedFile(home, 'sessions/--p--/old~deleting-0123456789ab/session.jsonl', '{"type":"session"}\n');
}

/** The digest of each of DSH's files, by path. Lock files are empty, and are created on demand. */
export const computeDshDigests = (home: string) =>
  Object.fromEntries(
    Object.entries(snapshotTree(home))
      .filter(([path, { sha256 }]) => sha256 && !/^(dsh-vacuum|logs)\b|session\.lock$/.test(path))
      .map(([path, { sha256 }]) => [path, sha256]),
  );
