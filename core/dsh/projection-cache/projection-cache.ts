import { createReadStream } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text as readStreamText } from 'node:stream/consumers';
import { removeTemporaryFile, TEMPORARY_NAME_PATTERN } from '../../base/fs/durable.ts';
import { LogError } from '../../base/errors/failure.ts';
import { getErrorCode, getErrorMessage, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { isObject, type JsonObject, toObject } from '../../base/bytes/json.ts';
import { replaceStorageFile } from '../home/replace-storage-file.ts';
import {
  CACHE_UNIT,
  KNOWN_CACHE_VERSIONS,
  getRecordFilePath,
  RECORD_DIRECTORY_PATH,
  SHARED_CACHE_PATH,
} from './cache-paths.ts';
import {
  rewriteSharedCache,
  type SharedCache,
  type TableMember,
  tryScanSharedCache,
} from './cache-records.ts';
import type { ByteRange } from './record-scanner.ts';
import { invalidateRecord, getSeqAfterInvalidation, type CacheInvalidation } from './invalidate-record.ts';

export type { CacheInvalidation };

type InvalidationsById = ReadonlyMap<string, readonly CacheInvalidation[]>;

/** The pending correction of one cache file. */
interface CacheUpdate {
  readonly path: string;
  readonly write: () => Promise<void>;
}

/**
 * Durably reduces DSH's seq-keyed caches to rows that are valid for the old and new logs. Call it before the
 * swap, while DSH is stopped. Rejects, before it writes anything, if DSH might use a cache that we cannot correct.
 */
export async function invalidateProjectionCaches(
  home: string,
  invalidations: readonly CacheInvalidation[],
): Promise<void> {
  if (invalidations.length === 0) return;
  const invalidationsById = Map.groupBy(invalidations, ({ id }) => id);
  // Both layouts, always: DSH 0.1.5 imports the shared file when its own directory is empty.
  const updates = [await planSharedUpdate(home, invalidationsById)];
  for (const [id, sessionInvalidations] of invalidationsById) {
    const recordPath = getRecordFilePath(id);
    if (recordPath) updates.push(await planSessionUpdate(join(home, recordPath), sessionInvalidations));
  }
  for (const update of updates) await update?.write().catch(rethrowAsCacheError('correct', update.path));
}

/** Removes temporary files left by a crash in `invalidateProjectionCaches`. Call it while holding the home's lock. */
export async function removeCacheTemporaryFiles(home: string): Promise<void> {
  for (const directory of [join(home, 'storages'), join(home, RECORD_DIRECTORY_PATH)]) {
    const names = await readdir(directory).catch(() => []);
    for (const name of names)
      if (TEMPORARY_NAME_PATTERN.test(name)) await removeTemporaryFile(join(directory, name));
  }
}

/** Parses only the records of the invalidated sessions, since the shared file can be hundreds of megabytes. */
async function planSharedUpdate(
  home: string,
  invalidationsById: InvalidationsById,
): Promise<CacheUpdate | undefined> {
  const path = join(home, SHARED_CACHE_PATH);
  const cache = await tryScanSharedCache(home).catch(rethrowAsCacheError('read', path));
  if (!cache?.unitRange) return undefined;
  const { name, version } = parseObject(await readRangeText(cache, cache.unitRange));
  if (name !== CACHE_UNIT) return undefined;
  // An unknown version may store its records outside `tables.sessions`.
  if (!cache.table) applyInvalidations(path, version, undefined, [...invalidationsById.values()].flat());

  const members: TableMember[] = [...cache.records];
  let hasChanged = false;
  for (const [index, span] of cache.records.entries()) {
    const invalidations = invalidationsById.get(span.id);
    if (!invalidations) continue;
    const text = await readRangeText(cache, span);
    const record = parseObject(`{${text}}`)[span.id];
    if (!applyInvalidations(path, version, record, invalidations)) continue;
    const lineStart = text.slice(0, text.indexOf('"'));
    const member = `\n${JSON.stringify(span.id)}: ${JSON.stringify(record, null, 2)}`;
    members[index] = Buffer.from(member.replaceAll('\n', lineStart));
    hasChanged = true;
  }
  return hasChanged ? { path, write: () => rewriteSharedCache(cache, members) } : undefined;
}

async function planSessionUpdate(
  path: string,
  invalidations: readonly CacheInvalidation[],
): Promise<CacheUpdate | undefined> {
  const text = await ignoreNotFound(readFile(path, 'utf8')).catch((error: unknown) =>
    getErrorCode(error) === 'EISDIR' ? undefined : rethrowAsCacheError('read', path)(error),
  );
  const document = parseObject(text ?? '');
  if (!applyInvalidations(path, document.version, document.record, invalidations)) return undefined;
  return { path, write: () => replaceStorageFile(path, `${JSON.stringify(document, null, 2)}\n`) };
}

/** Modifies `record` in place, and returns whether it changed. */
const applyInvalidations = (
  path: string,
  version: unknown,
  record: unknown,
  invalidations: readonly CacheInvalidation[],
): boolean =>
  invalidations
    .map((invalidation) => invalidateVersionedRecord(path, version, record, invalidation))
    .includes(true);

function invalidateVersionedRecord(
  path: string,
  version: unknown,
  record: unknown,
  invalidation: CacheInvalidation,
): boolean {
  // No release reads a document without a version.
  if (typeof version !== 'number') return false;
  if (KNOWN_CACHE_VERSIONS.has(version)) return invalidateRecord(record, invalidation);

  // The release that wrote this version will use it, so continue only if the record belongs to another log.
  const identity = isObject(record) ? record.identity : undefined;
  if (
    isObject(identity) &&
    'createdAt' in identity &&
    getSeqAfterInvalidation(identity, invalidation) === undefined
  )
    return false;
  throw new LogError(
    'io-error',
    `DSH's cache ${path} has version ${version}, which this release cannot correct. ` +
      'Update DSH Vacuum, or delete that file: DSH rebuilds it.',
  );
}

const readRangeText = ({ file }: SharedCache, { start, end }: ByteRange): Promise<string> =>
  readStreamText(createReadStream(file, { start, end: end - 1 })).catch(rethrowAsCacheError('read', file));

/** Returns an empty object for text that DSH would discard: invalid JSON, or starting with a BOM. */
function parseObject(text: string): JsonObject {
  try {
    return toObject(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Keeps the code, so that a full disk is still reported as one. */
const rethrowAsCacheError =
  (verb: string, path: string) =>
  (cause: unknown): never => {
    const error = new Error(`Cannot ${verb} DSH's cache ${path}: ${getErrorMessage(cause)}`, { cause });
    throw Object.assign(error, { code: getErrorCode(cause) });
  };
