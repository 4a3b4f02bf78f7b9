import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getHomePaths } from './home-paths.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface FoundHome {
  /** Absolute, and spelled as DSH would spell it. */
  readonly path: string;
  readonly source: 'DSH_HOME' | 'default' | 'desktop';
  readonly hasSessions: boolean;
}

function getUserDirectory(env: Environment): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

export function expandTilde(path: string, env: Environment): string {
  return /^~($|[/\\])/.test(path) ? join(getUserDirectory(env), path.slice(2)) : path;
}

/** Electron's `appData` directory. */
export function getAppDataDirectory(env: Environment, platform: NodeJS.Platform): string {
  if (platform === 'win32') return env.APPDATA || join(getUserDirectory(env), 'AppData', 'Roaming');
  if (platform === 'darwin') return join(getUserDirectory(env), 'Library', 'Application Support');
  return env.XDG_CONFIG_HOME || join(getUserDirectory(env), '.config');
}

/** The home that DSH would use in this environment. */
export function getDefaultHome(env: Environment = process.env): string {
  return resolve(expandTilde(env.DSH_HOME?.trim() ? env.DSH_HOME : '~/.dsh', env));
}

/**
 * Resolves a typed or pasted home path; Explorer's "Copy as path" adds quotes.
 * Links are not followed, because on Windows DSH names its locks after the unresolved path.
 */
export function resolveHome(input: string, env: Environment = process.env): string {
  const path = input.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (path.trim() === '') throw new Error('The path of the DSH home is empty.');
  return resolve(expandTilde(path, env));
}

/** Returns the standard homes that exist, without duplicates. Lists no directory and opens no file. */
export async function discoverHomes(
  env: Environment = process.env,
  platform: NodeJS.Platform = process.platform,
): Promise<FoundHome[]> {
  const candidates: Omit<FoundHome, 'hasSessions'>[] = [
    { path: getDefaultHome({ ...env, DSH_HOME: undefined }), source: 'default' },
    { path: join(getAppDataDirectory(env, platform), 'dsh-desktop', 'harness'), source: 'desktop' },
  ];
  if (env.DSH_HOME?.trim()) candidates.unshift({ path: getDefaultHome(env), source: 'DSH_HOME' });

  const homesByRealPath = new Map<string, FoundHome>();
  for (const candidate of candidates) {
    const realPath = await realpath(candidate.path).catch(() => undefined);
    if (realPath === undefined || homesByRealPath.has(realPath) || !(await isDirectoryPath(realPath)))
      continue;
    homesByRealPath.set(realPath, {
      ...candidate,
      hasSessions: await isDirectoryPath(getHomePaths(realPath).sessions),
    });
  }
  return [...homesByRealPath.values()];
}

async function isDirectoryPath(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
