import { createFailure, type Failure, toFailure } from '../../base/errors/failure.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { restoreFromTrash } from '../../transaction/trash/restore-from-trash.ts';
import { undoSessionMoves } from './relocate/undo-move.ts';
import { restoreQuarantinedEntry } from './restore-quarantined.ts';
import type { UndoTargets } from './undo-targets.ts';

interface UndoMovesOptions {
  /** Sessions whose log was not restored as planned. Their quarantine entries and renames are not undone either. */
  readonly failedIds: ReadonlySet<string>;
  readonly discardLaterTurns?: boolean;
}

/** Undoes the targets that change paths: quarantine entries, renames, session moves and trash entries. */
export async function undoMoves(
  run: Run,
  { moves, sessionMoves, trashEntries }: UndoTargets,
  { failedIds, discardLaterTurns }: UndoMovesOptions,
): Promise<void> {
  const conflict = run.dsh.getConflict('moving a file or a session');
  if (conflict) {
    for (const { id, path } of [...moves, ...sessionMoves, ...trashEntries])
      run.reportResult(createFileResult({ id, path }, toFailure(conflict)));
    return;
  }
  for (const entry of moves) {
    if (run.isStopped) return;
    run.reportResult(
      failedIds.has(entry.id)
        ? createFileResult(entry, createBlockedFailure(entry.location))
        : await restoreQuarantinedEntry(run, entry, { moves, discardLaterTurns }),
    );
  }
  await undoSessionMoves(run, sessionMoves);
  if (run.shouldApply && trashEntries.length > 0 && moves.length + sessionMoves.length > 0)
    await run.refresh();
  await restoreFromTrash(run, trashEntries);
}

const createBlockedFailure = (location: string): Failure =>
  createFailure('later-repair', `it stays in ${location}, because the session's log was not restored`);
