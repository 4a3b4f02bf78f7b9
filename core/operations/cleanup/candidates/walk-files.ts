import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { getErrorCode } from '../../../base/errors/system-errors.ts';

export interface WalkedFile {
  /** Relative to the home, with `/`. */
  readonly path: string;
  readonly name: string;
  /** From `lstat`: a link is a file of its own. */
  readonly stats: Stats;
  /** The entries of its directory. */
  readonly siblings: readonly Dirent[];
}

type ErrorHandler = (path: string, error: unknown) => void;

function rethrowError(_path: string, error: unknown): never {
  throw error;
}

/**
 * Yields every entry below `directory` that is not a directory. `directory` is relative to `home`, or empty for
 * all of it. Follows no link below `directory`. A missing path is not an error. Blocks between two yields.
 */
export function* walkFiles(
  home: string,
  directory: string,
  onError: ErrorHandler = rethrowError,
): Generator<WalkedFile> {
  const tryRead = <Value>(path: string, read: (file: string) => Value): Value | undefined => {
    try {
      return read(home + sep + path);
    } catch (error) {
      if (getErrorCode(error) !== 'ENOENT') onError(path, error);
      return undefined;
    }
  };
  const pendingDirectories = [directory];
  for (let parent; (parent = pendingDirectories.pop()) !== undefined;) {
    const siblings = tryRead(parent, readEntries) ?? [];
    for (const entry of siblings) {
      const path = parent === '' ? entry.name : `${parent}/${entry.name}`;
      if (entry.isDirectory()) pendingDirectories.push(path);
      else {
        const stats = tryRead(path, readStats);
        if (stats) yield { path, name: entry.name, stats, siblings };
      }
    }
  }
}

const readEntries = (directory: string): Dirent[] => readdirSync(directory, { withFileTypes: true });
const readStats = (file: string): Stats => lstatSync(file);
