import { spawnSync } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { createCliEnvironment, PROJECT_DIRECTORY } from '../support/built-cli.ts';
import { createTempDirectory, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { runCliInProcess } from './support.ts';

const home = createTempHome();
const { id } = makeLog(home);
const COMMANDS = [['scan'], ['doctor'], ['show', '--session', id], ['export', '--session', id]];
const ERROR_MESSAGE = /^The output is incomplete, because stdout could not be written: .*\n$/;

const createFailingOutput = (code: string) =>
  new Writable({
    write: (_chunk, _encoding, done) => void setTimeout(done, 5, Object.assign(new Error(code), { code })),
  });

test.each(COMMANDS)('%s reports a write error once, and a closed pipe never', async (...command) => {
  async function runWithError(code: string) {
    const stdout = createFailingOutput(code);
    const { status, stderr } = await runCliInProcess([...command, '--json', '--home', home], { stdout });
    // A run that takes over 2 s also prints progress lines.
    return { status, stderr: stderr.replace(/^\d+% .* logs\n/gm, '') };
  }
  for (const code of ['ENOSPC', 'EIO'])
    expect(await runWithError(code)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(ERROR_MESSAGE),
    });
  expect(await runWithError('EPIPE')).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['EPIPE', 0],
  ['ENOSPC', 1],
])('a vacuum completes despite %s on stdout', async (code, expectedStatus) => {
  const home = createTempHome();
  const paths = [1, 2, 3].map((seed) => makeLog(home, 'small', { seed }).path);
  const sizesBefore = paths.map((path) => statSync(path).size);
  const { status } = await runCliInProcess(['vacuum', '--all', '--yes', '--json', '--home', home], {
    stdout: createFailingOutput(code),
  });
  expect(status).toBe(expectedStatus);
  paths.forEach((path, index) => expect(statSync(path).size).toBeLessThan(sizesBefore[index]!));
});

describe.runIf(process.platform === 'linux')('the executable', () => {
  function runRedirected(outputPath: string, args: string[], launcher = ['env']) {
    const fd = openSync(outputPath, 'w');
    const [program, ...argv] = [
      ...launcher,
      process.execPath,
      join(PROJECT_DIRECTORY, 'cli/bin.ts'),
      ...args,
    ];
    const result = spawnSync(program!, argv, {
      stdio: ['ignore', fd, 'pipe'],
      encoding: 'utf8',
      env: createCliEnvironment(),
    });
    closeSync(fd);
    return { status: result.status, stderr: result.stderr };
  }

  test('fails on /dev/full only if it has output', () => {
    const args = [
      'export',
      '--home',
      home,
      '--session',
      id,
      '--force',
      '--output',
      join(createTempDirectory(), 'out'),
    ];
    expect(runRedirected('/dev/full', args).status).toBe(0);
    expect(runRedirected('/dev/full', [...args, '--json'])).toEqual({
      status: 1,
      stderr: expect.stringContaining('the disk is full'),
    });
  });

  test('fails when its last write to a file is short', () => {
    const outputPath = join(createTempDirectory(), 'out');
    const limitFileSize = ['sh', '-c', 'ulimit -f 1 && exec "$@"', 'sh'];
    expect(runRedirected(outputPath, ['--help']).status).toBe(0);
    expect(runRedirected(outputPath, ['--help'], limitFileSize)).toEqual({
      status: 1,
      stderr: expect.stringContaining('the file size limit is reached'),
    });
  });
});
