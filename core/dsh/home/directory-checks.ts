/** Rejects unsafe output directories: one stray `.jsonl` under `sessions/` hides every session from DSH. */
import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { getHomePaths } from './home-paths.ts';
import { parseGenerationName } from '../format/versions.ts';
import { UsageError } from '../../base/errors/failure.ts';

const PROJECT_NAME = /^(--.*--|_no-cwd)$/;

const listNames = (directory: string): Promise<string[]> => readdir(directory).catch(() => []);

/** A name such as `--draft--` proves nothing: the directory must be in a `sessions/` or contain a session log. */
async function isProjectDirectory(directory: string): Promise<boolean> {
  if (!PROJECT_NAME.test(basename(directory))) return false;
  if (basename(dirname(directory)) === 'sessions') return true;
  for (const session of await listNames(directory)) {
    if ((await listNames(join(directory, session))).some((name) => parseGenerationName(name))) return true;
  }
  return false;
}

/** Whether `directory` is the `sessions/` of any home, or is inside one of its projects. It may be linked under another name. */
async function isInSessionsTree(directory: string): Promise<boolean> {
  const realPath = (await ignoreNotFound(realpath(directory))) ?? directory;
  const candidates = (await listNames(realPath)).map((name) => join(realPath, name));
  for (let path = realPath; path !== dirname(path); path = dirname(path)) candidates.push(path);
  for (const candidate of candidates) if (await isProjectDirectory(candidate)) return true;
  return false;
}

/** False for a home that DSH has not used yet, and for any other directory that is named by mistake. */
export function isHomeInUse(home: string): boolean {
  const { sessions, data } = getHomePaths(home);
  return existsSync(sessions) || existsSync(data);
}

export async function assertHome(home: string): Promise<void> {
  if (!(await ignoreNotFound(stat(home)))?.isDirectory())
    throw new UsageError(`There is no DSH home at ${home}.`);
  if (!existsSync(getHomePaths(home).sessions) && (await isInSessionsTree(home)))
    throw new UsageError(
      `${home} is not a DSH home but a part of one. Specify the directory that contains "sessions".`,
    );
}

/** Throws `UsageError` if the output `directory` is inside a `sessions/` tree or the data directory of `home`. */
export async function assertOutsideDsh(home: string, directory: string): Promise<void> {
  const { sessions, data } = getHomePaths(home);
  const protectedPaths = await Promise.all([sessions, data].map((path) => ignoreNotFound(realpath(path))));
  if (
    protectedPaths.some((path) => path && (directory + sep).startsWith(path + sep)) ||
    (await isInSessionsTree(directory))
  ) {
    throw new UsageError(
      `Choose a directory other than ${directory}: session logs or their undo records are stored there.`,
    );
  }
}
