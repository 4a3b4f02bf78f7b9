import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { LogError, UsageError } from '../../base/errors/failure.ts';
import { decodeSessionDirectoryName } from '../../dsh/format/directory-names.ts';
import { NEWEST_VERSION, parseGenerationName, createFutureVersionError } from '../../dsh/format/versions.ts';
import { isInDatabase } from '../../dsh/home/database-sessions.ts';
import type { LogRef } from '../../dsh/home/log-ref.ts';
import { getRevision } from '../../dsh/home/logs.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';

const LOG_PATH = /^sessions\/(?!\.\.\/)[^/\\]+\/(?!\.\.\/)([^/\\]+)\/([^/\\]+)$/;

/** A snapshot of a log at the time of opening. Later appends and replacements are not visible. */
export interface OpenLog extends LogFile, LogRef {
  /** From the directory name. */
  readonly id: string;
  /** From the file name. */
  readonly version: number;
  readonly inode: number;
  readonly revision: string;
  /** DSH keeps the session in its SQLite store and no longer writes this log. */
  readonly inDatabase?: boolean;
  /** Called for each decoded chunk. Throws to cancel the read. */
  readonly throwIfCancelled?: () => void;
}

/** Opens a log for `using`. Throws `UsageError` unless `path` has the form `sessions/PROJECT/SESSION/LOG`. */
export function openSessionLog({ home, path }: LogRef, throwIfCancelled?: () => void): OpenLog & Disposable {
  const [, directory, name = ''] = LOG_PATH.exec(path) ?? [];
  const generation = parseGenerationName(name);
  if (directory === undefined || !generation) throw new UsageError(`"${path}" does not name a session log.`);
  if (generation.version > NEWEST_VERSION) throw createFutureVersionError(generation.version);

  using stack = new DisposableStack();
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const fd = stack.adopt(openSync(join(home, path), flags), closeSync);
  const stats = fstatSync(fd);
  if (!stats.isFile()) throw new LogError('other-store', `${name} is not a regular file`);
  if (stats.size === 0) throw new LogError('empty', `${name} is empty`);
  const id = decodeSessionDirectoryName(directory);
  const metadata = { id, inode: stats.ino, revision: getRevision(stats), inDatabase: isInDatabase(home, id) };

  const resources = stack.move();
  return {
    home,
    path,
    throwIfCancelled,
    fd,
    size: stats.size,
    ...generation,
    ...metadata,
    [Symbol.dispose]: () => resources.dispose(),
  };
}
