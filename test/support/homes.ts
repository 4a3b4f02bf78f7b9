import { createHash } from 'node:crypto';
import {
  cpSync,
  globSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { backdateFile, readText, writeBackdatedFile } from './log-file.ts';

/** Creates an empty directory. Under vitest it is removed when the run ends (see temporary-directory.ts). */
export const createTempDirectory = (prefix = 'directory') => mkdtempSync(join(tmpdir(), `${prefix}-`));

export const createTempHome = () => createTempDirectory('home');

/** Copies a home with its modes and times, replacing whatever is at `target`. */
export function copyHome(home: string, target = createTempHome()) {
  rmSync(target, { recursive: true, force: true });
  cpSync(home, target, { recursive: true, preserveTimestamps: true });
  return target;
}

/** A new home with a copy of only the sessions, even if `sessions` is a link. */
export function copySessions(home: string) {
  const copy = createTempHome();
  copyHome(realpathSync(join(home, 'sessions')), join(copy, 'sessions'));
  return copy;
}

/** The absolute path of every generation of every session, sorted. */
export const findLogs = (home: string) =>
  globSync('sessions/*/*/session*.{jsonl,jsonl.zstd}', { cwd: home })
    .sort()
    .map((path) => join(home, path));

export const backdateLogs = (home: string) => findLogs(home).forEach(backdateFile);

/** The decoded text of every log, by its path in the home. */
export const readTexts = (home: string) =>
  Object.fromEntries(findLogs(home).map((path) => [relative(home, path), readText(path)]));

/**
 * Unexpected entries of session directories: anything but logs, locks and `.dsh-vacuum`,
 * plus the `.pending` and `.tmp` files inside `.dsh-vacuum`.
 */
export const listTemporaryFiles = (home: string) =>
  globSync(['sessions/*/*/{*,.*}', 'sessions/*/*/.dsh-vacuum/{*,.*}.{pending,tmp}'], {
    cwd: home,
  }).filter((path) => !/(session(\.v\d)?\.(jsonl(\.zstd)?|lock)|\.dsh-vacuum)$/.test(path));

/** Turns a zstd home into a plain one. */
export function decompressHome(home: string) {
  for (const path of findLogs(home)) {
    writeBackdatedFile(path.replace(/\.zstd$/, ''), readText(path));
    rmSync(path);
  }
}

function listEntries(directory: string) {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => ({ name, stats: lstatSync(join(directory, name)) }));
}

/** Every entry below `directory`, for `toEqual`: modes, and for files their bytes and mtime too. */
export function snapshotTree(directory: string) {
  const describeEntry = ({ name, stats }: ReturnType<typeof listEntries>[number]) => {
    const mode = (stats.mode & 0o777).toString(8);
    if (!stats.isFile()) return { mode };
    const sha256 = createHash('sha256')
      .update(readFileSync(join(directory, name)))
      .digest('hex');
    return { mode, bytes: stats.size, sha256, mtimeMs: Math.round(stats.mtimeMs) };
  };
  return Object.fromEntries(listEntries(directory).map((entry) => [entry.name, describeEntry(entry)]));
}

/** The size of all files below `directory`. */
export const computeTreeSize = (directory: string) =>
  listEntries(directory).reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0);
