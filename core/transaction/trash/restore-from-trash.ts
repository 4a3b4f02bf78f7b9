/** Moves trash entries back, and lists them again in DSH's files as those are now. */
import { lstat, readdir, readFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { groupWithYield } from '../../base/workers/iterate-with-yield.ts';
import { LogError, toFailure } from '../../base/errors/failure.ts';
import type { FileResult, UndoableOperation } from '../../base/errors/records.ts';
import { ensureDirectory } from '../../base/fs/durable.ts';
import { areFilesEqual } from '../../base/fs/link-or-copy.ts';
import { parseGenerationName } from '../../dsh/format/versions.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { WorkspaceDocument } from '../../dsh/home/workspace-document.ts';
import { RECORD_DIRECTORY_PATH } from '../../dsh/projection-cache/cache-paths.ts';
import {
  rewriteSharedCache,
  type TableMember,
  tryScanSharedCache,
} from '../../dsh/projection-cache/cache-records.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../guard/run.ts';
import { doesPathExist } from '../quarantine/file-trees.ts';
import { type ItemState, runGuardedSteps, runSharedStep } from './guarded-steps.ts';
import { getOwnerDirectory, type TrashedFile, type TrashEntry } from './list.ts';
import { getBatchDirectory } from './manifest.ts';
import { BatchTransfer, recoverBatch } from './transfer.ts';

interface RestoreState extends ItemState {
  readonly entry: TrashEntry;
}

/** Restores `entries`, which are in the order of `listTrashEntries`, and reports a result for each. */
export async function restoreFromTrash(run: Run, entries: readonly TrashEntry[]): Promise<void> {
  const logsById = await groupWithYield(run.listing.logs, ({ id }) => id);
  const restoredSessions = new Set<string>();
  for (const [batchKey, batch] of Map.groupBy(entries, (entry) => entry.batchKey)) {
    if (run.isStopped) return;
    const states = batch.toReversed().map((entry): RestoreState => ({ entry, path: entry.path }));
    for (const state of states) {
      const { entry } = state;
      try {
        if (!restoredSessions.has(getOwnerDirectory(entry) ?? ''))
          assertFitsSessions(entry, logsById.get(entry.id) ?? []);
        await assertOriginsAvailable(run.context.home, entry);
        if (entry.kind === 'session') restoredSessions.add(entry.path);
      } catch (error) {
        state.failure = toFailure(error);
      }
    }
    if (run.shouldApply) await restoreBatch(run, batchKey, states);
    for (const { entry, failure } of states) {
      const { id, path, bytes } = entry;
      if (failure) restoredSessions.delete(path);
      run.reportResult(createFileResult({ id, path, size: bytes }, failure ?? describeSuccess(run, entry)));
    }
  }
}

export const describeTrashEntry = ({ key, run, movedAt }: TrashEntry): UndoableOperation => ({
  id: key,
  operation: 'trash',
  run,
  at: new Date(movedAt).toISOString(),
});

const describeSuccess = (run: Run, entry: TrashEntry): Pick<FileResult, 'status' | 'message' | 'undoes'> => ({
  status: run.shouldApply ? 'restored' : 'would-restore',
  message: 'moved back from the trash',
  undoes: [describeTrashEntry(entry)],
});

/** DSH lists no session at all if an id has two directories, and reads only the newest generation in one. */
function assertFitsSessions(entry: TrashEntry, logs: readonly LogEntry[]): void {
  if (entry.kind === 'session' && logs[0])
    throw new LogError(
      'destination-exists',
      `session ${entry.id} exists again, in ${posix.dirname(logs[0].path)}`,
    );
  const directory = getOwnerDirectory(entry);
  const version = parseGenerationName(posix.basename(entry.path))?.version;
  if (directory === undefined || version === undefined) return;
  if (!logs.some((log) => posix.dirname(log.path) === directory && log.version >= version))
    throw new LogError(
      'session-missing',
      `${directory} no longer has a log of format v${version} or later; restore the session, or undo its move, first`,
    );
}

/** The current cache record wins. So does an identical file, such as an attachment that DSH has stored again. */
async function assertOriginsAvailable(home: string, { files }: TrashEntry): Promise<void> {
  for (const { path, location, recordIndex } of files) {
    if (recordIndex !== undefined || path.startsWith(`${RECORD_DIRECTORY_PATH}/`)) continue;
    if (doesPathExist(join(home, path)) && !(await isTreeContained(join(home, location), join(home, path))))
      throw new LogError(
        'destination-exists',
        `${path} exists again; move it away first. The old one is in ${location}`,
      );
  }
}

/** Whether `origin` has an identical copy of everything in `location`. */
async function isTreeContained(location: string, origin: string): Promise<boolean> {
  if (!(await lstat(location)).isDirectory()) return areFilesEqual(location, origin);
  for (const name of await readdir(location))
    if (!(await isTreeContained(join(location, name), join(origin, name)))) return false;
  return doesPathExist(origin);
}

/** DSH's files are edited first and idempotently, so that an interrupted restore can be repeated. */
async function restoreBatch(run: Run, batchKey: string, states: readonly RestoreState[]): Promise<void> {
  const { home } = run.context;
  const transfer = new BatchTransfer(getBatchDirectory(home, batchKey));
  await runSharedStep(
    states.filter(({ entry }) => entry.positions.length > 0),
    async (active) => {
      await run.assertDshStopped();
      const workspaces = await WorkspaceDocument.read(home);
      workspaces?.insertSessions(
        active.flatMap(({ entry: { id, positions } }) => positions.map((position) => ({ ...position, id }))),
      );
      await workspaces?.save();
    },
  );
  await runSharedStep(
    states.filter(({ entry }) => entry.files.some(({ recordIndex }) => recordIndex !== undefined)),
    async (active) => {
      await run.assertDshStopped();
      await insertRecords(
        home,
        active.map(({ entry }) => entry),
      );
    },
  );
  await runGuardedSteps(run, states, async ({ entry }) => {
    await assertOriginsAvailable(home, entry);
    for (const file of entry.files.toReversed()) await restoreFile(home, transfer, file);
  });
  // Without the flush a power cut may leave an entry in the trash, from where it can be restored again.
  await transfer.flush().catch(() => undefined);
  await recoverBatch(home, batchKey).catch(() => undefined);
}

async function restoreFile(
  home: string,
  transfer: BatchTransfer,
  { path, name, recordIndex }: TrashedFile,
): Promise<void> {
  const origin = join(home, path);
  if (recordIndex !== undefined || doesPathExist(origin)) return transfer.removePart(name);
  await ensureDirectory(dirname(origin));
  await transfer.moveOut(origin, name);
}

/** DSH rebuilds any record, so one is skipped if the cache is gone or malformed, has a newer one, or ours is damaged. */
async function insertRecords(home: string, entries: readonly TrashEntry[]): Promise<void> {
  const cache = await tryScanSharedCache(home);
  if (!cache) return;
  const presentIds = new Set(cache.records.map(({ id }) => id));
  const insertions = entries
    .filter(({ id }) => !presentIds.has(id))
    .flatMap(({ id, files }) =>
      files.flatMap(({ recordIndex, location }) =>
        recordIndex === undefined ? [] : { id, recordIndex, file: join(home, location) },
      ),
    )
    .sort((a, b) => a.recordIndex - b.recordIndex);
  const members: TableMember[] = [...cache.records];
  for (const { id, recordIndex, file } of insertions)
    if (isRecordOf(id, await readFile(file, 'utf8'))) members.splice(recordIndex, 0, file);
  if (members.length > cache.records.length) await rewriteSharedCache(cache, members);
}

function isRecordOf(id: string, member: string): boolean {
  try {
    return Object.hasOwn(JSON.parse(`{${member}}`) as object, id);
  } catch {
    return false;
  }
}
