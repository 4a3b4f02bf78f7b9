import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import type { ListPosition } from '../../dsh/home/workspace-document.ts';
import { listQuarantineKeys } from '../quarantine/list.ts';
import { getEntryPaths, readManifest } from '../quarantine/manifest.ts';
import { ENTRY_KEY_PATTERN } from '../quarantine/recover.ts';
import { getBatchDirectory, type ManifestItem, readTrashManifest, type TrashPart } from './manifest.ts';

export interface TrashedFile extends TrashPart {
  /** The current path, relative to the home, with `/`. */
  readonly location: string;
}

export interface TrashEntry extends Pick<
  ManifestItem,
  'id' | 'path' | 'kind' | 'why' | 'bytes' | 'parentId'
> {
  /** `restore --operation` takes it. */
  readonly key: string;
  /** The name of the batch directory. */
  readonly batchKey: string;
  readonly run: string;
  /** Unix time in milliseconds. */
  readonly movedAt: number;
  /** The item itself, then those of its dependent files that are in the trash. */
  readonly files: readonly [TrashedFile, ...TrashedFile[]];
  readonly positions: readonly ListPosition[];
}

/** Omits anything that the user put in the trash directory. */
export async function listBatchKeys(home: string): Promise<string[]> {
  const names = (await ignoreNotFound(readdir(getHomePaths(home).trash))) ?? [];
  return names.filter((name) => ENTRY_KEY_PATTERN.test(name));
}

/** The entries that can be restored, newest batch first. */
export async function listTrashEntries(home: string): Promise<TrashEntry[]> {
  const batches: { movedAt: number; order: number; entries: TrashEntry[] }[] = [];
  for (const batchKey of await listBatchKeys(home)) {
    const directory = getBatchDirectory(home, batchKey);
    const manifest = await readTrashManifest(directory);
    if (!manifest) continue;
    const { run, movedAt, order } = manifest;
    const names = new Set(await ignoreNotFound(readdir(directory)));
    const locatePart = (part: TrashPart): TrashedFile => ({
      ...part,
      location: `dsh-vacuum/trash/${batchKey}/${part.name}`,
    });
    const entries = manifest.items.flatMap(
      ({ parts: [first, ...others], positions = [], ...item }, index) => {
        if (!names.has(first.name)) return [];
        const files = [
          locatePart(first),
          ...others.filter(({ name }) => names.has(name)).map(locatePart),
        ] as const;
        return [{ ...item, key: `${batchKey}.${index}`, batchKey, run, movedAt, files, positions }];
      },
    );
    batches.push({ movedAt, order, entries });
  }
  return batches.sort((a, b) => b.movedAt - a.movedAt || b.order - a.order).flatMap(({ entries }) => entries);
}

/** The directories of quarantine entries and trash batches that the listings of those two omit. */
export async function findUnreadableManifests(home: string): Promise<string[]> {
  const directories: string[] = [];
  for (const key of await listQuarantineKeys(home)) {
    const paths = getEntryPaths(home, key);
    if (existsSync(paths.item) && !(await readManifest(paths))) directories.push(paths.directory);
  }
  for (const key of await listBatchKeys(home)) {
    const directory = getBatchDirectory(home, key);
    if (!(await readTrashManifest(directory))) directories.push(directory);
  }
  return directories;
}

/** The session directory that contains `path`, or is `path`. Undefined for a path outside of any. */
export const getSessionDirectory = (path: string): string | undefined =>
  /^sessions\/[^/]+\/[^/]+/.exec(path)?.[0];

/** The directory of the session that a file such as an old generation belongs to. */
export function getOwnerDirectory({ path }: Pick<TrashEntry, 'path'>): string | undefined {
  const directory = getSessionDirectory(path);
  return directory === path ? undefined : directory;
}
