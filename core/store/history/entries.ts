/** The files that one operation leaves for one log, and their names. See docs/undo-format.md. */
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TEMPORARY_NAME_PATTERN } from '../../base/fs/durable.ts';
import { getErrorCode } from '../../base/errors/system-errors.ts';
import { SESSION_DATA_DIRECTORY } from '../../dsh/home/home-paths.ts';
import { formatGenerationName, parseGenerationName } from '../../dsh/format/versions.ts';
import type { OperationKind } from './undo-record.ts';

/**
 * A record is `pending` until its swap is known to have happened, `undo` while the operation is in
 * effect, and `spent` once undone, if an original is still kept with it.
 */
export type RecordState = 'pending' | 'undo' | 'spent';

/** The files `<stem>.<number>.<kind>.<state>`, `….original` and `….parity`. */
export interface RecordLocation {
  readonly number: number;
  readonly kind: OperationKind;
  /** The files' absolute path, without the last suffix. */
  readonly base: string;
}

export interface HistoryEntry extends RecordLocation {
  /** Undefined for an original or parity file whose record is gone. */
  state?: RecordState;
  hasOriginal: boolean;
  hasParity: boolean;
  /** It is still in `dsh-vacuum/history/`, where release 0.1.0 stored it. */
  readonly isLegacy: boolean;
}

export const getRecordPath = ({ base }: RecordLocation, state: RecordState): string => `${base}.${state}`;
export const getOriginalPath = ({ base }: RecordLocation): string => `${base}.original`;
export const getParityPath = ({ base }: RecordLocation): string => `${base}.parity`;

/** The files of `entry` as they are named in `recordLocation`. The record, which identifies the entry, is last. */
export function listEntryFiles(entry: HistoryEntry, recordLocation: RecordLocation = entry): string[] {
  return [
    entry.hasParity && getParityPath(recordLocation),
    entry.hasOriginal && getOriginalPath(recordLocation),
    entry.state && getRecordPath(recordLocation, entry.state),
  ].filter((path) => typeof path === 'string');
}

export const getDataDirectory = (logFile: string): string => join(dirname(logFile), SESSION_DATA_DIRECTORY);

/** Such as `v4-zstd`: it names the log within its directory, and does not look like a log. */
export function getStem(logFile: string): string | undefined {
  const generation = parseGenerationName(basename(logFile));
  return generation && `v${generation.version}-${generation.encoding}`;
}

/** The inverse of `getStem`. */
export function getLogName(stem: string): string | undefined {
  const [, version, encoding] = /^v(\d+)-(zstd|plain)$/.exec(stem) ?? [];
  return (
    version && formatGenerationName({ version: Number(version), encoding: encoding as 'zstd' | 'plain' })
  );
}

/** Release 0.1.0 named a log by its session's directory and a hash of `logPath`, which is relative to the home. */
export function getLegacyStem(logPath: string): string {
  const hash = createHash('sha256').update(logPath).digest('hex').slice(0, 12);
  return `${(logPath.split('/').at(-2) ?? '').slice(0, 48)}.${hash}`;
}

export function createRecordLocation(logFile: string, number: number, kind: OperationKind): RecordLocation {
  return { number, kind, base: join(getDataDirectory(logFile), `${getStem(logFile)}.${number}.${kind}`) };
}

const FILE_NAME = /^(.+)\.(\d+)\.(vacuum|repair|rebuild|restore)\.(pending|undo|spent|original|parity)$/;

export interface EntryDirectory {
  /** Each list is newest first. */
  readonly entriesByStem: ReadonlyMap<string, readonly HistoryEntry[]>;
  readonly temporaryFiles: readonly string[];
}

/** Reads names only. A directory that does not exist is empty. */
export function readEntryDirectory(directory: string, isLegacy = false): EntryDirectory {
  const entriesByStem = new Map<string, HistoryEntry[]>();
  const entriesByBase = new Map<string, HistoryEntry>();
  const names = listNames(directory);
  for (const name of names) {
    const [, stem, number, kind, suffix] = FILE_NAME.exec(name) ?? [];
    if (stem === undefined) continue;
    const entry = entriesByBase.getOrInsertComputed(join(directory, `${stem}.${number}.${kind}`), (base) => {
      const recordLocation = { number: Number(number), kind: kind as OperationKind, base };
      const created = { ...recordLocation, hasOriginal: false, hasParity: false, isLegacy };
      entriesByStem.getOrInsert(stem, []).push(created);
      return created;
    });
    if (suffix === 'original') entry.hasOriginal = true;
    else if (suffix === 'parity') entry.hasParity = true;
    else entry.state = suffix as RecordState;
  }
  // The copy has no spare capacity, which is most of the size of a short array.
  for (const [stem, entries] of entriesByStem)
    entriesByStem.set(
      stem,
      entries.toSorted((a, b) => b.number - a.number),
    );
  const temporaryFiles = names
    .filter((name) => TEMPORARY_NAME_PATTERN.test(name))
    .map((name) => join(directory, name));
  return { entriesByStem, temporaryFiles };
}

/** The entries in the data directory beside `logFile`, newest first. */
export const readEntries = (logFile: string): readonly HistoryEntry[] =>
  readEntryDirectory(getDataDirectory(logFile)).entriesByStem.get(getStem(logFile) ?? '') ?? [];

function listNames(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}
