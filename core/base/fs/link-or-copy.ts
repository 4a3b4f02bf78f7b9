import { createHash } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { copyFile, link, lstat, readlink, stat, utimes } from 'node:fs/promises';
import { createFileAtomically, inheritOwner, syncFile } from './durable.ts';
import { getErrorCode, ignoreNotFound } from '../errors/system-errors.ts';

/** The error codes of `link` across file systems, and on those without hard links, such as exFAT and many shares. */
const LINK_UNSUPPORTED_CODES = new Set([
  'EXDEV',
  'EPERM',
  'ENOTSUP',
  'EOPNOTSUPP',
  'ENOSYS',
  'EISDIR',
  'EINVAL',
]);

/** Returns false if the file system cannot hard-link `source` to `target`. */
export async function tryLink(source: string, target: string): Promise<boolean> {
  try {
    await link(source, target);
    return true;
  } catch (error) {
    if (LINK_UNSUPPORTED_CODES.has(getErrorCode(error) ?? '')) return false;
    throw error;
  }
}

/** Hard-links `source` to `target`, or copies it where that is impossible. `target` appears complete or not at all. */
export function linkOrCopyFile(source: string, target: string): Promise<void> {
  // A hard link shares its owner with `source`, which must not change.
  return createFileAtomically(target, { overwrite: true, skipOwnerAndSync: true }, async (temporaryPath) => {
    if (await tryLink(source, temporaryPath)) return;
    const { atime, mtime } = await stat(source);
    await copyFile(source, temporaryPath, constants.COPYFILE_EXCL);
    await inheritOwner(temporaryPath);
    await utimes(temporaryPath, atime, mtime);
    await syncFile(temporaryPath, process.platform === 'win32' ? 'r+' : 'r');
  });
}

/** The SHA-256 of a file's first `length` bytes, or of all of it if it is shorter. */
export async function hashPrefix(path: string, length: number): Promise<string> {
  const hash = createHash('sha256');
  if (length > 0) {
    for await (const chunk of createReadStream(path, { end: length - 1 })) hash.update(chunk as Buffer);
  }
  return hash.digest('hex');
}

/** False if `b` does not exist. Symbolic links are compared by their targets. */
export async function areFilesEqual(a: string, b: string): Promise<boolean> {
  const [first, second] = [await lstat(a), await ignoreNotFound(lstat(b))];
  if (first.isSymbolicLink() && second?.isSymbolicLink()) return (await readlink(a)) === (await readlink(b));
  if (!first.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return (await hashPrefix(a, first.size)) === (await hashPrefix(b, first.size));
}
