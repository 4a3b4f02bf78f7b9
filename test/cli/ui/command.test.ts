import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { createHomeWithSessions } from '../../core/app/service/fixtures.ts';
import { BUILT_CLI, createCliEnvironment, runCli } from '../../support/built-cli.ts';
import { createTempDirectory } from '../../support/homes.ts';
import { connectToServer } from './connect.ts';

async function startCommand(args: string[], env = {}) {
  const child = spawn(process.execPath, [BUILT_CLI, 'ui', '--home', createHomeWithSessions(0), ...args], {
    env: { ...createCliEnvironment(), ...env },
  });
  onTestFinished(() => void child.kill());
  const [firstLine] = await once(createInterface(child.stdout), 'line');
  return { child, url: new URL(firstLine) };
}

test('prints the URL first, fails on a port in use, and exits on SIGINT', async () => {
  const { child, url } = await startCommand(['--no-open']);
  expect(await (await fetch(url)).text()).toMatch(/<script type="module"/);

  const second = await runCli(['ui', '--no-open', '--port', url.port]);
  expect(second).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('is in use') });

  await (await connectToServer(url)).api.updateSettings({ enabled: true });
  child.kill('SIGINT');
  const [status] = await once(child, 'exit');
  expect(status).toBe(process.platform === 'win32' ? null : 0);
});

test.runIf(process.platform === 'linux')(
  'warns and keeps serving when no browser can be started',
  async () => {
    const { child, url } = await startCommand([], { PATH: createTempDirectory() });
    for await (const line of createInterface(child.stderr)) if (line.includes('No browser')) break;
    expect((await fetch(url)).status).toBe(200);
  },
);

test.each([
  [['--port', 'http'], 'Expected a port number'],
  [['--port', '65536'], 'Expected a port number'],
  [['--port', ''], 'Expected a port number'],
  [['--home', join(createTempDirectory(), 'missing')], 'There is no DSH home'],
  [['--host', '127.0.0.1'], 'unknown option'],
])('ui %j is a usage error', async (args, expectedMessage) => {
  const result = await runCli(['ui', '--no-open', ...args]);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(expectedMessage) });
});
