/** Checks of path settings that need the file system. The settings store checks only their syntax. */
import { open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { existsSync } from 'node:fs';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { ensureDirectory } from '../../base/fs/durable.ts';
import type { Environment } from '../../dsh/home/homes.ts';
import { InvalidSettingsError, type SettingIssue } from '../../store/settings/issues.ts';
import { getConfiguredHomes, getRunLogPath } from '../../store/settings/locations.ts';
import type { Settings, SettingsPatch } from '../../store/settings/schema.ts';
import { parsePatch } from '../../store/settings/store.ts';
import { findDuplicateHomes } from './home-discovery.ts';

/** Rejects with `InvalidSettingsError` if `patch` adds a home twice, or names a run log that cannot be written. */
export async function checkPathSettings(
  patch: SettingsPatch,
  current: Settings,
  existingHomes: readonly string[],
  env: Environment | undefined,
): Promise<void> {
  const parsed = parsePatch(patch);
  const issues: SettingIssue[] = [];
  if (patch.homes) {
    // A duplicate that was typed into the file is ignored, and must not block other changes.
    const currentHomes = getConfiguredHomes(current, env);
    for (const [received, detail] of await findDuplicateHomes(getConfiguredHomes(parsed, env)))
      if (!currentHomes.includes(received))
        issues.push({ key: 'homes', code: 'duplicate-home', received, detail });
  }
  if (patch.logFile !== undefined) {
    for (const path of new Set(existingHomes.map((home) => getRunLogPath(home, parsed, env)))) {
      await assertWritable(path).catch((error: unknown) =>
        issues.push({ key: 'logFile', code: 'not-writable', detail: getErrorMessage(error) }),
      );
    }
  }
  if (issues.length > 0) throw new InvalidSettingsError(issues);
}

/** `fs.access` ignores Windows ACLs, so this opens the file as a run would. */
async function assertWritable(path: string): Promise<void> {
  const isNew = !existsSync(path);
  await ensureDirectory(dirname(path));
  await (await open(path, 'a', 0o600)).close();
  if (isNew) await rm(path);
}
