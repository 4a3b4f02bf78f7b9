/**
 * Moves a session's directory and replaces some of its files, as one change. DSH lists no session at all while a
 * header disagrees with its directory, so the files are replaced inside a work directory, which DSH ignores.
 */
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { removeWithRetry, ensureDirectory, renameWithRetry, syncDirectory } from '../../base/fs/durable.ts';
import {
  getHomePaths,
  MOVE_DIRECTORY_PATTERN,
  MOVE_STAGED_NAME,
  SESSION_DATA_DIRECTORY,
} from '../../dsh/home/home-paths.ts';
import { MOVE_RECORDS_PATH } from '../../store/history/move-records.ts';
import { removeIfEmpty } from '../../store/history/transfer-entries.ts';
import { renameWithinFileSystem } from '../quarantine/move.ts';

/**
 * Moves the directory `source` into `projectDirectory`. `stageFiles` must write the replacements, durably, under
 * the directory that it is given. The change is committed by the first rename of `source`.
 */
export async function moveSessionDirectory(
  source: string,
  projectDirectory: string,
  stageFiles: (stagedDirectory: string) => Promise<void>,
): Promise<void> {
  const workDirectory = join(projectDirectory, `.dshv-move-${randomBytes(6).toString('hex')}`);
  try {
    await ensureDirectory(join(workDirectory, MOVE_STAGED_NAME, SESSION_DATA_DIRECTORY));
    await stageFiles(join(workDirectory, MOVE_STAGED_NAME));
    await syncDirectory(join(workDirectory, MOVE_STAGED_NAME, SESSION_DATA_DIRECTORY));
    await syncDirectory(join(workDirectory, MOVE_STAGED_NAME));
    await renameWithinFileSystem(source, join(workDirectory, basename(source)));
    await finalizeMove(workDirectory);
  } catch (error) {
    await finalizeMove(workDirectory).catch(() => undefined);
    throw error;
  }
  await removeIfEmpty(dirname(source));
}

/** Completes the move if the session is in `workDirectory`, else discards the staged files. Idempotent. */
async function finalizeMove(workDirectory: string): Promise<void> {
  const stagedDirectory = join(workDirectory, MOVE_STAGED_NAME);
  const entries = (await ignoreNotFound(readdir(workDirectory, { withFileTypes: true }))) ?? [];
  // On Windows, `readdir` gives the type of a link to every reparse point, such as a OneDrive placeholder.
  const name = entries.find((entry) => !entry.isFile() && entry.name !== MOVE_STAGED_NAME)?.name;
  if (name !== undefined) {
    const directory = join(workDirectory, name);
    const dataDirectory = join(directory, SESSION_DATA_DIRECTORY);
    await ensureDirectory(dataDirectory);
    for (const entry of await readdir(stagedDirectory, { recursive: true, withFileTypes: true })) {
      const file = join(entry.parentPath, entry.name);
      if ((await lstat(file)).isFile())
        await renameWithRetry(file, join(directory, relative(stagedDirectory, file)));
    }
    // The undo of a session's only move stages an empty list.
    const recordsFile = join(directory, MOVE_RECORDS_PATH);
    if ((await ignoreNotFound(readFile(recordsFile, 'utf8'))) === '[]') await removeWithRetry(recordsFile);
    await syncDirectory(dataDirectory);
    await removeIfEmpty(dataDirectory);
    await syncDirectory(directory);
    await renameWithinFileSystem(directory, join(dirname(workDirectory), name));
  }
  await removeWithRetry(workDirectory, { recursive: true, force: true });
  await removeIfEmpty(dirname(workDirectory));
}

function listSubdirectories(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name);
  } catch {
    // `findLogs` reports an unreadable directory.
    return [];
  }
}

/** The absolute paths of the work directories that interrupted moves have left. */
export async function findWorkDirectories(home: string): Promise<string[]> {
  const { sessions } = getHomePaths(home);
  const directoriesByProject = await mapWithYield(listSubdirectories(sessions), (project) =>
    listSubdirectories(join(sessions, project))
      .filter((name) => MOVE_DIRECTORY_PATTERN.test(name))
      .map((name) => join(sessions, project, name)),
  );
  return directoriesByProject.flat();
}

/** Requires the home lock. True if any move was interrupted. A failure is left to the next run. */
export async function recoverSessionMoves(home: string): Promise<boolean> {
  const workDirectories = await findWorkDirectories(home);
  for (const workDirectory of workDirectories) await finalizeMove(workDirectory).catch(() => undefined);
  return workDirectories.length > 0;
}
