/** Moves a file or directory tree, within one file system or between two. */
import { constants, lstatSync, type Stats } from 'node:fs';
import {
  chmod,
  copyFile,
  lchown,
  lstat,
  mkdir,
  readdir,
  readlink,
  rmdir,
  symlink,
  utimes,
} from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  removeWithRetry,
  removeTemporaryFile,
  renameWithRetry,
  syncFile,
  syncDirectory,
  TEMPORARY_NAME_PATTERN,
  createFileAtomically,
} from '../../base/fs/durable.ts';
import { getErrorCode, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { areFilesEqual } from '../../base/fs/link-or-copy.ts';
import { parseGenerationName } from '../../dsh/format/versions.ts';
import { LogError } from '../../base/errors/failure.ts';

export const doesPathExist = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export function assertPathAvailable(path: string): void {
  if (doesPathExist(path))
    throw new LogError('destination-exists', `${path} exists, and is never overwritten`, 'error');
}

/** False if `from` and `to` are on different file systems. Never overwrites `to`, and flushes no directory. */
export async function tryRenameWithoutSync(from: string, to: string): Promise<boolean> {
  try {
    await renameWithRetry(from, to, () => assertPathAvailable(to));
  } catch (error) {
    if (getErrorCode(error) === 'EXDEV') return false;
    throw error;
  }
  return true;
}

/** Like `tryRenameWithoutSync`, and flushes both parent directories. */
export async function tryRename(from: string, to: string): Promise<boolean> {
  if (!(await tryRenameWithoutSync(from, to))) return false;
  await syncDirectory(dirname(to));
  await syncDirectory(dirname(from));
  return true;
}

/** Newest generation first: DSH reads the newest one present, so a partial copy must not have only an older one. */
async function listNamesNewestFirst(directory: string): Promise<string[]> {
  const getVersion = (name: string): number => parseGenerationName(name)?.version ?? -1;
  return (await readdir(directory)).sort((a, b) => getVersion(b) - getVersion(a));
}

export async function computeTreeSize(path: string): Promise<number> {
  const stats = await lstat(path);
  if (!stats.isDirectory()) return stats.size;
  let size = 0;
  for (const name of await readdir(path)) size += await computeTreeSize(join(path, name));
  return size;
}

/** Creates each file atomically, verified and flushed, with its owner, mode and times. */
export async function copyTree(from: string, to: string): Promise<void> {
  const stats = await lstat(from);
  if (stats.isDirectory()) {
    await mkdir(to, { mode: 0o700 });
    await copyOwner(to, stats);
    for (const name of await listNamesNewestFirst(from)) await copyTree(join(from, name), join(to, name));
    await chmod(to, stats.mode);
  } else if (stats.isSymbolicLink()) {
    await symlink(await readlink(from), to);
    await copyOwner(to, stats);
  } else await copyRegularFile(from, to, stats);
  await syncDirectory(dirname(to));
}

async function copyRegularFile(from: string, to: string, stats: Stats): Promise<void> {
  if (!stats.isFile()) throw new LogError('io-error', `${from} is not a regular file`);
  const options = { overwrite: true, skipOwnerAndSync: true, beforeRename: () => assertPathAvailable(to) };
  await createFileAtomically(to, options, async (temporaryPath) => {
    await copyFile(from, temporaryPath, constants.COPYFILE_EXCL);
    await copyOwner(temporaryPath, stats);
    await utimes(temporaryPath, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    await syncFile(temporaryPath, process.platform === 'win32' ? 'r+' : 'r');
    if (!(await areFilesEqual(from, temporaryPath)))
      throw new LogError('proof-failed', `the copy of ${from} differs from its source`);
  });
}

export async function copyOwner(path: string, { uid, gid }: Stats): Promise<void> {
  if (process.getuid?.() === 0) await lchown(path, uid, gid);
}

/** Deletes each file under `duplicate` that is identical to its counterpart under `reference`. False if any remains. */
export async function removeDuplicateFiles(duplicate: string, reference: string): Promise<boolean> {
  const stats = await ignoreNotFound(lstat(duplicate));
  if (!stats) return true;
  if (stats.isDirectory()) {
    for (const name of (await listNamesNewestFirst(duplicate)).reverse()) {
      if (!(await removeDuplicateFiles(join(duplicate, name), join(reference, name)))) return false;
    }
    await rmdir(duplicate);
  } else if (TEMPORARY_NAME_PATTERN.test(basename(duplicate)) || (await areFilesEqual(duplicate, reference)))
    await removeWithRetry(duplicate);
  else return false;
  await syncDirectory(dirname(duplicate));
  return true;
}

/** Deletes the temporary files that an interrupted copy to `path` left in its directory. */
export async function removeSiblingTemporaryFiles(path: string): Promise<void> {
  for (const name of (await ignoreNotFound(readdir(dirname(path)))) ?? []) {
    if (name.startsWith(basename(path)) && TEMPORARY_NAME_PATTERN.test(name))
      await removeTemporaryFile(join(dirname(path), name));
  }
}
