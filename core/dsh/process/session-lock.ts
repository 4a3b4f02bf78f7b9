import { constants } from 'node:fs';
import { lstat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getErrorCode, getErrorMessage, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { createTemporaryPath, inheritOwner, removeTemporaryFile } from '../../base/fs/durable.ts';
import { tryLink } from '../../base/fs/link-or-copy.ts';
import { createLock, isFlockHeld, tryFlock, type Lock } from '../../base/fs/file-lock.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { loadKernel32, tryAcquireSessionSemaphore } from './windows-semaphore.ts';

export type { Lock };

const LOCK_FILE_NAME = 'session.lock';
const OPEN_FLAGS = constants.O_WRONLY | constants.O_NONBLOCK;
const NO_OP_LOCK = createLock(() => Promise.resolve());

/** Creates the lock file if it is missing, as DSH does: empty, with the default mode, and not on Windows. */
export async function createSessionLockFile(directory: string): Promise<void> {
  const path = join(directory, LOCK_FILE_NAME);
  if (process.platform === 'win32' || (await ignoreNotFound(lstat(path)))) return;
  try {
    if (process.getuid?.() === 0 && (await tryLinkOwnedFile(path))) return;
    await writeFile(path, '', { flag: 'wx' });
    await inheritOwner(path);
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
  }
}

/** DSH cannot open a lock file that belongs to root, so `path` must have its owner from the moment it exists. */
async function tryLinkOwnedFile(path: string): Promise<boolean> {
  await using cleanup = new AsyncDisposableStack();
  const temporaryPath = cleanup.adopt(createTemporaryPath(path), removeTemporaryFile);
  await writeFile(temporaryPath, '', { flag: 'wx' });
  await inheritOwner(temporaryPath);
  return await tryLink(temporaryPath, path);
}

/** The first of `directories` whose lock DSH holds. An I/O error is ignored: it recurs when that session is changed. */
export async function findLockedSession(directories: readonly string[]): Promise<string | undefined> {
  // On Windows a probe awaits no I/O.
  for await (const directory of iterateWithYield(directories)) {
    if (await isSessionLocked(directory).catch(() => false)) return directory;
  }
  return undefined;
}

async function isSessionLocked(directory: string): Promise<boolean> {
  if (process.platform !== 'win32') return isFlockHeld(join(directory, LOCK_FILE_NAME), OPEN_FLAGS);
  await using lock = await tryLockSession(directory);
  return lock === undefined;
}

/** Takes the lock that DSH holds on a session it has open for writing. Returns undefined if DSH holds it. */
export async function tryLockSession(directory: string): Promise<Lock | undefined> {
  const path = join(directory, LOCK_FILE_NAME);
  try {
    if (process.platform === 'win32') return tryAcquireSessionSemaphore(path, await loadKernel32());
    return await tryFlock(path, OPEN_FLAGS);
  } catch (error) {
    const code = getErrorCode(error);
    // No DSH release with locking has opened this session.
    if (code === 'ENOENT' && (error as { syscall?: string }).syscall === 'open') return NO_OP_LOCK;
    const message = `Cannot test DSH's lock ${path}: ${getErrorMessage(error)}`;
    throw Object.assign(new Error(message, { cause: error }), { code: code ?? 'UNKNOWN' });
  }
}
