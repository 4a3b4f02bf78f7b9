import { toFailure } from '../../base/errors/failure.ts';
import type { RunReport } from '../../base/errors/records.ts';
import { type Selection, selectItems } from '../../dsh/home/select.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { listQuarantineEntries } from '../../transaction/quarantine/list.ts';
import { purgeQuarantineEntry } from '../../transaction/quarantine/recover.ts';
import { purgeEntry } from '../../transaction/trash/expiry.ts';
import { listTrashEntries } from '../../transaction/trash/list.ts';
import { recoverTrash } from '../../transaction/trash/transfer.ts';
import { performRun } from '../runner/perform-run.ts';

/** Without a selection or `keys`, everything in `what` is deleted. `paths` are those of the preview's results. */
export interface EmptyRequest extends Selection {
  readonly shouldApply: boolean;
  readonly what: 'trash' | 'quarantine';
  /** Delete only the entries with these keys. Unknown keys are ignored. */
  readonly keys?: readonly string[];
}

interface StoredItem {
  readonly key: string;
  readonly id: string;
  /** Where the item is now. Unlike the original path, this is unique. */
  readonly path: string;
  readonly originalPath: string;
  readonly bytes: number;
  readonly purge: () => Promise<void>;
}

async function listStoredItems(
  { context: { home } }: Run,
  what: EmptyRequest['what'],
): Promise<StoredItem[]> {
  if (what === 'trash') {
    return (await listTrashEntries(home)).map((entry) => ({
      ...entry,
      path: entry.files[0].location,
      originalPath: entry.path,
      purge: () => purgeEntry(home, entry),
    }));
  }
  return (await listQuarantineEntries(home))
    .filter(({ isQuarantined }) => isQuarantined)
    .map((entry) => ({
      ...entry,
      path: entry.location,
      originalPath: entry.path,
      purge: () => purgeQuarantineEntry(home, entry.key),
    }));
}

/** Permanently deletes entries of the trash or the quarantine. DSH may be running. */
export function runEmpty(context: RunContext, request: EmptyRequest): Promise<RunReport> {
  const plan = { operation: 'empty', shouldApply: request.shouldApply, dshRequirement: 'none' } as const;
  return performRun(context, plan, async (run) => {
    const keys = request.keys && new Set(request.keys);
    for (const item of selectItems(await listStoredItems(run, request.what), request)) {
      if (run.isStopped) break;
      if (keys && !keys.has(item.key)) continue;
      const identity = { id: item.id, path: item.path, size: item.bytes };
      try {
        if (run.shouldApply) await item.purge();
        const status = run.shouldApply ? 'removed' : 'would-remove';
        run.reportResult(
          createFileResult(identity, { status, message: `from ${item.originalPath}`, bytesAfter: 0 }),
        );
      } catch (error) {
        run.reportResult(createFileResult(identity, toFailure(error)));
      }
    }
    if (run.shouldApply) await recoverTrash(context.home);
  });
}
