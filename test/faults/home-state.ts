import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryLockSession } from '../../core/dsh/process/session-lock.ts';
import { tryLockHome } from '../../core/transaction/guard/home-lock.ts';
import { findLogs, snapshotTree } from '../support/homes.ts';

/** The run log, or the home's journal. */
export const isRunLog = (path: string) => /(session-vacuum|runs)\.jsonl$/.test(path);

/**
 * Equal for two homes that the next operation cannot distinguish: the same names, modes and contents, and the same
 * mtime for every log. The run log and the catalog hold timestamps, so the key has only the run log's last byte,
 * which reveals a partial write, and the catalog's existence.
 */
export function computeStateKey(home: string) {
  const logs = new Set(findLogs(home));
  const entries = Object.entries(snapshotTree(home)).map(([name, { mode, sha256, mtimeMs }]) => {
    const path = join(home, name);
    if (isRunLog(name)) return [name, mode, readFileSync(path).at(-1)];
    if (name.endsWith('.sqlite')) return [name, mode];
    return [name, mode, sha256, logs.has(path) && mtimeMs];
  });
  return hash('sha256', JSON.stringify(entries));
}

export async function assertLocksReleased(home: string) {
  await using homeLock = await tryLockHome(home);
  assert.ok(homeLock, `${home} is still locked`);
  for (const directory of new Set(findLogs(home).map(dirname))) {
    await using sessionLock = await tryLockSession(directory);
    assert.ok(sessionLock, `${directory} is still locked`);
  }
}
