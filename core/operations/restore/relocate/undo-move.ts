import { join, posix } from 'node:path';
import { LogError, toFailure } from '../../../base/errors/failure.ts';
import type { FileResult } from '../../../base/errors/records.ts';
import { parseCwdJson } from '../../../dsh/format/header-cwd.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { WorkspaceDocument } from '../../../dsh/home/workspace-document.ts';
import {
  readRecordText,
  retargetRecord,
  writeRecordText,
} from '../../../dsh/projection-cache/retarget-record.ts';
import {
  describeSessionMove,
  type MoveRecord,
  readMoveRecords,
  type SessionMove,
} from '../../../store/history/move-records.ts';
import { createFileResult } from '../../../store/run-log/results.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { guardSessions } from '../../../transaction/guard/session-guard.ts';
import { getRelocatedPath, inspectSession, relocateSession } from './relocate-session.ts';

/** Undoes `moves`, keeping the turns and vacuums added since, and reports a result for each. */
export async function undoSessionMoves(run: Run, moves: readonly SessionMove[]): Promise<void> {
  const groupLogs = (): Map<string, LogEntry[]> =>
    Map.groupBy(run.listing.logs, ({ path }) => posix.dirname(path));
  let logsByDirectory: Map<string, LogEntry[]> | undefined;
  for (const sessionMoves of Map.groupBy(moves, ({ path }) => path).values()) {
    let directory: string | undefined;
    let undoneIndex: number | undefined;
    for (const move of sessionMoves.toSorted((a, b) => b.index - a.index)) {
      if (run.isStopped) return;
      // This run may have restored a vacuum of the session, or undone its later move.
      if (run.shouldApply && (!logsByDirectory || directory !== undefined)) await run.refresh();
      if (!logsByDirectory || directory !== undefined) logsByDirectory = groupLogs();
      try {
        if (!move.isNewest && undoneIndex !== move.index + 1)
          throw new LogError(
            'later-move',
            `the session was moved again afterwards; undo that first with "restore --session ${move.id}"`,
          );
        const path = directory ?? move.path;
        const { result, destination } = await undoMove(run, move, path, logsByDirectory.get(path) ?? []);
        [directory, undoneIndex] = [run.shouldApply ? destination : undefined, move.index];
        run.reportResult(result);
      } catch (error) {
        run.reportResult(createFileResult(move, toFailure(error)));
      }
    }
  }
}

async function undoMove(
  run: Run,
  move: SessionMove,
  path: string,
  logs: readonly LogEntry[],
): Promise<{ result: FileResult; destination: string }> {
  const { home } = run.context;
  const [newest, ...older] = logs.toSorted((a, b) => b.version - a.version);
  const records = await readMoveRecords(join(home, path));
  const record = records[move.index];
  if (!newest || record?.run !== move.run)
    throw new LogError('session-missing', `${path} no longer holds the log that was moved`);
  const session = { path, logs: [newest, ...older] as const };
  const { fromProject: project, fromCwdJson: toCwdJson, headerFrames } = record;
  const fromCwdJson = await inspectSession(run, session, project);
  if (run.shouldApply) {
    await using _guard = await guardSessions(run, [{ path }]);
    await relocateSession(run, session, {
      project,
      fromCwdJson,
      toCwdJson,
      headerFrames,
      // Before the commit deletes the record, so that an interrupted undo can be repeated.
      async prepareCommit() {
        await restoreWorkspaces(home, move.id, record);
        await restoreCacheRecord(home, newest, record);
        return records.slice(0, move.index);
      },
    });
  }
  const destination = getRelocatedPath(session, project);
  const result = createFileResult(
    { ...newest, path: move.path },
    {
      status: run.shouldApply ? 'restored' : 'would-restore',
      message: `moved back to ${destination}`,
      cwd: parseCwdJson(toCwdJson),
      undoes: [describeSessionMove(move)],
    },
  );
  return { result, destination };
}

async function restoreWorkspaces(
  home: string,
  id: string,
  { positions, addedWorkspaceId }: MoveRecord,
): Promise<void> {
  const workspaces = await WorkspaceDocument.read(home);
  if (!workspaces) return;
  workspaces.removeSessions(new Set([id]), 'workspaces');
  workspaces.insertSessions(positions.map((position) => ({ ...position, id })));
  if (addedWorkspaceId !== undefined) workspaces.removeUnusedWorkspace(addedWorkspaceId);
  await workspaces.save();
}

async function restoreCacheRecord(
  home: string,
  { id, size }: LogEntry,
  { cache, fromCwdJson, toCwd }: MoveRecord,
): Promise<void> {
  const text = await readRecordText(home, id);
  if (text === undefined) return;
  const fromCwd = parseCwdJson(fromCwdJson);
  const isUnchanged = cache?.logBytes === size && text === retargetRecord(cache.text, fromCwd, toCwd);
  const restored = isUnchanged ? cache.text : retargetRecord(text, toCwd, fromCwd);
  if (restored !== undefined) await writeRecordText(home, id, restored);
}
