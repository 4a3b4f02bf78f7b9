/** Runs before the npm scripts that a user starts in a fresh clone, so it may import only Node's own modules. */
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));

type LockEntry = { version: string; dependencies?: object; devDependencies?: object };
const { packages } = readJson('package-lock.json') as { packages: Record<string, LockEntry> };

function isLockedVersionInstalled(name: string): boolean {
  const manifestPath = `node_modules/${name}/package.json`;
  return (
    existsSync(manifestPath) &&
    (readJson(manifestPath) as LockEntry).version === packages[`node_modules/${name}`]?.version
  );
}

const directDependencies = Object.keys({ ...packages['']?.dependencies, ...packages['']?.devDependencies });
if (!directDependencies.every(isLockedVersionInstalled)) {
  console.error('Installing the dependencies from package-lock.json...');
  execSync('npm install --no-save --include=dev --no-audit --no-fund', { stdio: 'inherit' });
}
