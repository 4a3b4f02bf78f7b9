/** Compares the `cwd` of sessions with the directories on this machine. */
import { readdir, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, parse } from 'node:path';
import { encodeProjectDirectoryName } from '../../dsh/format/directory-names.ts';

/** A project whose directory under `sessions/` was renamed along with it. */
export interface RenamedProject {
  /** The existing directory that the new name encodes, if there is one. */
  readonly directory: string | undefined;
}

/** Reading a UNC path would connect to a host that a log names. */
const isNetworkPath = (path: string): boolean => /^[\\/]{2}/.test(path);

/** Whether `name` may encode a path below `directory`. */
const mayBeBelow = (name: string, directory: string): boolean =>
  name.startsWith(encodeProjectDirectoryName(directory).slice(0, -1));

async function checkMissing(cwd: string): Promise<boolean> {
  if (!isAbsolute(cwd)) return true;
  if (isNetworkPath(cwd)) return false;
  return stat(cwd).then(
    (stats) => !stats.isDirectory(),
    ({ code }: NodeJS.ErrnoException) => code === 'ENOENT' || code === 'ENOTDIR',
  );
}

/** The encoding is lossy, so this searches the directories whose encoded path is a prefix of `name`. */
async function findEncodedDirectory(name: string, parent: string): Promise<string | undefined> {
  for (const entry of await readdir(parent, { withFileTypes: true }).catch(() => [])) {
    const path = join(parent, entry.name);
    if (entry.isFile()) continue;
    if (encodeProjectDirectoryName(path) === name) return path;
    const directory = mayBeBelow(name, path) && (await findEncodedDirectory(name, path));
    if (directory) return directory;
  }
  return undefined;
}

function getRootDirectory(name: string): string {
  const drive = process.platform === 'win32' && /^--([a-z])-/i.exec(name)?.[1];
  return drive ? `${drive}:\\` : parse(process.cwd()).root;
}

/** Caches its answers, because many sessions share a project. */
export class ProjectDirectories {
  readonly #isMissingByCwd = new Map<string, Promise<boolean>>();
  readonly #directoryByName = new Map<string, Promise<string | undefined>>();

  async isMissing(cwd: string | undefined): Promise<boolean> {
    return cwd !== undefined && this.#isMissingByCwd.getOrInsertComputed(cwd, checkMissing);
  }

  /** Detects a rename: `cwd` is missing, and `name` encodes an existing directory or a sibling of `cwd`. */
  async findRenamedProject(cwd: string | undefined, name: string): Promise<RenamedProject | undefined> {
    if (cwd === undefined || encodeProjectDirectoryName(cwd) === name) return undefined;
    if (!name.endsWith('--') || !(await this.isMissing(cwd))) return undefined;
    const directory = await this.#directoryByName.getOrInsertComputed(name, () =>
      findEncodedDirectory(name, getRootDirectory(name)),
    );
    return directory !== undefined || mayBeBelow(name, dirname(cwd)) ? { directory } : undefined;
  }
}
