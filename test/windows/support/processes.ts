import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BUILT_CLI, createCliEnvironment } from '../../support/built-cli.ts';
import { createTempDirectory } from '../../support/homes.ts';
import { parseLines } from '../../support/log-file.ts';
import { useTemporaryDirectory } from '../../support/temporary-directory.ts';
import './wine-shim.ts';

assert.equal(process.platform, 'win32', 'Run this suite with `npm run test:windows`.');
process.once('exit', useTemporaryDirectory());

const SHIM_URL = import.meta.resolve('./wine-shim.ts');
const SECOND_PROCESS = join(import.meta.dirname, 'second-process.ts');

const UV_FS_O_EXLOCK = 0x1000_0000;

export const FILE_SHARE_READ = 1;
export const FILE_SHARE_ALL = 7;

interface Resources {
  lockPath?: string;
  file?: string;
  shareMode?: number;
  denyQueries?: boolean;
}

/** Starts Node with `args`, and resolves at its first output. Disposing the result kills the process. */
export async function startNode(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const exited = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const [output] = await Promise.race([once(child.stdout, 'data'), exited.then(() => [])]);
  assert.ok(output, `node ${args.join(' ')} exited without output: ${stderr}`);
  const kill = async () => void (child.kill(), await exited);
  return { pid: child.pid!, status: String(output).trim(), kill, [Symbol.asyncDispose]: kill };
}

/** See second-process.ts. */
export const holdResources = (resources: Resources) =>
  startNode([SECOND_PROCESS], { HOLD: JSON.stringify(resources) });

/** Like `holdResources`, with the command line of `dsh web`. */
export function startFakeDsh(resources: Resources = {}) {
  const script = join(createTempDirectory(), '我的 tools/node_modules/@deepseek-ai/dsh/lib/bin.js');
  mkdirSync(dirname(script), { recursive: true });
  writeFileSync(script, `import(${JSON.stringify(pathToFileURL(SECOND_PROCESS))});`);
  return startNode([script, 'web'], { HOLD: JSON.stringify(resources) });
}

export const getLockPath = (logFile: string) => join(dirname(logFile), 'session.lock');

/** Runs the built CLI on `home`, with the real process list. */
export function runCli(home: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      ['--import', SHIM_URL, BUILT_CLI, ...args, '--home', home],
      { env: { ...createCliEnvironment(), ...env }, maxBuffer: Infinity },
      (_error, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}

/** Runs a command with `--json`, asserts its exit status, and returns its lines. */
export async function readCliRecords(home: string, args: string[], expectedStatus = 0) {
  const { status, stdout, stderr } = await runCli(home, [...args, '--json']);
  assert.equal(status, expectedStatus, `${args.join(' ')}: ${stderr}${stdout}`);
  return parseLines(stdout);
}

/** Runs a command with `--yes`, asserts its exit status, and returns the status of each file, sorted. */
export async function applyCommand(home: string, args: string[], expectedStatus = 0) {
  const records = await readCliRecords(home, [...args, '--yes'], expectedStatus);
  return records.flatMap(({ mark, status }) => (mark === 'file' ? [status] : [])).sort();
}

/** Whether any process, including this one, has `file` open. */
export function isFileOpen(file: string) {
  try {
    closeSync(openSync(file, UV_FS_O_EXLOCK));
    return false;
  } catch (error) {
    assert.equal((error as NodeJS.ErrnoException).code, 'EBUSY');
    return true;
  }
}
