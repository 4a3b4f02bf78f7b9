import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listSystemProcesses } from '../../../../core/dsh/process/process-list.ts';
import { identifyDsh } from '../../../../core/dsh/process/identify-dsh.ts';
import { createTempDirectory } from '../../../support/homes.ts';

async function startScript(script: string, ...args: string[]) {
  mkdirSync(dirname(script), { recursive: true });
  writeFileSync(script, 'console.log("up"); process.stdin.resume();');
  const child = spawn(process.execPath, ['--no-warnings', script, ...args]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  return child;
}

const identifyProcess = async (pid?: number) =>
  (await listSystemProcesses()).filter((info) => info.pid === pid).map(identifyDsh);

test('the system process list distinguishes DSH from an editor, and omits it after it exits', async () => {
  const directory = join(createTempDirectory(), '我的 projects');
  const entry = join(directory, 'node_modules/@deepseek-ai/dsh/lib/bin.js');
  const dsh = await startScript(entry, 'web');
  const editor = await startScript(join(directory, 'editor.js'), entry);
  expect(await identifyProcess(dsh.pid)).toEqual(['DSH']);
  expect(await identifyProcess(editor.pid)).toEqual([undefined]);

  dsh.kill();
  await once(dsh, 'exit');
  expect(await identifyProcess(dsh.pid)).toEqual([]);
});
