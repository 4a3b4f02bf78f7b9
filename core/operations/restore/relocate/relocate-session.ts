/** Changes a session's `cwd` and project directory. A move and its undo are the same change with other arguments. */
import { chmod, lstat, readdir, utimes } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { LogError, toError } from '../../../base/errors/failure.ts';
import { syncFile, writeFileDurably } from '../../../base/fs/durable.ts';
import { createTaskRunner } from '../../../base/workers/pool.ts';
import type { SessionNode } from '../../../dsh/home/session-tree.ts';
import { MOVE_RECORDS_PATH, type MoveRecord } from '../../../store/history/move-records.ts';
import { checkNotInDatabase } from '../../../transaction/guard/eligibility.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { assertLogsUnchanged } from '../../../transaction/guard/session-guard.ts';
import { moveSessionDirectory } from '../../../transaction/move/move-directory.ts';
import { copyOwner, doesPathExist } from '../../../transaction/quarantine/file-trees.ts';
import type { CwdChange } from './header-edit.ts';
import type * as tasks from './relocate.worker.ts';

const runTask = createTaskRunner<typeof tasks>('relocate', import.meta.url);

type Session = Pick<SessionNode, 'path' | 'logs'>;

export const getRelocatedPath = ({ path }: Pick<Session, 'path'>, project: string): string =>
  `sessions/${project}/${posix.basename(path)}`;

/** Rejects if `session` cannot be moved to `project`. Resolves to the JSON text of its `cwd`. Only reads. */
export async function inspectSession(
  run: Run,
  session: Session,
  project: string,
): Promise<string | undefined> {
  const ineligible = checkNotInDatabase(session.logs[0]);
  if (ineligible) throw toError(ineligible);
  const destination = getRelocatedPath(session, project);
  if (destination !== session.path && doesPathExist(join(run.context.home, destination)))
    throw new LogError(
      'destination-exists',
      `${destination} exists, and is never overwritten`,
      'move-refused',
    );
  const cwdJsons = [];
  for (const log of session.logs) {
    run.history.assertReadable(log.path);
    const entry = run.history
      .listEntries(log.path)
      .find(({ state, isLegacy }) => state === 'pending' || (isLegacy && run.shouldApply));
    if (entry)
      throw new LogError('io-error', `the undo record ${entry.base}.* could not be recovered or migrated`);
    cwdJsons.push(
      await runTask(
        'inspectLog',
        { log, parityPath: run.history.findParityPath(log.path) },
        run.context.mayBlock,
      ),
    );
  }
  return cwdJsons[0];
}

export interface Relocation extends CwdChange {
  /** The name of the destination's project directory. */
  readonly project: string;
  /** Runs once the files are staged. Resolves to the move records that the session has afterwards. */
  readonly prepareCommit: (staged: {
    readonly headerFrames: MoveRecord['headerFrames'];
    readonly logBytes: number;
  }) => Promise<readonly MoveRecord[]>;
}

/** The caller must hold the session's guard. */
export async function relocateSession(
  run: Run,
  { path, logs }: Session,
  { project, prepareCommit, ...change }: Relocation,
): Promise<void> {
  const source = join(run.context.home, path);
  await moveSessionDirectory(source, join(run.context.home, 'sessions', project), async (stagedDirectory) => {
    const frames: [string, string][] = [];
    for (const log of change.fromCwdJson === change.toCwdJson ? [] : logs) {
      const entries = run.history.listEntries(log.path);
      const control = run.createTaskControl(log);
      frames.push(
        ...(await runTask(
          'rewriteLog',
          { log, entries, change, stagedDirectory, control },
          run.context.mayBlock,
        )),
      );
    }
    await copyMetadata(source, stagedDirectory);
    const stagedLog = join(stagedDirectory, posix.basename(logs[0].path));
    const logBytes = change.fromCwdJson === change.toCwdJson ? logs[0].size : (await lstat(stagedLog)).size;
    const records = await prepareCommit({ headerFrames: Object.fromEntries(frames), logBytes });
    await writeFileDurably(join(stagedDirectory, MOVE_RECORDS_PATH), JSON.stringify(records));
    await assertLogsUnchanged(logs);
  });
}

/** Gives each staged file the owner, mode and times of the file that it replaces, and flushes it. */
async function copyMetadata(source: string, stagedDirectory: string): Promise<void> {
  for (const entry of await readdir(stagedDirectory, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    const stats = await lstat(join(source, relative(stagedDirectory, file)));
    await copyOwner(file, stats);
    await utimes(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    await syncFile(file);
    await chmod(file, stats.mode);
  }
}
