import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { createTempDirectory } from './homes.ts';

export const PROJECT_DIRECTORY = join(import.meta.dirname, '../..');

export const BUILT_CLI = process.env.BUILT_CLI ?? join(PROJECT_DIRECTORY, 'dist/dsh-vacuum.js');

/** The environment for a CLI that must not see the developer's settings. */
export const createCliEnvironment = () => ({
  ...process.env,
  DSH_VACUUM_CONFIG_DIR: createTempDirectory('settings'),
});

/** Runs the CLI with the real process list, so a test that writes with it must run alone. */
export function runCli(args: string[], { script = BUILT_CLI } = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [script, ...args],
      { env: createCliEnvironment() },
      (_error, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}
