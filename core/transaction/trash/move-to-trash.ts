/** Moves files, directories and cache records to the trash, as one batch with one manifest. */
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LogError, toFailure } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { ensureDirectory, inheritOwner, writeFileDurably } from '../../base/fs/durable.ts';
import { writeNewFile } from '../../dsh/home/replace-storage-file.ts';
import { readRange, rewriteSharedCache, type SharedCache } from '../../dsh/projection-cache/cache-records.ts';
import type { ByteRange } from '../../dsh/projection-cache/record-scanner.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../guard/run.ts';
import { assertLogsUnchanged } from '../guard/session-guard.ts';
import { doesPathExist } from '../quarantine/file-trees.ts';
import { allocateMoveOrder } from '../quarantine/move.ts';
import { createEntryKey } from '../quarantine/recover.ts';
import { filterActive, runGuardedSteps, runSharedStep } from './guarded-steps.ts';
import { getBatchDirectory, MANIFEST_NAME, type TrashManifest, type TrashPart } from './manifest.ts';
import { type PlannedItem, planItems, type TrashItem, type TrashPlan } from './plan-items.ts';
import { BatchTransfer, recoverBatch } from './transfer.ts';

export type { TrashItem };

/**
 * Resolves to one result for each of `requests`, in order, which the caller reports. A dry run only measures. A
 * failure affects only its own item. Never rejects.
 */
export async function moveToTrash(run: Run, requests: readonly TrashItem[]): Promise<FileResult[]> {
  let plan: TrashPlan;
  try {
    plan = await planItems(run.context.home, requests);
  } catch (error) {
    return requests.map(({ target }) => createFileResult(target, toFailure(error)));
  }
  const lateFailures = run.shouldApply ? await applyPlan(run, plan) : undefined;
  return plan.states.map((state) => {
    const { target, resultFields } = state.request;
    if (state.failure) return createFileResult(target, state.failure);
    const bytes = state.item?.bytes ?? 0;
    return createFileResult(target, {
      ...resultFields,
      ...lateFailures?.get(state),
      status: run.shouldApply ? 'trashed' : 'would-trash',
      bytesBefore: bytes,
      bytesAfter: 0,
      keptBytes: bytes,
      trashedBytes: bytes,
    });
  });
}

type LateFailures = Map<PlannedItem, Pick<FileResult, 'reason' | 'message'>>;

const listParts = ({ item }: PlannedItem): readonly TrashPart[] => item?.parts ?? [];
const isRecordPart = ({ recordIndex }: TrashPart): boolean => recordIndex !== undefined;

/** DSH's files are edited last: it ignores ids and cache records that have no session, so a crash is harmless. */
async function applyPlan(run: Run, { states, sharedCache, workspaces }: TrashPlan): Promise<LateFailures> {
  const { home, now } = run.context;
  const [movedAt, order] = [now(), allocateMoveOrder(run)];
  const batchKey = createEntryKey(movedAt, run.id, order);
  const transfer = new BatchTransfer(getBatchDirectory(home, batchKey));
  await runSharedStep(states, async (active) => {
    const items = active.flatMap(({ item }) => item ?? []);
    const manifest: TrashManifest = { format: 1, run: run.id, movedAt, order, items };
    await ensureDirectory(transfer.directory);
    await writeFileDurably(join(transfer.directory, MANIFEST_NAME), `${JSON.stringify(manifest)}\n`);
  });

  const statesByRequest = new Map(states.map((state) => [state.request, state]));
  await runGuardedSteps(run, states, async (state) => {
    const { evidence = [], prerequisites = [] } = state.request;
    const failed = prerequisites.find((request) => statesByRequest.get(request)?.failure);
    if (failed)
      throw new LogError('io-error', `${failed.target.path} must go first, and was not moved to the trash`);
    await assertLogsUnchanged(evidence);
    await moveFiles(
      home,
      transfer,
      listParts(state).filter((part) => !isRecordPart(part)),
    );
  });

  const lateFailures: LateFailures = new Map();
  /** An item that is still in the trash after `step` fails keeps its status, and gets the failure's reason. */
  const runFollowUp = async (affected: readonly PlannedItem[], step: () => Promise<void>): Promise<void> => {
    if (affected.length === 0) return;
    await step().catch((error: unknown) => {
      const failure = toFailure(error);
      for (const state of affected) {
        if (doesPathExist(join(transfer.directory, state.item?.parts[0].name ?? '')))
          lateFailures.set(state, {
            reason: failure.reason,
            message: `it is in the trash, but ${failure.message}`,
          });
        else state.failure = failure;
      }
    });
  };
  const moved = filterActive(states);
  await runFollowUp(moved, () => transfer.flush());
  const listed = moved.filter(({ item }) => item?.positions);
  await runFollowUp(listed, async () => {
    await run.assertDshStopped();
    workspaces?.removeSessions(new Set(listed.map(({ request }) => request.target.id)));
    await workspaces?.save();
  });
  const cached = filterActive(moved).filter((state) => listParts(state).some(isRecordPart));
  await runFollowUp(cached, () =>
    extractRecords(
      run,
      sharedCache as SharedCache,
      transfer.directory,
      cached.flatMap(listParts).filter(isRecordPart),
    ),
  );
  await recoverBatch(home, batchKey).catch(() => undefined);
  return lateFailures;
}

/** Moves all of `parts`, or moves back those that it had moved. */
async function moveFiles(home: string, transfer: BatchTransfer, parts: readonly TrashPart[]): Promise<void> {
  await using rollback = new AsyncDisposableStack();
  let canRollBack = true;
  for (const { path, name } of parts) {
    // Registered before the move, since a rename can take effect and still report an error.
    rollback.defer(async () => {
      // The first part must stay while a later one does, or that one would no longer be listed.
      if (canRollBack && doesPathExist(join(transfer.directory, name)))
        await transfer.moveOut(join(home, path), name).catch(() => (canRollBack = false));
    });
    await transfer.moveIn(join(home, path), name);
  }
  rollback.move();
}

/** Copies each record to its own file, then rewrites the shared cache once without them. */
async function extractRecords(
  run: Run,
  cache: SharedCache,
  directory: string,
  parts: readonly TrashPart[],
): Promise<void> {
  await using rollback = new AsyncDisposableStack();
  {
    await using handle = await open(cache.file);
    for (const { name, recordIndex = 0 } of parts) {
      const location = rollback.adopt(join(directory, name), (path) => rm(path, { force: true }));
      const content = readRange(handle, cache.records[recordIndex] as ByteRange);
      await writeNewFile(location, content);
      await inheritOwner(location);
    }
  }
  await run.assertDshStopped();
  // The rewrite can fail after its rename, when these files are the only copies.
  rollback.move();
  const extractedIndexes = new Set(parts.map(({ recordIndex }) => recordIndex));
  await rewriteSharedCache(
    cache,
    cache.records.filter((_, index) => !extractedIndexes.has(index)),
  );
}
