import { stat } from 'node:fs/promises';
import { ensureDirectory } from '../../base/fs/durable.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { tryLockFile, type Lock } from '../../base/fs/file-lock.ts';

/** Takes the lock that serializes operations on `home`. Undefined if it is held, even by this process. */
export async function tryLockHome(home: string): Promise<Lock | undefined> {
  const { data, lock } = getHomePaths(home);
  // Rejects if `home` does not exist, which `ensureDirectory` would otherwise create.
  await stat(home);
  await ensureDirectory(data);
  return tryLockFile(lock);
}
