import { realpath, stat } from 'node:fs/promises';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { discoverHomes, type Environment } from '../../dsh/home/homes.ts';
import { describeIssue } from '../../store/settings/issues.ts';
import { getConfiguredHomes } from '../../store/settings/locations.ts';
import { readPluginConfig } from '../../store/settings/plugin-config.ts';
import type { Settings } from '../../store/settings/schema.ts';
import type { HomeInfo, PluginImportOffer } from '../protocol/app-state.ts';
import type { ServiceHost } from './host.ts';

/** Returns the homes that the service manages. Of several paths to one directory, only the first. Opens no file. */
export async function findHomes(
  settings: Settings,
  { home, env = process.env }: Pick<ServiceHost, 'home' | 'env'>,
): Promise<HomeInfo[]> {
  const added = home === undefined && settings.homes.length > 0;
  const paths = home === undefined ? await findHomePaths(settings, env) : [home];
  const duplicates = await findDuplicateHomes(paths);
  const uniquePaths = paths.filter((path) => !duplicates.has(path));
  return Promise.all(uniquePaths.map(async (path) => ({ path, added, exists: await hasSessions(path) })));
}

/** Maps each of `paths` whose sessions are those of an earlier path, through a link, to that path. */
export async function findDuplicateHomes(paths: readonly string[]): Promise<Map<string, string>> {
  const pathsByRealPath = new Map<string, string>();
  const duplicates = new Map<string, string>();
  for (const path of paths) {
    const realPath = await realpath(getHomePaths(path).sessions).catch(() => path);
    const firstPath = pathsByRealPath.getOrInsert(realPath, path);
    if (firstPath !== path) duplicates.set(path, firstPath);
  }
  return duplicates;
}

async function findHomePaths(settings: Settings, env: Environment): Promise<string[]> {
  const isConfigured = settings.homes.length > 0 || env.DSH_HOME?.trim();
  const discoveredHomes = isConfigured ? [] : (await discoverHomes(env)).filter((home) => home.hasSessions);
  return discoveredHomes.length > 0
    ? discoveredHomes.map(({ path }) => path)
    : getConfiguredHomes(settings, env);
}

async function hasSessions(home: string): Promise<boolean> {
  return (await stat(getHomePaths(home).sessions).catch(() => undefined))?.isDirectory() ?? false;
}

export async function findPluginImport(homes: readonly HomeInfo[]): Promise<PluginImportOffer | null> {
  for (const home of homes) {
    try {
      const config = await readPluginConfig(home.path);
      if (!config) continue;
      const { path, settings, skipped } = config;
      return { path, settings, problems: skipped.map(describeIssue), issues: skipped };
    } catch (error) {
      return { path: home.path, settings: {}, problems: [getErrorMessage(error)], issues: [] };
    }
  }
  return null;
}
