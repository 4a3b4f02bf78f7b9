import { execSync, spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { checkLinuxSandbox } from './linux-sandbox.ts';

function exitWithProblem(problem: string): never {
  console.error(`${problem}\nThe same window also runs in a browser: node dist/dsh-vacuum.js ui`);
  process.exit(1);
}

/** Outside Electron, the `electron` package exports the executable's path, and downloads it on first use. */
function findElectron(): string {
  try {
    return createRequire(import.meta.url)('electron') as string;
  } catch {
    exitWithProblem('Electron could not be downloaded. To use a mirror, set ELECTRON_MIRROR to its URL.');
  }
}

execSync('npm run build:app', { stdio: 'inherit' });
const args = process.argv.slice(2);
const electronPath = findElectron();
const sandboxProblem =
  process.platform === 'linux' && !args.includes('--no-sandbox') && checkLinuxSandbox(electronPath);
if (sandboxProblem) exitWithProblem(sandboxProblem);
// Some editors set this in their terminals, which would make Electron start as plain Node.
const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
const { status } = spawnSync(electronPath, ['.', ...args], { stdio: 'inherit', env });
process.exitCode = status ?? 1;
