import type { Dirent } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** A log directly in a project directory, which stops DSH from listing any session. */
export interface StrayLog {
  /** The file's name. */
  readonly id: string;
  readonly path: string;
  readonly size: number;
  readonly modifiedAt: number;
}

export async function findStrayLogs(home: string): Promise<StrayLog[]> {
  // A directory that cannot be read is reported by `findLogs`.
  const readEntries = (path: string): Promise<Dirent[]> =>
    readdir(join(home, path), { withFileTypes: true }).catch(() => []);
  const strays: StrayLog[] = [];
  for (const project of await readEntries('sessions')) {
    if (!project.isDirectory() || project.name === '.segments') continue;
    for (const entry of await readEntries(`sessions/${project.name}`)) {
      if (!entry.isFile() || !/\.jsonl(\.zstd)?$/.test(entry.name)) continue;
      const path = `sessions/${project.name}/${entry.name}`;
      const { size, mtimeMs } = await lstat(join(home, path));
      strays.push({ id: entry.name, path, size, modifiedAt: mtimeMs });
    }
  }
  return strays;
}
