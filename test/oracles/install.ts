import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export type Oracle = 'dsh-0.1.0' | 'dsh-0.1.5' | 'dsh-0.2.0' | 'real-dsh';

export const LOADERS: Oracle[] = ['dsh-0.1.0', 'dsh-0.1.5'];

export function getOracleDirectory(oracle: Oracle) {
  // Otherwise a unit test would pass wherever an earlier run has installed the oracle.
  if (process.env.FORBID_ORACLES)
    throw new Error(`This test needs the oracle ${oracle}: remove its file from UNIT in vitest.config.ts.`);
  return join(import.meta.dirname, oracle);
}

/** Imports one of an oracle's `@deepseek-ai` packages. */
export function importFromOracle(oracle: Oracle, name: string) {
  const { resolve } = createRequire(join(getOracleDirectory(oracle), 'package.json'));
  return import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href);
}

/** Installs each oracle whose lock file has changed since it was last installed. */
export function installOracles(oracles: Oracle[] = [...LOADERS, 'dsh-0.2.0', 'real-dsh']) {
  for (const oracle of oracles) {
    const cwd = getOracleDirectory(oracle);
    const markerPath = join(cwd, 'node_modules/.installed');
    const lockDigest = createHash('sha256')
      .update(readFileSync(join(cwd, 'package-lock.json')))
      .digest('hex');
    if (existsSync(markerPath) && readFileSync(markerPath, 'utf8') === lockDigest) continue;

    console.error(`Installing ${oracle} into test/oracles (once)...`);
    // npm never finishes resolving the peers of DSH's packages.
    const flags = ['--legacy-peer-deps', '--no-audit', '--no-fund', '--loglevel=error'];
    if (oracle !== 'real-dsh') flags.push('--ignore-scripts');
    execFileSync('npm', ['ci', ...flags], {
      cwd,
      stdio: ['ignore', 'ignore', 'inherit'],
      shell: process.platform === 'win32',
    });
    writeFileSync(markerPath, lockDigest);
  }
}
