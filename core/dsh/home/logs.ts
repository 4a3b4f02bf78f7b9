import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { TEMPORARY_NAME_PATTERN } from '../../base/fs/durable.ts';
import { getErrorCode } from '../../base/errors/system-errors.ts';
import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import { sortWithYield } from '../../base/workers/sort-with-yield.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from './plugin-files.ts';
import { MOVE_DIRECTORY_PATTERN, MOVE_STAGED_NAME, SESSION_DATA_DIRECTORY } from './home-paths.ts';
import { decodeSessionDirectoryName } from '../format/directory-names.ts';
import { type Encoding, parseGenerationName } from '../format/versions.ts';
import { type Failure, toFailure, createFailure } from '../../base/errors/failure.ts';
import { readDatabaseMembership } from './database-sessions.ts';
import { reuseIfEqual } from './reuse-if-equal.ts';

/** One generation file of one session. Plain data, so it can be sent to a worker. */
export interface LogEntry {
  /** From the directory's name. */
  readonly id: string;
  /** Relative to the home, with `/`. */
  readonly path: string;
  /** Absolute. */
  readonly file: string;
  /** From the file's name. */
  readonly version: number;
  readonly encoding: Encoding;
  /** The highest version in the session's directory. Above `version`, this log is superseded. */
  readonly newestVersion: number;
  readonly size: number;
  readonly modifiedAt: number;
  /** The inode's ctime, which no program can set. */
  readonly changedAt: number;
  /** DSH has imported the session into its SQLite store, and no longer writes this file. */
  readonly inDatabase?: boolean;
  /** Changes whenever the file does. */
  readonly revision: string;
  /** The dsh-session-vacuum plugin's backup exists beside it. */
  readonly hasPluginOriginal: boolean;
}

/** An entry under `sessions/` that may contain sessions but is unreadable or unsupported. */
export interface InaccessibleEntry extends Failure {
  readonly id: string;
  readonly path: string;
}

export interface HomeListing {
  /** Sorted by size, descending. */
  readonly logs: readonly LogEntry[];
  readonly inaccessibleEntries: readonly InaccessibleEntry[];
  /** Absolute paths of temporary files left by an interrupted run. */
  readonly staleTemporaryFiles: readonly string[];
  /** Absolute paths of the session directories whose lock DSH may hold. */
  readonly lockableDirectories: readonly string[];
  /** The session directories that contain `SESSION_DATA_DIRECTORY`, relative to the home. */
  readonly sessionsWithData: readonly string[];
}

const OTHER_STORE = /^\.segments$|\.(db|sqlite3?)$/;
/** DSH deletes a session by renaming its directory to `<id>~deleting-<12 hex>` first. No encoded id contains this. */
const DELETION_INFIX = '~deleting-';

