import { closeSync, constants, openSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { inheritOwner } from './durable.ts';
import { getErrorCode, ignoreNotFound } from '../errors/system-errors.ts';

/** An operating system lock, which is also released when the process exits or crashes. */
export interface Lock extends AsyncDisposable {
  /** Idempotent. Same as disposing. */
  release(): Promise<void>;
}

export const createLock = (release: () => Promise<void>): Lock => ({
  release,
  [Symbol.asyncDispose]: release,
});

const MAX_ATTEMPTS = 3;
const OPEN_OR_CREATE = constants.O_RDWR | constants.O_CREAT;
/** libuv's `UV_FS_O_EXLOCK`: Windows shares the file with no other handle. */
const WINDOWS_EXCLUSIVE = 0x1000_0000;

/** Locks `path`, creating it if necessary. Returns undefined if it is locked, even by this process. */
export async function tryLockFile(path: string): Promise<Lock | undefined> {
  if (process.platform === 'win32') return tryExclusiveOpen(path);

  const lock = await tryFlock(path, OPEN_OR_CREATE | constants.O_NOFOLLOW);
  try {
    if (lock) await inheritOwner(path);
    return lock;
  } catch (error) {
    await lock?.release();
    throw error;
  }
}

async function tryExclusiveOpen(path: string): Promise<Lock | undefined> {
  try {
    const file = await open(path, OPEN_OR_CREATE | WINDOWS_EXCLUSIVE);
    return createLock(() => file.close());
  } catch (error) {
    if (getErrorCode(error) === 'EBUSY') return undefined;
    throw error;
  }
}

/** Takes `flock` on a file without blocking. Returns undefined if it is locked, even by this process. POSIX only. */
export async function tryFlock(path: string, openFlags: number): Promise<Lock | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    await using cleanup = new AsyncDisposableStack();
    const file = cleanup.adopt(await open(path, openFlags, 0o600), (handle) => handle.close());
    if (!(await lockExclusively(file.fd))) return undefined;
    // A lock on a file that has since been deleted or replaced excludes no other process.
    const [lockedStats, pathStats] = await Promise.all([
      file.stat({ bigint: true }),
      ignoreNotFound(stat(path, { bigint: true })),
    ]);
    if (lockedStats.dev !== pathStats?.dev || lockedStats.ino !== pathStats.ino) continue;
    cleanup.move();
    return createLock(() => file.close());
  }
  return undefined;
}

/** Like `tryFlock` followed by a release, in one thread pool call instead of five. POSIX only. */
export async function isFlockHeld(path: string, openFlags: number): Promise<boolean> {
  using cleanup = new DisposableStack();
  return !(await lockExclusively(cleanup.adopt(openSync(path, openFlags), closeSync)));
}

let flockModule: Promise<typeof import('@deepseek-ai/node-addon-system/flock')> | undefined;

async function lockExclusively(fd: number): Promise<boolean> {
  // The addon detects the C library from a diagnostic report, which by default looks up open sockets in DNS.
  Object.assign(process.report, { excludeNetwork: true });
  const { tryLockExclusive } = await (flockModule ??= import('@deepseek-ai/node-addon-system/flock'));
  try {
    await tryLockExclusive(fd);
    return true;
  } catch (error) {
    if (getErrorCode(error) === 'EAGAIN' || getErrorCode(error) === 'EWOULDBLOCK') return false;
    throw error;
  }
}
