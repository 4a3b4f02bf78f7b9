import { randomUUID } from 'node:crypto';
import { realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { LogError, toFailure, UsageError } from '../../base/errors/failure.ts';
import type { FileResult, RunReport } from '../../base/errors/records.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { encodeProjectDirectoryName } from '../../dsh/format/directory-names.ts';
import { parseCwdJson } from '../../dsh/format/header-cwd.ts';
import { isRestrictedSelection, type Selection } from '../../dsh/home/select.ts';
import { type SessionNode, SessionTree } from '../../dsh/home/session-tree.ts';
import { WorkspaceDocument } from '../../dsh/home/workspace-document.ts';
import {
  readRecordText,
  retargetRecord,
  writeRecordText,
} from '../../dsh/projection-cache/retarget-record.ts';
import { type MoveRecord, readMoveRecords } from '../../store/history/move-records.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { guardSessions } from '../../transaction/guard/session-guard.ts';
import { allocateMoveOrder } from '../../transaction/quarantine/move.ts';
import { getRelocatedPath, inspectSession, relocateSession } from '../restore/relocate/relocate-session.ts';
import { performRun } from '../runner/perform-run.ts';

export interface MoveRequest extends Selection {
  readonly shouldApply: boolean;
  /** The project directory, as an absolute path. */
  readonly to: string;
}

interface Destination {
  readonly cwd: string;
  readonly exists: boolean;
}

/**
 * Attaches the selected sessions to another project directory, with the subagent and side descendants that share
 * their `cwd`. One result per session, whose `path` is the session's directory before the move.
 */
export async function runMove(context: RunContext, request: MoveRequest): Promise<RunReport> {
  if (!isRestrictedSelection(request)) throw new UsageError('Name the sessions to move.');
  const destination = await resolveDestination(request.to);
  return performRun(context, { operation: 'move', shouldApply: request.shouldApply }, async (run) => {
    const tree = await SessionTree.read(run.listing.logs);
    const sessions = tree.collectSubtrees(
      tree.selectSessions(request),
      (child, parent) => child.header?.cwd === parent.header?.cwd,
    );
    const mover = new SessionMover(run, destination);
    for (const session of sessions) {
      if (run.isStopped) return;
      const fields = await mover.moveSession(session).catch(toFailure);
      run.reportResult(
        createFileResult({ ...session.logs[0], path: session.path }, { cwd: session.header?.cwd, ...fields }),
      );
    }
  });
}

/** DSH identifies a workspace by its real path. */
async function resolveDestination(to: string): Promise<Destination> {
  if (!isAbsolute(to) || /\p{Cc}/u.test(to))
    throw new UsageError(
      `The destination must be an absolute path without control characters, but is ${JSON.stringify(to)}.`,
    );
  const cwd = await ignoreNotFound(realpath(to));
  if (cwd !== undefined && !(await stat(cwd)).isDirectory())
    throw new UsageError(`The destination ${to} is not a directory.`);
  return { cwd: cwd ?? resolve(to), exists: cwd !== undefined };
}

class SessionMover {
  readonly #run: Run;
  readonly #destination: Destination;
  readonly #project: string;
  readonly #claimedPaths = new Set<string>();
  /** The id of the destination's workspace, if this run has to add one. */
  readonly #newWorkspaceId = randomUUID();

  constructor(run: Run, destination: Destination) {
    this.#run = run;
    this.#destination = destination;
    this.#project = encodeProjectDirectoryName(destination.cwd);
  }

  async moveSession(session: SessionNode): Promise<Pick<FileResult, 'status' | 'reason' | 'message'>> {
    const run = this.#run;
    const { cwd, exists } = this.#destination;
    const path = getRelocatedPath(session, this.#project);
    const fromCwdJson = await inspectSession(run, session, this.#project);
    if (path === session.path && parseCwdJson(fromCwdJson) === cwd) {
      // Completes a move that was interrupted before it updated DSH's files.
      const record = run.shouldApply
        ? (await readMoveRecords(join(run.context.home, path))).at(-1)
        : undefined;
      if (record?.toCwd === cwd) await this.#updateDshFiles(session, record);
      return { status: 'nothing-to-move', message: `it is already attached to ${cwd}` };
    }
    if (this.#claimedPaths.has(path))
      throw new LogError(
        'destination-exists',
        `another directory of this session is moved to ${path}`,
        'move-refused',
      );
    this.#claimedPaths.add(path);
    const message = `to ${cwd}${exists ? '' : ', which does not exist: create it before you continue the session'}`;
    if (!run.shouldApply) return { status: 'would-move', message };

    await using _guard = await guardSessions(run, [session]);
    const record = await this.#relocate(session, fromCwdJson);
    try {
      await this.#updateDshFiles(session, record);
      return { status: 'moved', message };
    } catch (error) {
      const failure = toFailure(error);
      return {
        status: 'moved',
        reason: failure.reason,
        message: `it was moved, but ${failure.message}; repeat the command`,
      };
    }
  }

  async #relocate(session: SessionNode, fromCwdJson: string | undefined): Promise<MoveRecord> {
    const run = this.#run;
    const { home, now } = run.context;
    const { cwd } = this.#destination;
    const records = await readMoveRecords(join(home, session.path));
    const workspaces = await WorkspaceDocument.read(home);
    const positions = workspaces?.findPositions(new Set([session.id])).get(session.id) ?? [];
    const cacheText = await readRecordText(home, session.id);
    const workspaceId = workspaces?.findWorkspace(cwd) ?? this.#newWorkspaceId;
    await relocateSession(run, session, {
      project: this.#project,
      fromCwdJson,
      toCwdJson: JSON.stringify(cwd),
      headerFrames: {},
      prepareCommit: ({ headerFrames, logBytes }) => {
        records.push({
          format: 1,
          run: run.id,
          movedAt: now(),
          order: allocateMoveOrder(run),
          fromProject: session.path.split('/')[1] as string,
          fromCwdJson,
          toCwd: cwd,
          headerFrames,
          positions: positions.filter(({ list }) => workspaces?.isWorkspace(list)),
          addedWorkspaceId: workspaceId === this.#newWorkspaceId ? workspaceId : undefined,
          cache: cacheText === undefined ? undefined : { text: cacheText, logBytes },
        });
        return Promise.resolve(records);
      },
    });
    return records.at(-1) as MoveRecord;
  }

  /** Idempotent. DSH lists subagent and side sessions under their parent, and not in a workspace. */
  async #updateDshFiles(
    { id, parentId }: SessionNode,
    { fromCwdJson, addedWorkspaceId }: MoveRecord,
  ): Promise<void> {
    const { home, now } = this.#run.context;
    const { cwd, exists } = this.#destination;
    const cacheText = await readRecordText(home, id);
    const retargeted = cacheText && retargetRecord(cacheText, parseCwdJson(fromCwdJson), cwd);
    if (retargeted) await writeRecordText(home, id, retargeted);

    const workspaces = await WorkspaceDocument.read(home);
    if (!workspaces) return;
    const ids = new Set([id]);
    const owner = workspaces
      .findPositions(ids)
      .get(id)
      ?.find(({ list }) => workspaces.isWorkspace(list))?.list;
    const needsWorkspace = parentId === undefined || owner !== undefined;
    if (
      needsWorkspace &&
      exists &&
      addedWorkspaceId !== undefined &&
      workspaces.findWorkspace(cwd) === undefined
    )
      workspaces.addWorkspace(addedWorkspaceId, cwd, basename(cwd) || cwd, new Date(now()).toISOString());
    const list = workspaces.findWorkspace(cwd);
    if (owner === list) return;
    workspaces.removeSessions(ids, 'workspaces');
    if (needsWorkspace && list !== undefined) workspaces.insertSessions([{ id, list, index: 0 }]);
    await workspaces.save();
  }
}
