import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SETUID_BIT = 0o4000;

/**
 * Chromium's sandbox needs user namespaces, which AppArmor denies from Ubuntu 24.04 on, or else a setuid root helper.
 * Returns instructions if the Electron at `electronPath` has neither.
 */
export function checkLinuxSandbox(electronPath: string): string | undefined {
  const helperPath = join(dirname(electronPath), 'chrome-sandbox');
  const { uid, mode } = statSync(helperPath);
  if (uid === 0 && mode & SETUID_BIT) return undefined;
  // `status` is null if `unshare` is not installed.
  if (!spawnSync('unshare', ['--user', '--map-root-user', 'true']).status) return undefined;
  const quotedPath = `'${helperPath.replaceAll("'", String.raw`'\''`)}'`;
  return [
    "This system denies user namespaces, so Electron's sandbox needs a setuid helper. Run these, then npm start:",
    `  sudo chown root ${quotedPath}`,
    `  sudo chmod 4755 ${quotedPath}`,
  ].join('\n');
}
