import { join } from 'node:path';
import { getHomePaths, SESSION_DATA_DIRECTORY } from '../../dsh/home/home-paths.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { HomeListing } from '../../dsh/home/logs.ts';
import {
  createRecordLocation,
  getLegacyStem,
  getLogName,
  getParityPath,
  type HistoryEntry,
  readEntryDirectory,
  type RecordLocation,
} from './entries.ts';
import type { OperationKind } from './undo-record.ts';

/** The operations on each log of a home, read from file names alone. Every list of entries is newest first. */
export class History {
  readonly home: string;
  /** By the log's path relative to the home. The log itself may be gone. */
  readonly entriesByLog = new Map<string, readonly HistoryEntry[]>();
  /** What release 0.1.0 stored for logs that are no longer at their path. */
  readonly legacyOrphans: (readonly HistoryEntry[])[] = [];
  readonly staleTemporaryFiles: string[] = [];
  /** Why a session's data directory cannot be listed, by the session's directory. */
  readonly #errorsBySession = new Map<string, unknown>();

  static async read(home: string, listing: HomeListing): Promise<History> {
    const history = new History(home);
    for await (const session of iterateWithYield(listing.sessionsWithData)) history.#addSession(session);
    history.#addLegacyEntries(listing);
    return history;
  }

  private constructor(home: string) {
    this.home = home;
  }

  listEntries(logPath: string): readonly HistoryEntry[] {
    return this.entriesByLog.get(logPath) ?? [];
  }

  /** Throws if the entries of `logPath` are unknown, because its data directory cannot be listed. */
  assertReadable(logPath: string): void {
    const error = this.#errorsBySession.get(logPath.slice(0, logPath.lastIndexOf('/')));
    if (error) throw error;
  }

  /** The operations that can be undone. */
  listUndoable(logPath: string): HistoryEntry[] {
    return filterUndoable(this.listEntries(logPath));
  }

  wasRestored(logPath: string): boolean {
    return (
      this.listEntries(logPath).find(({ state, kind }) => state === 'undo' && kind !== 'rebuild')?.kind ===
      'restore'
    );
  }

  /** The entry whose parity describes the log as it is. Older parity describes the original of a repair. */
  findParityEntry(logPath: string): HistoryEntry | undefined {
    return this.listEntries(logPath).find(({ hasParity, state }) => hasParity && state !== 'pending');
  }

  findParityPath(logPath: string): string | undefined {
    const entry = this.findParityEntry(logPath);
    return entry && getParityPath(entry);
  }

  getNextLocation(logPath: string, kind: OperationKind): RecordLocation {
    return createRecordLocation(
      join(this.home, logPath),
      (this.listEntries(logPath)[0]?.number ?? 0) + 1,
      kind,
    );
  }

  #addSession(session: string): void {
    try {
      const { entriesByStem, temporaryFiles } = readEntryDirectory(
        join(this.home, session, SESSION_DATA_DIRECTORY),
      );
      this.staleTemporaryFiles.push(...temporaryFiles);
      for (const [stem, entries] of entriesByStem) {
        const name = getLogName(stem);
        if (name) this.entriesByLog.set(`${session}/${name}`, entries);
      }
    } catch (error) {
      this.#errorsBySession.set(session, error);
    }
  }

  /** A migration empties the legacy directory, so an entry there is newer than any beside the log. */
  #addLegacyEntries({ logs }: HomeListing): void {
    const { entriesByStem, temporaryFiles } = readEntryDirectory(getHomePaths(this.home).history, true);
    this.staleTemporaryFiles.push(...temporaryFiles);
    if (entriesByStem.size === 0) return;
    const pathsByStem = new Map(logs.map(({ path }) => [getLegacyStem(path), path]));
    for (const [stem, entries] of entriesByStem) {
      const path = pathsByStem.get(stem);
      if (path === undefined) this.legacyOrphans.push(entries);
      else this.entriesByLog.set(path, [...entries, ...this.listEntries(path)]);
    }
  }
}

/** A rebuild can be undone only until the next operation, which may delete the parity that it used. */
export function filterUndoable(entries: readonly HistoryEntry[]): HistoryEntry[] {
  return entries.filter(
    ({ state, kind }, index) => state === 'undo' && kind !== 'restore' && (kind !== 'rebuild' || index === 0),
  );
}
