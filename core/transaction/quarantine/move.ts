/** Moves a file or directory out of `sessions/`, or renames it there, with a manifest for restoring it. */
import { lstat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { ensureDirectory, writeFileDurably } from '../../base/fs/durable.ts';
import { invalidateProjectionCaches } from '../../dsh/projection-cache/projection-cache.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { Run } from '../guard/run.ts';
import type { QuarantineEntry } from './entry.ts';
import { assertLogsUnchanged, guardSessions } from '../guard/session-guard.ts';
import { type EntryPaths, getEntryPaths, type Manifest } from './manifest.ts';
import { createEntryKey, recoverEntry } from './recover.ts';
import { copyTree, doesPathExist, assertPathAvailable, computeTreeSize, tryRename } from './file-trees.ts';

export interface Move extends Pick<Manifest, 'id' | 'path' | 'renamedTo' | 'listed'> {
  readonly why: QuarantineEntry['why'];
  /** The move is aborted if any of these has changed since it was read. */
  readonly logs: readonly LogEntry[];
}

const moveCountsByRun = new WeakMap<Run, number>();

/** Counts the quarantine entries and trash batches of `run`, from 1. */
export function allocateMoveOrder(run: Run): number {
  const order = (moveCountsByRun.get(run) ?? 0) + 1;
  moveCountsByRun.set(run, order);
  return order;
}

export async function moveEntry(run: Run, { logs, ...manifestFields }: Move): Promise<void> {
  const { home, now } = run.context;
  const { path, renamedTo } = manifestFields;
  const from = join(home, path);
  const order = allocateMoveOrder(run);
  const isDirectory = (await lstat(from)).isDirectory();
  const manifest: Manifest = {
    format: 1,
    ...manifestFields,
    isFolder: isDirectory,
    movedAt: now(),
    order,
    run: run.id,
    bytes: await computeTreeSize(from),
  };
  const files = getEntryPaths(home, createEntryKey(manifest.movedAt, run.id, order));

  await using _guard = await guardSessions(run, [{ path }, { path: renamedTo ?? path }]);
  await assertLogsUnchanged(logs);
  await invalidateSessionCache(home, manifest);
  await withPendingMarker(home, files, async () => {
    await writeFileDurably(files.manifest, `${JSON.stringify(manifest, undefined, 2)}\n`);
    await (renamedTo === undefined
      ? moveToQuarantine(from, files, posix.basename(path))
      : renameWithinFileSystem(from, join(home, renamedTo)));
  });
  if (doesPathExist(from))
    throw new LogError(
      'changed-meanwhile',
      `${path} changed while it was being copied, so both copies are kept`,
    );
}

/** Runs `change` with the pending marker set. `recoverEntry` finalizes the entry after success, failure or a crash. */
export async function withPendingMarker(
  home: string,
  files: EntryPaths,
  change: () => Promise<void>,
): Promise<void> {
  try {
    await ensureDirectory(files.directory);
    await writeFileDurably(files.pendingMarker, '');
    await change();
  } catch (error) {
    await recoverEntry(home, files).catch(() => undefined);
    throw error;
  }
  await recoverEntry(home, files);
}

async function moveToQuarantine(from: string, files: EntryPaths, name: string): Promise<void> {
  await ensureDirectory(files.item);
  if (await tryRename(from, join(files.item, name))) return;
  await ensureDirectory(files.partial);
  await copyTree(from, join(files.partial, name));
  await tryRename(join(files.partial, name), join(files.item, name));
}

export async function renameWithinFileSystem(from: string, to: string): Promise<void> {
  assertPathAvailable(to);
  await ensureDirectory(dirname(to));
  if (!(await tryRename(from, to)))
    throw new LogError('io-error', `${from} and ${to} are on different file systems`);
}

/** DSH's cache identifies a session by its header alone, and would apply one log's state to another. */
export async function invalidateSessionCache(home: string, { listed }: Manifest): Promise<void> {
  if (listed)
    await invalidateProjectionCaches(home, [
      { ...listed, formatVersion: 0, lastSeq: -1, changesEvents: true },
    ]);
}
