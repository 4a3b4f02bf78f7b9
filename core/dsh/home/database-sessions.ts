/**
 * DSH's SQLite store writes one routing record per session, `sessions/.segments/<SHA-256 of the id>.json`, and
 * never updates that session's JSONL log again.
 */
import { hash } from 'node:crypto';
import { accessSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode } from '../../base/errors/system-errors.ts';
import { getHomePaths } from './home-paths.ts';

const getStoreDirectory = (home: string): string => join(getHomePaths(home).sessions, '.segments');
const getRecordName = (id: string): string => `${hash('sha256', id)}.json`;

/** After any error but a missing path the record may exist, so the session counts as stored in the database. */
const mayRecordExist = (error: unknown): boolean =>
  !['ENOENT', 'ENOTDIR'].includes(getErrorCode(error) ?? '');

/** Whether the store holds session `id`. For many sessions, use `readDatabaseMembership`. */
export function isInDatabase(home: string, id: string): boolean {
  try {
    accessSync(join(getStoreDirectory(home), getRecordName(id)));
    return true;
  } catch (error) {
    return mayRecordExist(error);
  }
}

/** Returns `isInDatabase` for all sessions of `home`, at the cost of one `readdir`. */
export function readDatabaseMembership(home: string): (id: string) => boolean {
  try {
    const recordNames = new Set(readdirSync(getStoreDirectory(home)));
    return (id) => recordNames.has(getRecordName(id));
  } catch (error) {
    return () => mayRecordExist(error);
  }
}
