/** `npm run demo`: vacuums a sample home of v4 logs in a temporary directory, then restores it. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { program } from 'commander';
import prettyBytes from 'pretty-bytes';
import type { CliEnvironment } from '../cli/environment.ts';
import { main } from '../cli/main.ts';
import { readTexts, createTempDirectory, computeTreeSize } from '../test/support/homes.ts';
import { makeAgentLog } from './bench/support/agent-home.ts';

const SESSIONS: [title: string, project: string, stepCount: number][] = [
  ['Move checkout to the new payments API', 'storefront', 400],
  ['排查订单服务的内存泄漏', 'order-service', 220],
  ['Find out why the nightly build is flaky', 'storefront', 90],
  ['Write the release notes for 2.4', 'handbook', 40],
  ['为报表模块补充单元测试', 'order-service', 24],
  ['What does this regex match?', 'handbook', 2],
];

const { ui } = program
  .name('npm run demo --')
  .option('--ui', 'then open the window on the sample home')
  .parse()
  .opts();

const directory = createTempDirectory('dsh-vacuum-demo');
const home = join(directory, 'home');
process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());

// No DSH can be using this home, so one that is running must not block it.
const environment: CliEnvironment = {
  stdin: process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
  env: { ...process.env, DSH_HOME: home, DSH_VACUUM_CONFIG_DIR: join(directory, 'settings') },
  listProcesses: async () => [],
  signal: interruption.signal,
};

async function runCommand(...args: string[]) {
  console.log(styleText('bold', `\n$ dsh-vacuum ${args.join(' ')}`));
  const status = await main([...args, '--home', home], environment);
  if (status !== 0) process.exit(status);
}

async function confirmOpenWindow() {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await Promise.race([
    terminal.question('\nOpen the window on this home? [y/N] '),
    once(terminal, 'close'),
  ]).catch(() => '');
  terminal.close();
  return /^y/i.test(String(answer));
}

console.log(`Making a sample home of v4 logs in ${home}`);
for (const [index, [title, project, stepCount]] of SESSIONS.entries()) {
  makeAgentLog(home, index + 1, stepCount, { title, cwd: `/projects/${project}` });
}
const [texts, before] = [readTexts(home), computeTreeSize(home)];

await runCommand('vacuum', '--yes');
const after = computeTreeSize(home);
const percent = Math.round((100 * after) / before);
console.log(
  `\nOn disk: ${prettyBytes(before)} before, ${prettyBytes(after)} after (${percent}%), undo records included.`,
);

await runCommand('restore', '--all', '--yes');
assert.deepEqual(readTexts(home), texts);
console.log(`\nChecked: all ${SESSIONS.length} logs hold exactly their original text again.`);

if (ui || (await confirmOpenWindow())) await runCommand('ui');
else console.log('To try the window on a sample home: npm run demo -- --ui');
