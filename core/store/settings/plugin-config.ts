import { join } from 'node:path';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { jsonObjectSchema, readJsonFile } from '../../base/fs/json-file.ts';
import { InvalidSettingsError, type SettingIssue } from './issues.ts';
import { parseSettings, type Settings, type SettingsPatch } from './schema.ts';

/** The keys that the `dsh-session-vacuum` plugin shares with `Settings`. */
const PLUGIN_KEYS: ReadonlySet<string> = new Set<keyof Settings>([
  'enabled',
  'dryRun',
  'startDelayMs',
  'minIntervalMs',
  'liveWindowMs',
  'minChunkRows',
  'minRatio',
  'maxFilesPerRun',
  'keepOriginal',
  'logFile',
]);

export interface PluginConfig {
  readonly path: string;
  /** Already validated for `SettingsStore.update`. */
  readonly settings: SettingsPatch;
  /** What cannot be imported, and why. */
  readonly skipped: readonly SettingIssue[];
}

function getPluginConfigPath(home: string): string {
  return join(home, 'dsh-session-vacuum', 'config.json');
}

/** Resolves to undefined if `home` has no plugin config.json. Rejects if the file is unreadable or invalid. */
export async function readPluginConfig(home: string): Promise<PluginConfig | undefined> {
  const path = getPluginConfigPath(home);
  const config = await readJsonFile(path, jsonObjectSchema).catch((error: unknown) => {
    throw new Error(`The plugin's settings in ${path} cannot be imported: ${getErrorMessage(error)}.`);
  });
  if (!config) return undefined;

  const settings: Record<string, unknown> = {};
  const skipped: SettingIssue[] = [];
  for (const [key, value] of Object.entries(config)) {
    try {
      if (!PLUGIN_KEYS.has(key)) skipped.push({ key, code: 'unknown-key' });
      else if (key === 'maxFilesPerRun' && value === 0) skipped.push({ key, code: 'plugin-no-logs' });
      else settings[key] = parseSettings({ [key]: value })[key as keyof Settings];
    } catch (error) {
      if (!(error instanceof InvalidSettingsError)) throw error;
      skipped.push(...error.issues);
    }
  }
  return { path, settings, skipped };
}

/** Whether the plugin may renumber the logs of `home`, which invalidates undo records. True if its config is invalid. */
export async function doesPluginRewriteLogs(home: string): Promise<boolean> {
  try {
    // The plugin does not validate its file, so 1 and 0 may act as true and false.
    const { enabled = false, dryRun = true } =
      (await readJsonFile(getPluginConfigPath(home), jsonObjectSchema)) ?? {};
    return Boolean(enabled) && !dryRun;
  } catch {
    return true;
  }
}
