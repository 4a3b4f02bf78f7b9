import { statSync } from 'node:fs';
import { getRevision } from '../../dsh/home/logs.ts';

/** Returns the empty string if `path` is missing or inaccessible. */
export function readRevision(path: string): string {
  try {
    return getRevision(statSync(path));
  } catch {
    return '';
  }
}
