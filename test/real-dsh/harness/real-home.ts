import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { copyHome } from '../../support/homes.ts';
import { runScenarios } from './scenarios.ts';

/**
 * A fresh copy of a home that real DSH wrote, and its session ids by scenario. The sessions record their
 * workspace, so every copy is at the same path and replaces the one before. DSH writes the home once per test
 * run, or only once if REAL_DSH_CACHE names a directory to cache it in.
 */
export async function copyRealHome() {
  const directory = join(resolve(process.env.REAL_DSH_CACHE ?? tmpdir()), 'written-by-dsh');
  const [home, templateHome, indexPath] = ['home', 'untouched', 'sessions.json'].map((name) =>
    join(directory, name),
  );
  if (!existsSync(indexPath)) {
    rmSync(directory, { recursive: true, force: true });
    const sessions = await runScenarios(home);
    // DSH recreates this directory of symbolic links at each start.
    rmSync(join(home, 'profiles'), { recursive: true });
    copyHome(home, templateHome);
    writeFileSync(indexPath, JSON.stringify(sessions));
  }
  const sessions: Record<string, string> = JSON.parse(readFileSync(indexPath, 'utf8'));
  return { home: copyHome(templateHome, home), sessions };
}
