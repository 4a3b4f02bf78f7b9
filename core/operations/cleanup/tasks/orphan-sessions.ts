/** Finds the subagent and side sessions that DSH would have deleted with their parent. */
import { posix } from 'node:path';
import { createFailure, type Failure } from '../../../base/errors/failure.ts';
import { groupWithYield, iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { findUnknownHeaderFields, type Header } from '../../../dsh/format/header.ts';
import { getLineage, isDeletedWithParent } from '../../../dsh/format/lineage.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { readWorkspaceState } from '../../../dsh/home/workspace-file.ts';
import { openLogFile } from '../../../dsh/log/log-file.ts';
import { readHeader } from '../../../dsh/log/read-header.ts';
import { checkLiveWindow, checkNotInDatabase } from '../../../transaction/guard/eligibility.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { findExistingSessions } from '../candidates/session-directories.ts';
import type { CleanupCandidate, CleanupExclusion, CleanupTask } from '../candidates/task.ts';

/** A session that DSH deletes with its parent. */
interface ChildSession {
  readonly id: string;
  readonly path: string;
  readonly parentId: string;
  readonly cwd: string | undefined;
  /** Every generation. */
  readonly logs: readonly LogEntry[];
}

export const orphanSessions: CleanupTask = {
  name: 'orphan-sessions',
  description: 'subagent and side sessions whose parent no longer exists',

  async findCandidates(run, isSelected) {
    const { children, headerIds } = await readChildSessions(run);
    if (children.length === 0) return { candidates: [], exclusions: [] };
    const existingSessions = await findExistingSessions(run);
    const workspace = await readWorkspaceState(run.context.home);
    const checkSession = ({ id, logs }: ChildSession): Failure | undefined => {
      if (workspace.error)
        return createFailure('references-unknown', 'it may be pinned: workspace.json cannot be read');
      if (workspace.pinnedIds.has(id)) return createFailure('not-redundant', `${id} is pinned in DSH`);
      return logs.map((log) => checkNotInDatabase(log) ?? checkLiveWindow(run.context, log)).find(Boolean);
    };

    const childrenByParent = Map.groupBy(children, ({ parentId }) => parentId);
    const doesExist = (id: string): boolean => existingSessions.ids.has(id) || headerIds.has(id);
    // Iterating a Set also visits what is added meanwhile, so each parent precedes its children.
    const orphans = new Set(children.filter(({ parentId }) => !doesExist(parentId)));
    for (const { id } of orphans) for (const child of childrenByParent.get(id) ?? []) orphans.add(child);

    const candidates = new Map<ChildSession, CleanupCandidate>();
    const exclusions: CleanupExclusion[] = [];
    // A session goes only after its children: with their parent in the trash they would not count as orphans.
    for (const session of [...orphans].reverse()) {
      const { id, path, parentId, cwd, logs } = session;
      const size = logs.reduce((sum, log) => sum + log.size, 0);
      const target = { id, path, size, modifiedAt: Math.max(...logs.map(({ modifiedAt }) => modifiedAt)) };
      if (!isSelected(target)) continue;
      const ownChildren = childrenByParent.get(id) ?? [];
      const retainedChild = ownChildren.find((child) => !candidates.has(child));
      const failure =
        existingSessions.failure ??
        checkSession(session) ??
        (retainedChild && createFailure('not-redundant', `its child ${retainedChild.id} is not removed`));
      if (failure) exclusions.push({ target, failure });
      else
        candidates.set(session, {
          target,
          kind: 'session',
          reason: `its parent ${parentId} ${doesExist(parentId) ? 'is an orphan' : 'no longer exists'}`,
          evidence: logs,
          prerequisitePaths: ownChildren.map((child) => child.path),
          resultFields: { cwd },
        });
    }
    return { candidates: [...candidates.values()], exclusions };
  },
};

/** `headerIds` are the ids in all readable headers: a misnamed directory does not make its session absent. */
async function readChildSessions(run: Run): Promise<{ children: ChildSession[]; headerIds: Set<string> }> {
  const children: ChildSession[] = [];
  const headerIds = new Set<string>();
  const logsByDirectory = await groupWithYield(run.listing.logs, ({ path }) => posix.dirname(path));
  for await (const [path, logs] of iterateWithYield(logsByDirectory)) {
    if (run.isStopped) return { children: [], headerIds };
    const log = logs.find(({ version, newestVersion }) => version === newestVersion);
    const header = log && tryReadHeader(log);
    if (!header) continue;
    headerIds.add(header.id);
    const lineage = getLineage(header);
    // An unknown field may come from a newer DSH, and change what the lineage means.
    if (header.id !== log.id || findUnknownHeaderFields(header).length > 0) continue;
    if (lineage.parentSession !== undefined && isDeletedWithParent(lineage))
      children.push({ id: log.id, path, parentId: lineage.parentSession, cwd: header.cwd, logs });
  }
  return { children, headerIds };
}

/** A session without a readable header is never a candidate, and still counts as a parent by its directory. */
function tryReadHeader(log: LogEntry): Header | undefined {
  try {
    using file = openLogFile(log);
    return readHeader(file).header;
  } catch {
    return undefined;
  }
}
