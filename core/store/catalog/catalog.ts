/**
 * A cache of per-log results, so that an unchanged log is not decoded again. No function here rejects. An entry
 * that is damaged, or was written for another revision or by another build, is a cache miss.
 */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { forEachWithYield, mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { BUILD_ID } from './build-id.ts';
import { deleteRows, insertRows, selectValues } from './database.ts';
import { eraseDeletedRows } from './erase.ts';

/**
 * `name` or `name@variant`, where `variant` holds the options that the value depends on. A log has one entry per
 * `name`, so writing one variant replaces another.
 */
export type CacheNamespace = string;

export interface LogRevision {
  /** Relative to the home. */
  readonly path: string;
  readonly revision: string;
}

export interface CacheEntry {
  readonly log: LogRevision;
  /** Any JSON value. Must not contain message bodies. */
  readonly value: unknown;
}

/** A batch of these sizes blocks the thread for a few milliseconds. */
const BATCH_ROWS = { read: 400, write: 100, evict: 1000 };
/** A row's value is a checksum of this length, followed by JSON. */
const CHECKSUM_LENGTH = 8;
/** A row's 63-bit key is a hash of the log's path, followed by a hash of the namespace's name. */
const PATH_HASH_BITS = 48;
const NAME_HASH_BITS = 15;
const BUCKET_COUNT = 256;

/** Two multiplicative hashes of 24 bits, in a quarter of SHA-256's time. A collision costs only a cache miss. */
function computeHash(text: string): number {
  let high = 0x811c9dc5;
  let low = 0x41c6ce57;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ (high >>> 15) ^ code, 0x9e3779b1);
    low = Math.imul(low ^ (low >>> 13) ^ code, 0x5f356495);
  }
  return (high >>> 8) * 2 ** (PATH_HASH_BITS / 2) + (low >>> 8);
}

/** Returns the SQL expression for a row's key, given the one for its path hash. */
function createKeyExpression(pathHash: string, namespace: CacheNamespace): string {
  const name = namespace.replace(/@.*/, '');
  return `((${pathHash}) << ${NAME_HASH_BITS} | ${computeHash(name) % 2 ** NAME_HASH_BITS})`;
}

/** Validates an entry without storing its build, path or revision, and detects damage that SQLite would not. */
function computeEntryChecksum(
  namespace: CacheNamespace,
  { path, revision }: LogRevision,
  json: string,
): string {
  return hash('sha256', [BUILD_ID, namespace, path, revision, json].join('\n'), 'base64').slice(
    0,
    CHECKSUM_LENGTH,
  );
}

function* iterateBatches<Item>(items: readonly Item[], size: number): Generator<readonly Item[]> {
  for (let index = 0; index < items.length; index += size) yield items.slice(index, index + size);
}

/** Approximate key order makes each batch touch a contiguous part of the file, instead of every page. */
async function orderByPathHash<Item>(
  items: readonly Item[],
  getPath: (item: Item) => string,
): Promise<{ item: Item; pathHash: number }[]> {
  const buckets = Array.from({ length: BUCKET_COUNT }, (): { item: Item; pathHash: number }[] => []);
  await forEachWithYield(items, (item) => {
    const pathHash = computeHash(getPath(item));
    buckets[Math.floor((pathHash * BUCKET_COUNT) / 2 ** PATH_HASH_BITS)]?.push({ item, pathHash });
  });
  return buckets.flat();
}

/** Returns the values cached for exactly these revisions, keyed by path. */
export async function readCacheEntries<Value>(
  home: string,
  namespace: CacheNamespace,
  logs: readonly LogRevision[],
): Promise<Map<string, Value>> {
  const valuesByPath = new Map<string, Value>();
  if (!existsSync(getHomePaths(home).catalog)) return valuesByPath;
  const sql = `SELECT ifnull(CAST(facts.value AS TEXT), '') AS value FROM json_each(?) AS batch
    LEFT JOIN catalog.facts ON facts.key = ${createKeyExpression('batch.value', namespace)}`;
  for (const batch of iterateBatches(await orderByPathHash(logs, ({ path }) => path), BATCH_ROWS.read)) {
    const storedValues = await selectValues(home, { sql, items: batch.map(({ pathHash }) => pathHash) });
    if (!storedValues) break;
    batch.forEach(({ item: log }, index) => {
      const storedValue = storedValues[index];
      if (!storedValue) return;
      const json = storedValue.slice(CHECKSUM_LENGTH);
      if (storedValue.startsWith(computeEntryChecksum(namespace, log, json)))
        valuesByPath.set(log.path, JSON.parse(json) as Value);
    });
  }
  return valuesByPath;
}

export async function writeCacheEntries(
  home: string,
  namespace: CacheNamespace,
  entries: readonly CacheEntry[],
): Promise<void> {
  const sql = `INSERT OR REPLACE INTO catalog.facts (key, value)
    SELECT ${createKeyExpression('value ->> 0', namespace)}, value ->> 1 FROM json_each(?)`;
  const orderedEntries = await orderByPathHash(entries, ({ log }) => log.path);
  for (const batch of iterateBatches(orderedEntries, BATCH_ROWS.write)) {
    const items = batch.map(({ item: { log, value }, pathHash }) => {
      const json = JSON.stringify(value ?? null);
      return [pathHash, computeEntryChecksum(namespace, log, json) + json];
    });
    if (!(await insertRows(home, { sql, items }))) return;
  }
}

/** Unrecoverably erases the entries of every log that is not in `logs`, which must list the whole home. */
export async function evictDeletedLogs(
  home: string,
  logs: readonly { readonly path: string }[],
): Promise<void> {
  if (!existsSync(getHomePaths(home).catalog)) return;
  const pathHashes = await mapWithYield(logs, ({ path }) => computeHash(path));
  const sortedHashes = [...Float64Array.from(pathHashes).sort(), 2 ** PATH_HASH_BITS - 1];
  // Each sorted batch covers the hashes between the previous batch's last and its own last.
  let previousLastHash = -1;
  for (const batch of iterateBatches(sortedHashes, BATCH_ROWS.evict)) {
    const lastHash = batch.at(-1) ?? previousLastHash;
    const sql = `DELETE FROM catalog.facts
      WHERE key >= ${previousLastHash + 1} << ${NAME_HASH_BITS} AND key < ${lastHash} << ${NAME_HASH_BITS}
      AND key >> ${NAME_HASH_BITS} NOT IN (SELECT value FROM json_each(?))`;
    if (!(await deleteRows(home, { sql, items: batch }))) return;
    previousLastHash = lastHash;
  }
  await eraseDeletedRows(home);
}
