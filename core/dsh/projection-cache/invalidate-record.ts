import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject } from '../../base/bytes/json.ts';

/** A log that is about to be replaced, with the session list values of its new text. */
export interface CacheInvalidation {
  readonly id: string;
  readonly createdAt: number;
  readonly formatVersion: number;
  /** The lower of the old log's last seq and the new one's; -1 if either has no event. */
  readonly lastSeq: number;
  readonly title: string | null;
  readonly blank: boolean;
  readonly lastPromptAt: number | null;
  /**
   * Set when events are added or removed (a repair, or undoing one) in the session's newest generation.
   * A later DSH migrates an old log in memory and caches the result under its own format. A join leaves that
   * result as it is; a repair does not.
   */
  readonly changesEvents?: boolean;
}

const KNOWN_ROW_VERSION = 1;
/** Records without a `formatVersion` were written by releases that knew no later format than this. */
const LAST_UNVERSIONED_RECORD_FORMAT = 1;
/** With this seq, DSH replays every event into the row. */
const BEFORE_FIRST_EVENT = -1;

/** Returns the seq to store in the record's rows, or undefined if `identity` belongs to another log. */
export function getSeqAfterInvalidation(
  identity: JsonObject,
  invalidation: CacheInvalidation,
): number | undefined {
  if (identity.createdAt !== invalidation.createdAt) return undefined;
  const format = identity.formatVersion;
  if (typeof format !== 'number')
    return invalidation.formatVersion <= LAST_UNVERSIONED_RECORD_FORMAT ? invalidation.lastSeq : undefined;
  if (format === invalidation.formatVersion) return invalidation.lastSeq;
  return invalidation.changesEvents && format > invalidation.formatVersion ? BEFORE_FIRST_EVENT : undefined;
}

/**
 * Reduces a record, in place, to the rows that the session list needs, and returns whether it changed.
 * In both rows the latest event wins, so DSH reaches the right value from either log, whichever events it applies again.
 */
export function invalidateRecord(record: unknown, invalidation: CacheInvalidation): boolean {
  if (!isObject(record) || !isObject(record.identity) || !isObject(record.rows)) return false;
  const seq = getSeqAfterInvalidation(record.identity, invalidation);
  if (seq === undefined) return false;

  const values = {
    // DSH's schema refuses an empty title.
    title: invalidation.title || null,
    sessionListMetadata: { blank: invalidation.blank, lastPromptAt: invalidation.lastPromptAt },
  };
  const rows: JsonObject = {};
  for (const [key, val] of Object.entries(values)) {
    const row = record.rows[key];
    if (isObject(row) && row.ver === KNOWN_ROW_VERSION) rows[key] = { ...row, seq, val };
  }
  if (isDeepStrictEqual(rows, record.rows)) return false;
  record.rows = rows;
  return true;
}
