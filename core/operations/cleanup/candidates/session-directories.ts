/** The directories under `sessions/<project>/`, including those that hold no log and so are in no listing. */
import { type Dirent, readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createFailure, type Failure } from '../../../base/errors/failure.ts';
import { filterWithYield, iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { decodeSessionDirectoryName } from '../../../dsh/format/directory-names.ts';
import { findStrayLogs } from '../../../dsh/home/stray-logs.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { listQuarantineEntries } from '../../../transaction/quarantine/list.ts';
import { findUnreadableManifests, listTrashEntries } from '../../../transaction/trash/list.ts';
import { isDeletionResidue } from './leftover-names.ts';

export interface SessionDirectory {
  /** From the directory's name. For deletion residue it includes the `~deleting-` suffix. */
  readonly id: string;
  /** Relative to the home, with `/`. */
  readonly path: string;
  /** The names of its entries. Undefined if it is a link or cannot be read. */
  readonly names: readonly string[] | undefined;
}

const directoriesByRun = new WeakMap<Run, Promise<SessionDirectory[]>>();

/** Read once per run. Omits the contents of an unreadable project, which `run.listing` reports. */
export const listSessionDirectories = (run: Run): Promise<readonly SessionDirectory[]> =>
  directoriesByRun.getOrInsertComputed(run, () => readSessionDirectories(run.context.home));

async function readSessionDirectories(home: string): Promise<SessionDirectory[]> {
  const readEntries = (path: string): Promise<Dirent[]> =>
    readdir(join(home, path), { withFileTypes: true }).catch(() => []);
  const directories: SessionDirectory[] = [];
  for (const project of await readEntries('sessions')) {
    if (!project.isDirectory() || project.name.startsWith('.')) continue;
    for await (const entry of iterateWithYield(await readEntries(`sessions/${project.name}`))) {
      if (entry.isFile() || entry.name.startsWith('.')) continue;
      const path = `sessions/${project.name}/${entry.name}`;
      const names = entry.isDirectory() ? tryListNames(join(home, path)) : undefined;
      directories.push({ id: decodeSessionDirectoryName(entry.name), path, names });
    }
  }
  return directories;
}

function tryListNames(directory: string): string[] | undefined {
  try {
    return readdirSync(directory);
  } catch {
    return undefined;
  }
}

/** DSH's lock file has no content, and outlives a log that another tool deleted. */
export const isEmptySessionDirectory = ({ path, names }: SessionDirectory): boolean =>
  !isDeletionResidue(path) && names !== undefined && names.every((name) => name === 'session.lock');

export interface ExistingSessions {
  /** The sessions that have files in `sessions/`, the quarantine or the trash. */
  readonly ids: ReadonlySet<string>;
  /** Set if the home may hold sessions that are not in `ids`. */
  readonly failure?: Failure;
}

/** For tasks whose evidence is that a session no longer exists. */
export async function findExistingSessions(run: Run): Promise<ExistingSessions> {
  const { home } = run.context;
  const [directories, quarantineEntries, trashEntries, strayLogs] = await Promise.all([
    listSessionDirectories(run),
    listQuarantineEntries(home),
    listTrashEntries(home),
    findStrayLogs(home),
  ]);
  const entries = [
    ...(await filterWithYield(directories, (directory) => !isEmptySessionDirectory(directory))),
    ...quarantineEntries,
    ...trashEntries.filter(({ kind }) => kind === 'session'),
  ];
  const problems = [
    ...run.listing.inaccessibleEntries.map(({ message }) => message),
    ...strayLogs.map(({ path }) => `${path} is outside a session directory`),
    ...(await findUnreadableManifests(home)).map(
      (directory) => `the manifest in ${directory} cannot be read`,
    ),
    // The target of a link may be a project, or a volume that is not mounted.
    ...(await readdir(join(home, 'sessions'), { withFileTypes: true }).then(
      (projects) =>
        projects.filter((entry) => entry.isSymbolicLink()).map(({ name }) => `sessions/${name} is a link`),
      () => ['sessions/ cannot be read'],
    )),
  ];
  const ids = new Set(entries.map(({ id }) => id));
  if (problems.length === 0) return { ids };
  return { ids, failure: createFailure('references-unknown', `the session may still exist: ${problems[0]}`) };
}
