import { join, resolve } from 'node:path';
import {
  getAppDataDirectory,
  getDefaultHome,
  expandTilde,
  resolveHome,
  type Environment,
} from '../../dsh/home/homes.ts';
import type { Settings } from './schema.ts';

const PRODUCT_NAME = 'DSH Vacuum';

/** Returns Electron's `userData` directory without loading Electron, so that the app and the CLI share it. */
export function getSettingsDirectory(
  env: Environment = process.env,
  platform: NodeJS.Platform = process.platform,
): string {
  const override = env.DSH_VACUUM_CONFIG_DIR?.trim();
  return override
    ? resolve(expandTilde(override, env))
    : join(getAppDataDirectory(env, platform), PRODUCT_NAME);
}

export function getRunLogPath(
  home: string,
  settings: Pick<Settings, 'logFile'>,
  env: Environment = process.env,
): string {
  return resolve(home, expandTilde(settings.logFile, env));
}

/** Returns `settings.homes` as unique absolute paths, or the default home if the list is empty. */
export function getConfiguredHomes(
  settings: Pick<Settings, 'homes'>,
  env: Environment = process.env,
): string[] {
  if (settings.homes.length === 0) return [getDefaultHome(env)];
  return [...new Set(settings.homes.map((home) => resolveHome(home, env)))];
}
