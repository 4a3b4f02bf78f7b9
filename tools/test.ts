/** `npm test`: every check, on a fresh machine. With arguments, builds and passes them to vitest. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { chromiumPath } from '../test/support/chromium.ts';

const REPORT = '.cache/test-report.json';

function runProgram(command: string, ...args: string[]) {
  console.log(`\n> ${command} ${args.join(' ')}`);
  return spawnSync(command, args, { stdio: 'inherit', shell: process.platform === 'win32' }).status === 0;
}

function runSuites(filters: string[]) {
  mkdirSync(dirname(REPORT), { recursive: true });
  rmSync(REPORT, { force: true });
  const hasPassed = runProgram(
    'vitest',
    'run',
    '--reporter=default',
    '--reporter=json',
    `--outputFile=${REPORT}`,
    ...filters,
  );
  const report = existsSync(REPORT) ? JSON.parse(readFileSync(REPORT, 'utf8')) : {};
  const { numTotalTests: total = 0, numPassedTests: passed = 0, numFailedTests: failed = 0 } = report;
  // A suite that cannot load, or an unhandled error, fails the run without failing any one test.
  return { passed, failed: hasPassed ? failed : Math.max(failed, 1), skipped: total - passed - failed };
}

if (parseInt(process.versions.node) < 26) {
  console.error(`The tests need Node 26 or later, not ${process.version}.`);
  process.exit(1);
}

const filters = process.argv.slice(2);
const checks = filters.length > 0 ? ['build'] : ['build', 'lint', 'typecheck'];
const failedChecks = checks.filter((script) => !runProgram('npm', 'run', '--silent', script));
const { passed, failed, skipped } = runSuites(filters);

if (!chromiumPath) console.log('No chromium on PATH or in CHROME_PATH: the browser suites could not run.');
if (!chromiumPath && process.env.CI) failedChecks.push('chromium');
if (failedChecks.length > 0) console.log(`Failed checks: ${failedChecks.join(', ')}`);
console.log(`${passed} passed, ${failed + failedChecks.length} failed, ${skipped} skipped`);
process.exitCode = failed + failedChecks.length > 0 ? 1 : 0;
