import { existsSync } from 'node:fs';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { findLogs } from '../../dsh/home/logs.ts';
import { evictDeletedLogs } from './catalog.ts';

/** Erases the catalog rows of deleted sessions. A caller that already has a listing calls `evictDeletedLogs`. */
export async function evictDeletedSessions(home: string): Promise<void> {
  if (existsSync(getHomePaths(home).catalog)) await evictDeletedLogs(home, (await findLogs(home)).logs);
}
