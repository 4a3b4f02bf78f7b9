import { type Failure, UsageError } from '../../base/errors/failure.ts';
import type { RunReport } from '../../base/errors/records.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { isRestrictedSelection, type Selection } from '../../dsh/home/select.ts';
import { type SessionNode, SessionTree } from '../../dsh/home/session-tree.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { checkNotInDatabase } from '../../transaction/guard/eligibility.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { listQuarantineEntries } from '../../transaction/quarantine/list.ts';
import { listTrashEntries } from '../../transaction/trash/list.ts';
import { moveToTrash, type TrashItem } from '../../transaction/trash/move-to-trash.ts';
import { LogAnalyzer } from '../doctor/log-analyzer.ts';
import { performRun } from '../runner/perform-run.ts';

export interface DeleteRequest extends Selection {
  readonly shouldApply: boolean;
}

/** Moves the selected sessions and their subagent and side descendants to the trash. One result per session. */
export async function runDelete(context: RunContext, request: DeleteRequest): Promise<RunReport> {
  if (!isRestrictedSelection(request)) throw new UsageError('Name the sessions to delete.');
  return performRun(context, { operation: 'delete', shouldApply: request.shouldApply }, async (run) => {
    const tree = await SessionTree.read(run.listing.logs);
    await assertNotRemoved(run, request.sessions ?? []);
    const roots = tree.selectSessions(request).filter((root) => {
      const failure = findDatabaseConflict(tree, root);
      if (failure) run.reportResult(createFileResult({ ...root.logs[0], path: root.path }, failure));
      return !failure;
    });
    const sessions = tree.collectSubtrees(roots);
    const titles = await readTitles(run, sessions);
    const deletedIds = new Set(sessions.map(({ id }) => id));
    const items = new Map<SessionNode, TrashItem>();
    for (const session of sessions) {
      const { path, logs, header, parentId } = session;
      const relation = `${header?.origin} session of ${parentId}`;
      const message = parentId && (deletedIds.has(parentId) ? relation : `${relation}, which is not deleted`);
      items.set(session, {
        target: { ...logs[0], path },
        kind: 'session',
        why: 'requested',
        parentId,
        evidence: logs,
        prerequisites: tree.listChildren(session).flatMap((child) => items.get(child) ?? []),
        resultFields: { title: titles.get(logs[0]), cwd: header?.cwd, message },
      });
    }
    if (run.isStopped) return;
    for (const result of await moveToTrash(run, [...items.values()])) run.reportResult(result);
  });
}

/** A repeated `delete a-1` must not treat the id as a prefix, and delete `a-10`. */
async function assertNotRemoved(
  { context: { home }, listing }: Run,
  queries: readonly string[],
): Promise<void> {
  const liveIds = new Set(listing.logs.map(({ id }) => id));
  const entriesByStore = {
    trash: (await listTrashEntries(home)).filter(({ kind }) => kind === 'session'),
    quarantine: await listQuarantineEntries(home),
  };
  for (const [store, entries] of Object.entries(entriesByStore)) {
    const entry = entries.find(({ id }) => !liveIds.has(id) && queries.includes(id));
    if (entry) throw new UsageError(`Session "${entry.id}" is already in the ${store}.`);
  }
}

/** Removing the file would not remove the session from DSH. One such descendant keeps the whole tree. */
const findDatabaseConflict = (tree: SessionTree, root: SessionNode): Failure | undefined =>
  tree
    .collectSubtrees([root])
    .map(({ logs }) => checkNotInDatabase(logs[0]))
    .findLast(Boolean);

/** For a preview only, because a title may require reading the whole log. */
async function readTitles(
  run: Run,
  sessions: readonly SessionNode[],
): Promise<Map<LogEntry, string | undefined>> {
  const logs = run.shouldApply ? [] : sessions.map((session) => session.logs[0]);
  const analyses = await new LogAnalyzer(run).analyzeLogs(logs, () => true);
  return new Map(analyses.map(({ log, listed }) => [log, listed?.title ?? undefined]));
}
