/** Moves files into and out of a trash batch, and recovers a batch after a crash. */
import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LogError } from '../../base/errors/failure.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import {
  removeWithRetry,
  createTemporaryPath,
  renameWithRetry,
  syncDirectory,
  TEMPORARY_NAME_PATTERN,
  writeFileDurably,
} from '../../base/fs/durable.ts';
import {
  copyTree,
  doesPathExist,
  removeDuplicateFiles,
  removeSiblingTemporaryFiles,
  tryRename,
  tryRenameWithoutSync,
} from '../quarantine/file-trees.ts';
import { listBatchKeys } from './list.ts';
import { AGE_NAME, getBatchDirectory, MANIFEST_NAME, readTrashManifest } from './manifest.ts';

/** `copying-<name>` exists while that part is copied between file systems. No part name starts with this. */
const COPY_MARKER_PREFIX = 'copying-';

/** Moves the parts of one batch. Directories are flushed together by `flush`, not after each rename. */
export class BatchTransfer {
  readonly directory: string;
  readonly #modifiedDirectories = new Set<string>();

  constructor(directory: string) {
    this.directory = directory;
  }

  async moveIn(origin: string, name: string): Promise<void> {
    const location = join(this.directory, name);
    if (await this.#tryRename(origin, location)) return;
    await this.#withCopyMarker(origin, name, async () => {
      const temporaryPath = createTemporaryPath(location);
      await copyTree(origin, temporaryPath);
      await tryRename(temporaryPath, location);
      if (!(await removeDuplicateFiles(origin, location)))
        throw new LogError(
          'changed-meanwhile',
          `${origin} changed while it was being copied, so both copies are kept`,
        );
    });
  }

  async moveOut(origin: string, name: string): Promise<void> {
    const location = join(this.directory, name);
    if (await this.#tryRename(location, origin)) return;
    await this.#withCopyMarker(origin, name, async () => {
      await copyTree(location, origin);
      await this.removePart(name);
    });
  }

  /** Renames first, so that a partly deleted directory is never listed. */
  async removePart(name: string): Promise<void> {
    const location = join(this.directory, name);
    const temporaryPath = createTemporaryPath(location);
    await renameWithRetry(location, temporaryPath);
    await removeWithRetry(temporaryPath, { recursive: true });
  }

  async flush(): Promise<void> {
    for (const directory of this.#modifiedDirectories) await ignoreNotFound(syncDirectory(directory));
    this.#modifiedDirectories.clear();
  }

  /** False if `from` and `to` are on different file systems. */
  async #tryRename(from: string, to: string): Promise<boolean> {
    if (!(await tryRenameWithoutSync(from, to))) return false;
    this.#modifiedDirectories.add(dirname(to)).add(dirname(from));
    return true;
  }

  async #withCopyMarker(origin: string, name: string, copy: () => Promise<void>): Promise<void> {
    await writeFileDurably(join(this.directory, COPY_MARKER_PREFIX + name), '');
    try {
      await copy();
    } finally {
      await finalizeCopy(this.directory, name, origin);
    }
  }
}

/**
 * A part in the batch is always complete, so a partial directory at `origin` is removed. A file at `origin` is
 * complete too, and stays: DSH may have written it again since.
 */
async function finalizeCopy(directory: string, name: string, origin: string): Promise<void> {
  const location = join(directory, name);
  await removeSiblingTemporaryFiles(origin);
  if ((await ignoreNotFound(stat(location)))?.isDirectory()) await removeDuplicateFiles(origin, location);
  await removeWithRetry(join(directory, COPY_MARKER_PREFIX + name));
}

/** Finalizes interrupted copies and deletions, and removes the batch if it is empty. True if a copy was pending. */
export async function recoverBatch(home: string, batchKey: string): Promise<boolean> {
  const directory = getBatchDirectory(home, batchKey);
  const names = (await ignoreNotFound(readdir(directory))) ?? [];
  let [hasParts, hasMarker] = [false, false];
  for (const name of names) {
    if (TEMPORARY_NAME_PATTERN.test(name))
      await removeWithRetry(join(directory, name), { recursive: true, force: true });
    else if (name.startsWith(COPY_MARKER_PREFIX)) hasMarker = true;
    else if (name !== MANIFEST_NAME && name !== AGE_NAME) hasParts = true;
  }
  if (hasMarker) {
    for (const { name, path } of (await readTrashManifest(directory))?.items.flatMap(({ parts }) => parts) ??
      [])
      if (doesPathExist(join(directory, COPY_MARKER_PREFIX + name)))
        await finalizeCopy(directory, name, join(home, path));
  }
  if (!hasParts) await removeWithRetry(directory, { recursive: true, force: true });
  return hasMarker;
}

export async function hasPendingCopy(home: string): Promise<boolean> {
  for (const batchKey of await listBatchKeys(home).catch(() => [])) {
    const names = await readdir(getBatchDirectory(home, batchKey)).catch(() => []);
    if (names.some((name) => name.startsWith(COPY_MARKER_PREFIX))) return true;
  }
  return false;
}

/** Requires the home lock. True if files outside the trash may have changed. A failure is left to the next run. */
export async function recoverTrash(home: string): Promise<boolean> {
  let hasChanged = false;
  for (const batchKey of await listBatchKeys(home).catch(() => []))
    if (await recoverBatch(home, batchKey).catch(() => true)) hasChanged = true;
  return hasChanged;
}