/** `join` returns a flat string. A template literal returns a tree of its parts, which takes four times the memory. */
export const getRevision = (stats: Stats): string =>
  [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(':');

const sharedLogsByHome = new Map<string, WeakRef<ReadonlyMap<string, LogEntry>>>();

/**
 * While the caller retains `logsByPath`, listings of `home` contain its objects for the logs that have not changed.
 * Each listing still reads the disk, but concurrent ones do not each hold a copy of every entry.
 */
export function shareLogEntries(home: string, logsByPath: ReadonlyMap<string, LogEntry>): void {
  sharedLogsByHome.set(home, new WeakRef(logsByPath));
}

/** Lists `sessions/<project>/<session>/` without opening a log. Like DSH, it enters no linked directory. */
export async function findLogs(home: string): Promise<HomeListing> {
  const finder = new LogFinder(home);
  // Synchronous calls are five times faster than the thread pool's; yielding keeps the thread responsive.
  const sessions = finder
    .listSubdirectories('sessions')
    .values()
    .flatMap((project) => finder.listSubdirectories(project));
  await forEachWithYield(sessions, (session) => {
    const name = getLastSegment(session);
    if (MOVE_DIRECTORY_PATTERN.test(name)) finder.addInterruptedMove(session);
    else if (!name.includes(DELETION_INFIX)) finder.addSession(session);
  });
  const logs = await sortWithYield(finder.logs, (a, b) => b.size - a.size || (a.path < b.path ? -1 : 1));
  const { inaccessibleEntries, staleTemporaryFiles, lockableDirectories, sessionsWithData } = finder;
  return { logs, inaccessibleEntries, staleTemporaryFiles, lockableDirectories, sessionsWithData };
}

const getLastSegment = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

class LogFinder {
  readonly #home: string;
  /** Ends with a separator. */
  readonly #sessionsPrefix: string;
  readonly #isInDatabase: (id: string) => boolean;
  readonly #sharedLogs: ReadonlyMap<string, LogEntry> | undefined;
  readonly logs: LogEntry[] = [];
  readonly inaccessibleEntries: InaccessibleEntry[] = [];
  readonly staleTemporaryFiles: string[] = [];
  readonly lockableDirectories: string[] = [];
  readonly sessionsWithData: string[] = [];

  constructor(home: string) {
    this.#home = home;
    this.#sessionsPrefix = join(home, 'sessions') + sep;
    this.#isInDatabase = readDatabaseMembership(home);
    this.#sharedLogs = sharedLogsByHome.get(home)?.deref();
  }

  listSubdirectories(parent: string): string[] {
    return this.#readEntries(parent).flatMap((entry) => {
      const path = `${parent}/${entry.name}`;
      if (parent !== 'sessions' || !OTHER_STORE.test(entry.name)) return entry.isDirectory() ? [path] : [];
      this.#addInaccessibleEntry(
        path,
        path,
        createFailure('other-store', `${path} stores sessions in a database, which is not supported`),
      );
      return [];
    });
  }

  /** Reports the session in `workDirectory`, so that nothing takes it for deleted. */
  addInterruptedMove(workDirectory: string): void {
    for (const path of this.listSubdirectories(workDirectory)) {
      if (getLastSegment(path) === MOVE_STAGED_NAME) continue;
      const message = `the move of ${path} was interrupted, so DSH does not list it; stop DSH and repeat that command with --yes`;
      this.#addInaccessibleEntry(path, path, { ...createFailure('io-error', message), status: 'unreadable' });
    }
  }

  addSession(directory: string): void {
    // Concatenated, because `join` would take a tenth of the listing's time.
    const absoluteDirectory = this.#sessionsPrefix + directory.slice('sessions/'.length).replace('/', sep);
    const names = this.#tryRead(directory, directory, () => readdirSync(absoluteDirectory)) ?? [];
    const id = decodeSessionDirectoryName(getLastSegment(directory));
    const generations = names.map(parseGenerationName);
    const newestVersion = generations.reduce((max, generation) => Math.max(max, generation?.version ?? 0), 0);
    // On Windows the lock is a semaphore, and has no file.
    if (process.platform === 'win32' || names.includes('session.lock'))
      this.lockableDirectories.push(absoluteDirectory);
    if (names.includes(SESSION_DATA_DIRECTORY)) this.sessionsWithData.push(directory);
    names.forEach((name, index) => {
      const path = `${directory}/${name}`;
      const file = absoluteDirectory + sep + name;
      if (TEMPORARY_NAME_PATTERN.test(name)) this.staleTemporaryFiles.push(file);
      const generation = generations[index];
      const stats = generation && this.#tryRead(directory, path, () => lstatSync(file));
      if (!generation || !stats) return;
      if (!stats.isFile()) {
        const message = `${path} is a link or a directory, not a regular file`;
        return this.#addInaccessibleEntry(directory, path, createFailure('other-store', message));
      }
      const log: LogEntry = {
        id,
        path,
        file,
        version: generation.version,
        encoding: generation.encoding,
        newestVersion,
        size: stats.size,
        modifiedAt: stats.mtimeMs,
        changedAt: stats.ctimeMs,
        revision: getRevision(stats),
        hasPluginOriginal: names.includes(name + PLUGIN_ORIGINAL_SUFFIX),
        ...(this.#isInDatabase(id) && { inDatabase: true }),
      };
      this.logs.push(reuseIfEqual(this.#sharedLogs?.get(path), log));
    });
  }

  #readEntries(path: string): Dirent[] {
    return (
      this.#tryRead(path, path, () => readdirSync(join(this.#home, path), { withFileTypes: true })) ?? []
    );
  }

  #tryRead<T>(directory: string, path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (getErrorCode(error) !== 'ENOENT')
        this.#addInaccessibleEntry(directory, path, { ...toFailure(error), status: 'unreadable' });
      return undefined;
    }
  }

  #addInaccessibleEntry(directory: string, path: string, failure: Failure): void {
    this.inaccessibleEntries.push({
      id: decodeSessionDirectoryName(getLastSegment(directory)),
      path,
      ...failure,
    });
  }
}
