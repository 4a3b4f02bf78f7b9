/** DSH's own projection cache as the oracle. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Release } from '../../../oracles/loaders.ts';

const getPackageDirectory = (release: Release) =>
  join(import.meta.dirname, '../../../oracles', release === '0.1.0' ? 'real-dsh' : 'dsh-0.1.5');

/**
 * By session id: the title in DSH's list, and what it shows on opening the session through its cache.
 * Like DSH, this writes the cache back.
 */
export async function readThroughCache(release: Release, home: string) {
  const script = join(import.meta.dirname, 'dsh-cache-process.ts');
  const { stdout } = await promisify(execFile)(process.execPath, [
    script,
    getPackageDirectory(release),
    release,
    home,
  ]);
  return JSON.parse(stdout) as Record<string, { listedTitle?: string | null; shown: Record<string, any> }>;
}
