/** `npm run test:windows`: runs `test/windows/` under Windows Node, through Wine on Linux. Arguments filter the files. */
import { execFileSync, execSync } from 'node:child_process';
import { globSync, mkdirSync, rmSync, readFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setUpWine } from './windows/set-up-wine.ts';

const OUTPUT_DIRECTORY = '.cache/windows-output';
const TAP_REPORT = `${OUTPUT_DIRECTORY}/report.tap`;
const TEST_TIMEOUT_MS = 180_000;

function runSuite(filters: string[]) {
  const files = globSync('test/windows/*.windows.ts')
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
    .sort();
  if (files.length === 0) throw new Error(`No file in test/windows matches ${filters.join(', ')}.`);
  // Without isolation the files run one after another, which is required because a running DSH blocks every home.
  const nodeArguments = [
    '--test',
    '--test-isolation=none',
    `--test-timeout=${TEST_TIMEOUT_MS}`,
    '--test-reporter=spec',
    '--test-reporter-destination=stdout',
    '--test-reporter=tap',
    `--test-reporter-destination=${TAP_REPORT}`,
    ...files,
  ];
  execSync('npm run --silent build', { stdio: 'inherit' });
  if (process.platform === 'win32') {
    execFileSync(process.execPath, nodeArguments, { stdio: 'inherit' });
    return;
  }
  const root = resolve(process.env.WINE_ROOT || '.cache/wine');
  setUpWine(root);
  // The mounts and every Wine process end with these namespaces.
  const unshareArguments = ['--mount', '--pid', '--kill-child', 'bash', 'tools/windows/run-in-wine.sh'];
  execFileSync('unshare', [...unshareArguments, root, OUTPUT_DIRECTORY, ...nodeArguments], {
    stdio: 'inherit',
  });
}

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
let hasFailed = false;
try {
  runSuite(process.argv.slice(2));
} catch (error) {
  console.error((error as Error).message);
  hasFailed = true;
}

const report = existsSync(TAP_REPORT) ? readFileSync(TAP_REPORT, 'utf8') : '';
const readCount = (name: string) => Number(new RegExp(`^# ${name} (\\d+)`, 'm').exec(report)?.[1] ?? 0);
const passedCount = readCount('pass');
// A failed set-up, or a crash of the runner, fails the run without failing any one test.
const failedCount = Math.max(readCount('tests') - passedCount, hasFailed || passedCount === 0 ? 1 : 0);
console.log(`${passedCount} passed, ${failedCount} failed`);
process.exitCode = failedCount > 0 ? 1 : 0;
