import { randomBytes } from 'node:crypto';
import type { RmOptions } from 'node:fs';
import { chown, link, mkdir, open, rename, rm, stat, unlink } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getErrorCode } from '../errors/system-errors.ts';
import { retryOnSharingViolation } from './retry.ts';

export const TEMPORARY_NAME_PATTERN = /\.dshv-[0-9a-f]{12}\.tmp$/;

/** Returns a sibling of `path` that DSH ignores and crash recovery removes. */
export function createTemporaryPath(path: string): string {
  return `${path}.dshv-${randomBytes(6).toString('hex')}.tmp`;
}

/** When running as root, gives `path` the owner of its parent directory. */
export async function inheritOwner(path: string): Promise<void> {
  if (process.getuid?.() !== 0) return;
  const { uid, gid } = await stat(dirname(path));
  if (uid !== 0 || gid !== 0) await chown(path, uid, gid);
}

/** Creates a private directory and its missing parents, durably. */
export async function ensureDirectory(path: string): Promise<void> {
  try {
    await mkdir(path, { mode: 0o700 });
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return inheritOwnerIfRootOwned(path);
    if (getErrorCode(error) !== 'ENOENT') throw error;
    await ensureDirectory(dirname(path));
    return ensureDirectory(path);
  }
  await inheritOwner(path);
  await syncDirectory(dirname(path));
}

/** A crash between `mkdir` and `chown` leaves a directory that only root can access. */
async function inheritOwnerIfRootOwned(path: string): Promise<void> {
  if (process.getuid?.() === 0 && (await stat(path)).uid === 0) await inheritOwner(path);
}

export async function syncDirectory(path: string): Promise<void> {
  // Windows cannot flush a directory; NTFS journals the rename itself.
  if (process.platform !== 'win32') await syncFile(path, 'r');
}

export async function syncFile(path: string, flags: 'r' | 'r+' = 'r+'): Promise<void> {
  await using file = await open(path, flags);
  await file.sync();
}

/** Renames, retrying after a sharing violation. `beforeAttempt` may throw to abort. */
export function renameWithRetry(from: string, to: string, beforeAttempt?: () => void): Promise<void> {
  return retryOnSharingViolation(() => {
    beforeAttempt?.();
    return rename(from, to);
  });
}

/** Like `rm`, whose own `maxRetries` cannot be cancelled and is ignored without `recursive`. */
export function removeWithRetry(path: string, options?: RmOptions): Promise<void> {
  return retryOnSharingViolation(() => rm(path, options));
}

/** `createFileAtomically` without `overwrite` found a file at `path`. */
export class FileExistsError extends Error {
  constructor(path: string) {
    super(`${path} already exists.`);
  }
}

export interface CreateFileOptions {
  /** If false, rejects with `FileExistsError` if `path` exists, even if it was created while `write` ran. */
  readonly overwrite: boolean;
  /** Set if `write` sets the owner and flushes the file itself, as for a copy that preserves metadata. */
  readonly skipOwnerAndSync?: boolean;
  /** With `overwrite`: runs synchronously before each rename attempt, and may throw to abort. */
  readonly beforeRename?: () => void;
}

/**
 * Creates `path` with its complete content or not at all. `write` must create the file at `temporaryPath`, which
 * is then given its directory's owner, flushed and renamed.
 */
export async function createFileAtomically<Result>(
  path: string,
  { overwrite, skipOwnerAndSync, beforeRename }: CreateFileOptions,
  write: (temporaryPath: string) => Promise<Result>,
): Promise<Result> {
  const temporaryPath = createTemporaryPath(path);
  // Also needed after success: `link` leaves both names, and so does a rename onto a hard link of the same file.
  await using cleanup = new AsyncDisposableStack();
  cleanup.adopt(temporaryPath, removeTemporaryFile);
  const result = await write(temporaryPath);
  if (!skipOwnerAndSync) {
    await inheritOwner(temporaryPath);
    await syncFile(temporaryPath);
  }
  if (overwrite) await renameWithRetry(temporaryPath, path, beforeRename);
  else await link(temporaryPath, path).catch(() => reserveAndRename(temporaryPath, path));
  return result;
}

/** A rename that replaces nothing, for file systems without hard links. A crash may leave `to` empty. */
async function reserveAndRename(from: string, to: string): Promise<void> {
  const reservation = await open(to, 'wx', 0o600).catch((error: unknown) => {
    throw getErrorCode(error) === 'EEXIST' ? new FileExistsError(to) : error;
  });
  try {
    await reservation.close();
    await renameWithRetry(from, to);
  } catch (error) {
    await removeTemporaryFile(to);
    throw error;
  }
}

/** Replaces or creates a small private file: after a crash it holds the old content or the new. */
export async function writeFileDurably(path: string, content: string | Uint8Array): Promise<void> {
  await createFileAtomically(path, { overwrite: true }, async (temporaryPath) => {
    await using file = await open(temporaryPath, 'wx', 0o600);
    await file.writeFile(content);
  });
  await syncDirectory(dirname(path));
}

/** Ignores errors, because the next run's recovery removes stale temporary files. */
export async function removeTemporaryFile(path: string): Promise<void> {
  await unlink(path).catch(() => undefined);
}
