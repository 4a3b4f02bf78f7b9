import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { removeWithRetry } from '../../base/fs/durable.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { selectItems, type Selection } from '../../dsh/home/select.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { toFailure, LogError } from '../../base/errors/failure.ts';
import type { RunReport } from '../../base/errors/records.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import { findDamageBeyondParity } from '../doctor/damage-beyond-parity.ts';
import { performRun } from '../runner/perform-run.ts';
import {
  getParityPath,
  type HistoryEntry,
  getOriginalPath,
  getRecordPath,
} from '../../store/history/entries.ts';
import { findBackups, type BackupFiles } from '../../store/history/backups.ts';
import { recordForgottenSavings } from '../../store/history/forgotten-savings.ts';
import { removeIfEmpty } from '../../store/history/transfer-entries.ts';

export interface ForgetRequest extends Selection {
  readonly shouldApply: boolean;
  /** After `originals`, repairs cannot be undone. After `everything`, neither can vacuums. */
  readonly what: 'originals' | 'everything';
  /** Also delete a file that may be the only copy of some turns. */
  readonly force?: boolean;
}

/** Deletes the undo data of the selected logs, except a log's current parity and the plugin's originals. */
export function runForget(context: RunContext, request: ForgetRequest): Promise<RunReport> {
  const plan = { operation: 'forget', shouldApply: request.shouldApply, dshRequirement: 'none' } as const;
  return performRun(context, plan, async (run) => {
    const backups = (await findBackups(run.listing, run.history)).map((files) => ({
      ...files.summary,
      files,
    }));
    const selectedBackups = selectItems(backups, request);
    const pathsWithOriginals = new Set(
      selectedBackups.filter(({ originalBytes }) => originalBytes > 0).map(({ path }) => path),
    );
    // The original of a damaged log may be the only intact copy of its turns.
    const damagedPaths = await findDamageBeyondParity(
      run,
      request.force ? [] : run.listing.logs.filter(({ path }) => pathsWithOriginals.has(path)),
    );
    for await (const { id, path, files } of iterateWithYield(selectedBackups)) {
      const pathsToDelete = listFilesToDelete(files, request.what);
      if (run.isStopped || pathsToDelete.length === 0) continue;
      try {
        if ((files.summary.holdsOnlyCopy || damagedPaths.has(path)) && !request.force) {
          const advice = 'Add --force to delete it anyway';
          throw new LogError(
            'only-copy',
            `a file kept for ${path} may be the only copy of some turns. ${advice}`,
          );
        }
        const bytesBefore = pathsToDelete.reduce((sum, file) => sum + statSync(file).size, 0);
        if (run.shouldApply) {
          // Only a displayed total depends on this, and `forget` must work on a full disk.
          if (files.summary.logExists)
            await recordForgottenSavings(files.entries, pathsToDelete).catch(() => undefined);
          await removeFiles(pathsToDelete);
        }
        run.reportResult(
          createFileResult(
            { id, path },
            { status: run.shouldApply ? 'removed' : 'would-remove', bytesBefore, bytesAfter: 0 },
          ),
        );
      } catch (error) {
        run.reportResult(createFileResult({ id, path }, toFailure(error)));
      }
    }
  });
}

async function removeFiles(paths: readonly string[]): Promise<void> {
  for (const path of paths) await removeWithRetry(path);
  for (const directory of new Set(paths.map(dirname))) await removeIfEmpty(directory);
}

/** Oldest first, so that the operations that remain after an interruption can still be undone. */
function listFilesToDelete({ summary, entries }: BackupFiles, what: ForgetRequest['what']): string[] {
  // Without a repair's original, neither it nor any older vacuum can be undone.
  const repairIndex = entries.findIndex(({ kind, state }) => kind === 'repair' && state === 'undo');
  const unreachableEntries = new Set(repairIndex < 0 ? [] : entries.slice(repairIndex));
  const currentParity = summary.logExists ? entries.find(({ hasParity }) => hasParity) : undefined;
  const newest = entries.find(({ kind }) => kind !== 'rebuild');
  const shouldDeleteRecord = (entry: HistoryEntry): boolean => {
    // This record excludes a restored session from automatic runs.
    if (summary.logExists && entry === newest && entry.kind === 'restore') return false;
    return (
      what === 'everything' ||
      entry.state === 'spent' ||
      entry.kind === 'rebuild' ||
      unreachableEntries.has(entry)
    );
  };
  return entries.toReversed().flatMap((entry) => {
    if (entry.state === 'pending') return [];
    return [
      entry.state && shouldDeleteRecord(entry) && getRecordPath(entry, entry.state),
      entry.hasOriginal && getOriginalPath(entry),
      entry.hasParity && entry !== currentParity && getParityPath(entry),
    ].filter((path) => typeof path === 'string');
  });
}
