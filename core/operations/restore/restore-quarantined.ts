import { dirname, join, posix } from 'node:path';
import { ensureDirectory } from '../../base/fs/durable.ts';
import { runTask } from '../doctor/tasks.ts';
import { parseGenerationName } from '../../dsh/format/versions.ts';
import { toFailure, LogError, createFailure } from '../../base/errors/failure.ts';
import type { FileResult, UndoableOperation } from '../../base/errors/records.ts';
import { readMoveRecords } from '../../store/history/move-records.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../../transaction/guard/run.ts';
import type { QuarantineEntry } from '../../transaction/quarantine/entry.ts';
import { guardSessions } from '../../transaction/guard/session-guard.ts';
import { getEntryPaths, readManifest } from '../../transaction/quarantine/manifest.ts';
import {
  invalidateSessionCache,
  renameWithinFileSystem,
  withPendingMarker,
} from '../../transaction/quarantine/move.ts';
import { copyTree, doesPathExist, tryRename } from '../../transaction/quarantine/file-trees.ts';

interface RestoreEntryOptions {
  /** All the moves that this restore undoes. */
  readonly moves: readonly QuarantineEntry[];
  readonly discardLaterTurns?: boolean;
}

/** Undoes one move. Refuses if the original path exists. Never rejects. */
export async function restoreQuarantinedEntry(
  run: Run,
  entry: QuarantineEntry,
  { moves, discardLaterTurns }: RestoreEntryOptions,
): Promise<FileResult> {
  const { id, path, bytes: size } = entry;
  const identity = { id, path, size, ...parseGenerationName(posix.basename(path)) };
  try {
    // A repair may have put a better copy there, which the same restore moves away first.
    const isVacatedFirst = !run.shouldApply && moves.some(({ location }) => location === path);
    if (doesPathExist(join(run.context.home, path)) && !isVacatedFirst) {
      throw new LogError(
        'destination-exists',
        `${path} exists again; move it away first. The old one is in ${entry.location}`,
      );
    }
    await assertSessionNotMoved(run, entry);
    if (!discardLaterTurns && (await hidesLaterTurns(run, entry))) {
      const message = `DSH would read ${path} instead of the older generation, which has had turns added since. Add --discard-later-turns to proceed`;
      return createFileResult(identity, { ...createFailure('later-turns', message), laterTurns: 1 });
    }
    if (run.shouldApply) {
      await using _guard = await guardSessions(run, [
        { path },
        { path: entry.isQuarantined ? path : entry.location },
      ]);
      await moveEntryBack(run.context.home, entry);
    }
    const message = entry.isQuarantined ? 'moved back from the quarantine' : 'renamed to its original path';
    return createFileResult(identity, {
      status: run.shouldApply ? 'restored' : 'would-restore',
      message,
      undoes: [describeMove(entry)],
    });
  } catch (error) {
    return createFileResult(identity, toFailure(error));
  }
}

const describeMove = ({ key, isQuarantined, run, movedAt }: QuarantineEntry): UndoableOperation => ({
  id: key,
  operation: isQuarantined ? 'quarantine' : 'rename',
  run,
  at: new Date(movedAt).toISOString(),
});

/** Restoring a log of a moved session would give its id two directories, and DSH would then list no session. */
async function assertSessionNotMoved({ context, listing }: Run, entry: QuarantineEntry): Promise<void> {
  if (entry.isFolder) return;
  const otherLog = listing.logs.find(
    ({ id, path }) => id === entry.id && posix.dirname(path) !== posix.dirname(entry.path),
  );
  const moves = otherLog ? await readMoveRecords(join(context.home, posix.dirname(otherLog.path))) : [];
  if (moves.some(({ fromProject }) => fromProject === entry.path.split('/')[1]))
    throw new LogError(
      'later-move',
      `the session was moved afterwards; undo that first with "restore --session ${entry.id}"`,
    );
}

/** DSH reads only a session's newest generation, and has continued an older one while this one was quarantined. */
async function hidesLaterTurns(run: Run, { key, path, isQuarantined }: QuarantineEntry): Promise<boolean> {
  const version = parseGenerationName(posix.basename(path))?.version ?? -1;
  const log = run.listing.logs.find(
    (other) => posix.dirname(other.path) === posix.dirname(path) && other.version === other.newestVersion,
  );
  if (!isQuarantined || !log || log.version >= version) return false;
  const listedAtMove = (await readManifest(getEntryPaths(run.context.home, key)))?.listed;
  const { listed } = await runTask('analyzeLogTask', { log, control: run.createTaskControl(log) });
  return listed?.lastPromptAt !== listedAtMove?.lastPromptAt;
}

async function moveEntryBack(home: string, entry: QuarantineEntry): Promise<void> {
  const files = getEntryPaths(home, entry.key);
  const manifest = await readManifest(files);
  if (manifest) await invalidateSessionCache(home, manifest);
  const [from, to] = [join(home, entry.location), join(home, entry.path)];
  await withPendingMarker(home, files, async () => {
    if (!entry.isQuarantined) return renameWithinFileSystem(from, to);
    await ensureDirectory(dirname(to));
    if (await tryRename(from, to)) return;
    await copyTree(from, to);
    await ensureDirectory(files.partial);
    await tryRename(from, join(files.partial, posix.basename(entry.path)));
  });
}
