import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from './homes.ts';

/**
 * Gives this process and its children their own temporary directory, and points the DSH home and
 * the settings into it. Returns a function that removes the directory.
 */
export function useTemporaryDirectory() {
  const directory = createTempDirectory('dshv');
  chmodSync(directory, 0o755);
  Object.assign(process.env, {
    TMPDIR: directory,
    TEMP: directory,
    DSH_HOME: join(directory, 'unused-home'),
    XDG_CONFIG_HOME: join(directory, 'unused-config'),
  });
  return () => rmSync(directory, { recursive: true, force: true });
}
