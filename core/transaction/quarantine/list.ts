import { readdir } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { TEMPORARY_NAME_PATTERN } from '../../base/fs/durable.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import type { QuarantineEntry } from './entry.ts';
import { getEntryPaths, readManifest } from './manifest.ts';
import { doesPathExist } from './file-trees.ts';

export const listQuarantineKeys = async (home: string): Promise<string[]> =>
  (await ignoreNotFound(readdir(getHomePaths(home).quarantine))) ?? [];

/** The entries that can be restored, newest first. */
export async function listQuarantineEntries(home: string): Promise<QuarantineEntry[]> {
  const orderedEntries: { entry: QuarantineEntry; order: number }[] = [];
  for (const key of await listQuarantineKeys(home)) {
    if (TEMPORARY_NAME_PATTERN.test(key)) continue;
    const files = getEntryPaths(home, key);
    const manifest = await readManifest(files);
    if (!manifest) continue;
    const { id, path, renamedTo, isFolder, movedAt, order, run, bytes } = manifest;
    const location = renamedTo ?? relative(home, join(files.item, posix.basename(path))).replaceAll(sep, '/');
    if (!doesPathExist(join(home, location))) continue;
    const why = manifest.why as QuarantineEntry['why'];
    const isQuarantined = renamedTo === undefined;
    orderedEntries.push({
      entry: { key, id, path, location, isQuarantined, isFolder, why, movedAt, run, bytes },
      order,
    });
  }
  return orderedEntries
    .sort((a, b) => b.entry.movedAt - a.entry.movedAt || b.order - a.order)
    .map(({ entry }) => entry);
}
