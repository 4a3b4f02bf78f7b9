import { join, posix } from 'node:path';
import { toError, toFailure, UsageError } from '../../base/errors/failure.ts';
import type { RunReport } from '../../base/errors/records.ts';
import { isRestrictedSelection, type Selection, selectItems } from '../../dsh/home/select.ts';
import { SessionTree } from '../../dsh/home/session-tree.ts';
import { findStrayLogs } from '../../dsh/home/stray-logs.ts';
import { performRun } from '../runner/perform-run.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { checkNotInDatabase } from '../../transaction/guard/eligibility.ts';
import { computeTreeSize } from '../../transaction/quarantine/file-trees.ts';
import { moveEntry } from '../../transaction/quarantine/move.ts';

export interface QuarantineRequest extends Selection {
  readonly shouldApply: boolean;
}

function describeChildren(tree: SessionTree, path: string): string | undefined {
  const count = tree.collectSubtrees(tree.sessions.filter((session) => session.path === path)).length - 1;
  if (count <= 0) return undefined;
  const subject =
    count === 1 ? '1 subagent or side session stays' : `${count} subagent or side sessions stay`;
  return `its ${subject} in place, and "clean" removes none while the parent is in the quarantine`;
}

/** Moves the directories of the selected sessions, and the selected stray files, out of `sessions/`. */
export async function runQuarantine(context: RunContext, request: QuarantineRequest): Promise<RunReport> {
  if (!isRestrictedSelection(request))
    throw new UsageError('Name the session or the stray file to quarantine.');
  return performRun(context, { operation: 'quarantine', shouldApply: request.shouldApply }, async (run) => {
    const { logs } = run.listing;
    const strays = await findStrayLogs(context.home);
    const tree = await SessionTree.read(logs);
    const processedPaths = new Set<string>();
    for (const item of selectItems([...logs, ...strays], request)) {
      const isStray = !('revision' in item);
      const path = isStray ? item.path : posix.dirname(item.path);
      if (run.isStopped || processedPaths.has(path)) continue;
      processedPaths.add(path);
      try {
        const ineligible = checkNotInDatabase(item);
        if (ineligible) throw toError(ineligible);
        const bytesBefore = await computeTreeSize(join(context.home, path));
        if (run.shouldApply)
          await moveEntry(run, { id: item.id, path, why: isStray ? 'stray-file' : 'requested', logs: [] });
        run.reportResult(
          createFileResult(item, {
            status: run.shouldApply ? 'quarantined' : 'would-quarantine',
            bytesBefore,
            message: isStray ? undefined : describeChildren(tree, path),
          }),
        );
      } catch (error) {
        run.reportResult(createFileResult(item, toFailure(error)));
      }
    }
  });
}
