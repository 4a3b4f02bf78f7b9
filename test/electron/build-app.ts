import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIRECTORY } from '../support/built-cli.ts';
import { createTempDirectory } from '../support/homes.ts';

/** Runs a package's command without a shell, so that it is the same on Windows. */
export function runTool(script: string, args: string[]) {
  const { VITEST, NODE_ENV, ...env } = process.env;
  execFileSync(process.execPath, [join(PROJECT_DIRECTORY, 'node_modules', script), ...args], {
    cwd: PROJECT_DIRECTORY,
    env,
    stdio: 'pipe',
  });
}

export function bundleApp(directory: string) {
  const options = ['--config', 'build/electron.config.ts', '--outDir', join(directory, 'out')];
  runTool('electron-vite/bin/electron-vite.js', ['build', ...options]);
}

/** Returns a directory laid out as the project is after `npm run build:app`. The window comes from dist/. */
export function buildApp() {
  const directory = createTempDirectory('app');
  bundleApp(directory);
  for (const path of ['package.json', 'dist/renderer']) {
    cpSync(join(PROJECT_DIRECTORY, path), join(directory, path), { recursive: true });
  }
  symlinkSync(join(PROJECT_DIRECTORY, 'node_modules'), join(directory, 'node_modules'), 'junction');
  return directory;
}
