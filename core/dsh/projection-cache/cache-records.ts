/** Lists, extracts and reinserts cache records. Memory use does not depend on the size of the shared file. */
import { createReadStream, lstatSync } from 'node:fs';
import { open, readdir, stat, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '../../base/bytes/limits.ts';
import { LogError } from '../../base/errors/failure.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { ContentError } from '../../base/fs/json-file.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { getRevision } from '../home/logs.ts';
import { replaceStorageFile } from '../home/replace-storage-file.ts';
import {
  getRecordFilePath,
  getSharedRecordPath,
  RECORD_DIRECTORY_PATH,
  SHARED_CACHE_PATH,
} from './cache-paths.ts';
import { type ByteRange, RecordScanner, type RecordTable } from './record-scanner.ts';

export interface CacheRecord {
  /** The session's id. */
  readonly id: string;
  /** The per-session file relative to the home, or `getSharedRecordPath(id)`. */
  readonly path: string;
  readonly bytes: number;
}

export interface SharedCache {
  readonly unitRange: ByteRange | undefined;
  /** Undefined if the file has no `tables.sessions`. */
  readonly table: RecordTable | undefined;
  /** Those of `table`, or none. */
  readonly records: RecordTable['records'];
  /** Absolute. */
  readonly file: string;
  readonly size: number;
  readonly revision: string;
}

/** Undefined if there is no shared file. Rejects with `ContentError` if it is malformed. */
export async function scanSharedCache(home: string): Promise<SharedCache | undefined> {
  const file = join(home, SHARED_CACHE_PATH);
  const stats = await ignoreNotFound(stat(file));
  if (!stats?.isFile()) return undefined;
  const scanner = new RecordScanner();
  try {
    await using handle = await open(file);
    for await (const chunk of readRange(handle, { start: 0, end: stats.size })) scanner.write(chunk);
    const table = scanner.finish();
    const [{ unitRange }, records] = [scanner, table?.records ?? []];
    return { unitRange, table, records, file, size: stats.size, revision: getRevision(stats) };
  } catch (cause) {
    if (!(cause instanceof ContentError)) throw cause;
    throw new ContentError(`DSH's cache ${file} is malformed: ${cause.message}`, { cause });
  }
}

/** Like `scanSharedCache`, but also undefined for a malformed file, which DSH discards. */
export const tryScanSharedCache = (home: string): Promise<SharedCache | undefined> =>
  scanSharedCache(home).catch((error: unknown) => {
    if (!(error instanceof ContentError)) throw error;
    return undefined;
  });

/** The records of both layouts. */
export async function listCacheRecords(home: string): Promise<CacheRecord[]> {
  const records = ((await scanSharedCache(home))?.records ?? []).map(({ id, start, end }) => ({
    id,
    path: getSharedRecordPath(id),
    bytes: end - start,
  }));
  const names = (await ignoreNotFound(readdir(join(home, RECORD_DIRECTORY_PATH)))) ?? [];
  for await (const name of iterateWithYield(names)) {
    const id = name.slice(0, -'.json'.length);
    const path = name.endsWith('.json') && getRecordFilePath(id);
    const stats = path && lstatSync(join(home, path), { throwIfNoEntry: false });
    if (path && stats && stats.isFile()) records.push({ id, path, bytes: stats.size });
  }
  return records;
}

/** Each chunk is valid until the next one is requested. */
export async function* readRange(handle: FileHandle, { start, end }: ByteRange): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(MiB, end - start));
  for (let offset = start; offset < end;) {
    const { bytesRead } = await handle.read(buffer, 0, Math.min(buffer.length, end - offset), offset);
    if (bytesRead === 0)
      throw new LogError(
        'changed-meanwhile',
        `DSH's cache was truncated at offset ${offset} while it was read`,
      );
    offset += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** A range of the current file, the absolute path of a file that holds one member, or the member's bytes. */
export type TableMember = ByteRange | string | Buffer;

const isRange = (member: TableMember | undefined): member is ByteRange =>
  typeof member === 'object' && 'end' in member;

/** Joins ranges that only a comma separates, so that the number of reads does not depend on the record count. */
function mergeAdjacentRanges(members: readonly TableMember[]): TableMember[] {
  const merged: TableMember[] = [];
  for (const member of members) {
    const previous = merged.at(-1);
    if (isRange(member) && isRange(previous) && member.start === previous.end + 1)
      merged[merged.length - 1] = { start: previous.start, end: member.end };
    else merged.push(member);
  }
  return merged;
}

/** Replaces the members of the record table, if there is one. All other bytes are preserved. DSH must be stopped. */
export async function rewriteSharedCache(cache: SharedCache, members: readonly TableMember[]): Promise<void> {
  if (!cache.table) return;
  const { start, end } = cache.table;
  async function* generateContent(): AsyncGenerator<Buffer> {
    await using handle = await open(cache.file);
    yield* readRange(handle, { start: 0, end: start });
    for (const [index, member] of mergeAdjacentRanges(members).entries()) {
      if (index > 0) yield Buffer.from(',');
      if (isRange(member)) yield* readRange(handle, member);
      else yield* typeof member === 'string' ? createReadStream(member) : [member];
    }
    yield* readRange(handle, { start: end, end: cache.size });
    if (getRevision(await stat(cache.file)) !== cache.revision)
      throw new LogError('changed-meanwhile', `${cache.file} was modified after this run read it`);
  }
  await replaceStorageFile(cache.file, generateContent());
}
