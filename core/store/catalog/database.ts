import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeTemporaryFile, ensureDirectory, inheritOwner } from '../../base/fs/durable.ts';
import { yieldToEventLoop } from '../../base/workers/iterate-with-yield.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';

const RETRY_DELAYS_MS = [2, 5, 15, 40];
const SQLITE = { ERROR: 1, BUSY: 5, LOCKED: 6, CORRUPT: 11, CONSTRAINT: 19, NOTADB: 26 };
const LOCKED_CODES = new Set([SQLITE.BUSY, SQLITE.LOCKED]);
/** `ERROR` means that the schema differs, because another release created it. */
const UNUSABLE_CODES = new Set([SQLITE.CORRUPT, SQLITE.NOTADB, SQLITE.ERROR, SQLITE.CONSTRAINT]);

/** The low byte of an extended result code is the primary one. */
const getResultCode = (error: unknown): number => ((error as { errcode?: number }).errcode ?? 0) & 0xff;

/** Small pages keep a small home's catalog small. Deleted rows are zeroed, since they contain session titles. */
const WRITE_PRAGMAS = `
  PRAGMA catalog.page_size = 1024;
  PRAGMA catalog.synchronous = OFF;
  PRAGMA catalog.secure_delete = ON;`;
const CREATE_SCHEMA = `
  PRAGMA catalog.auto_vacuum = FULL;
  CREATE TABLE IF NOT EXISTS catalog.facts (key INTEGER PRIMARY KEY, value TEXT);`;

/** `user_version` says whether the file is free of deleted rows, so that an interrupted erasure is resumed. */
const ERASED = 1;
const MARK_ERASED = `PRAGMA catalog.user_version = ${ERASED};`;
const MARK_UNERASED = 'PRAGMA catalog.user_version = 0;';

/**
 * Each function below runs in its own event loop iteration, and passes `items` to `sql` as a JSON array in its only
 * parameter. It resolves to undefined if the catalog cannot be used. A damaged catalog is deleted.
 */
export interface Batch {
  readonly sql: string;
  readonly items: readonly unknown[];
}

/** Resolves to the query's column `value`. */
export function selectValues(home: string, { sql, items }: Batch): Promise<string[] | undefined> {
  return withCatalog(home, false, (database) =>
    database
      .prepare(sql)
      .all(JSON.stringify(items))
      .map(({ value }) => value as string),
  );
}

/** Creates the catalog if it is missing. */
export function insertRows(home: string, { sql, items }: Batch): Promise<true | undefined> {
  return withCatalog(home, true, (database) => {
    const isNewFile = readPragma(database, 'page_count') === 0;
    database.exec(WRITE_PRAGMAS + CREATE_SCHEMA + (isNewFile ? MARK_ERASED : ''));
    // `run` returns the last key, which does not fit in a `number`.
    database.prepare(sql, { readBigInts: true }).run(JSON.stringify(items));
    return true as const;
  });
}

export function deleteRows(home: string, { sql, items }: Batch): Promise<true | undefined> {
  return withCatalog(home, false, (database) => {
    database.exec(`${WRITE_PRAGMAS} BEGIN`);
    const { changes } = database.prepare(sql).run(JSON.stringify(items));
    database.exec(`${changes > 0 ? MARK_UNERASED : ''} COMMIT`);
    return true as const;
  });
}

/** Resolves to the file's size if rows were deleted since its last rewrite. */
export function readUnerasedBytes(home: string): Promise<number | undefined> {
  return withCatalog(home, false, (database) =>
    readPragma(database, 'user_version') === ERASED
      ? undefined
      : Number(readPragma(database, 'page_count')) * Number(readPragma(database, 'page_size')),
  );
}

/** Blocks the thread for about 15 ms per MB. */
export async function rewriteCatalog(home: string): Promise<void> {
  await withCatalog(home, false, (database) =>
    database.exec(`${WRITE_PRAGMAS} PRAGMA temp_store = MEMORY; VACUUM catalog; ${MARK_ERASED}`),
  );
}

/** The file is open only during `callback`, so that it can be deleted or replaced between any two calls. */
async function withCatalog<Result>(
  home: string,
  mayCreate: boolean,
  callback: (database: DatabaseSync) => Result,
): Promise<Result | undefined> {
  const { catalog } = getHomePaths(home);
  for (const delay of RETRY_DELAYS_MS) {
    try {
      if (!existsSync(catalog)) {
        if (!mayCreate || !existsSync(home)) return undefined;
        await createFile(home);
      }
      await yieldToEventLoop();
      using database = new DatabaseSync(':memory:');
      database.prepare('ATTACH ? AS catalog').run(catalog);
      return callback(database);
    } catch (error) {
      const code = getResultCode(error);
      if (LOCKED_CODES.has(code)) await sleep(delay);
      else if (UNUSABLE_CODES.has(code))
        await Promise.all([removeTemporaryFile(catalog), removeTemporaryFile(`${catalog}-journal`)]);
      else return undefined;
    }
  }
  return undefined;
}

/** Creates the file with mode 0600; SQLite would make it world-readable. */
async function createFile(home: string): Promise<void> {
  const { data, catalog } = getHomePaths(home);
  await ensureDirectory(data);
  await (await open(catalog, 'a', 0o600)).close();
  await inheritOwner(catalog);
}

const readPragma = (database: DatabaseSync, name: string): unknown =>
  database.prepare(`PRAGMA catalog.${name}`).get()?.[name];
