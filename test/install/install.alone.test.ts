import { execFile } from 'node:child_process';
import { cpSync, existsSync, globSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { PROJECT_DIRECTORY, runCli } from '../support/built-cli.ts';
import { readTexts, createTempDirectory, createTempHome } from '../support/homes.ts';
import { parseLines } from '../support/log-file.ts';
import { makeLog } from '../support/shaped-log.ts';

const INSTALL_TIMEOUT_MS = 600_000;

const searchPath = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((directory) => !directory.includes('node_modules'));

/** Runs `command` as from a user's shell, without the environment variables that `npm test` sets. */
async function runProgram(cwd: string, command: string, ...args: string[]) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|NODE_ENV|VITEST)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH: searchPath.join(delimiter) };
  return (await promisify(execFile)(command, args, { cwd, env })).stdout.trim();
}

/** The files that git would publish, uncommitted changes included. */
async function copySources() {
  const directory = createTempDirectory('sources');
  const files = (
    await runProgram(PROJECT_DIRECTORY, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  ).split('\0');
  for (const file of files) {
    if (file && existsSync(join(PROJECT_DIRECTORY, file)))
      cpSync(join(PROJECT_DIRECTORY, file), join(directory, file));
  }
  return directory;
}

async function createTarball() {
  const directory = createTempDirectory('pack');
  const [{ filename }] = JSON.parse(
    await runProgram(
      PROJECT_DIRECTORY,
      'npm',
      'pack',
      '--json',
      '--ignore-scripts',
      '--pack-destination',
      directory,
    ),
  );
  return join(directory, filename);
}

async function createGitUrl() {
  const directory = await copySources();
  await runProgram(directory, 'git', 'init', '--quiet');
  await runProgram(directory, 'git', 'add', '.');
  await runProgram(
    directory,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'Sources',
  );
  return `git+${pathToFileURL(directory).href}`;
}

describe('in another project', () => {
  test.concurrent.each([
    ['npm pack with --ignore-scripts', createTarball, ['--ignore-scripts']],
    ['a git URL', createGitUrl, []],
  ])(
    'installed from %s, the CLI works and does not install Electron',
    async (_name, createSource, flags) => {
      const directory = createTempDirectory('user');
      writeFileSync(join(directory, 'package.json'), '{}');
      await runProgram(
        directory,
        'npm',
        'install',
        '--no-audit',
        '--no-fund',
        ...flags,
        await createSource(),
      );
      expect(globSync('**/node_modules/{electron*,@electron}', { cwd: directory })).toEqual([]);
      // A binary under `build/` was compiled or downloaded by an install script.
      expect(globSync('node_modules/**/build/**/*.node', { cwd: directory })).toEqual([]);
      // Only Windows uses koffi, so the commands below do not load it elsewhere.
      const koffiScript = "require('koffi').sizeof('int32')";
      expect(await runProgram(directory, process.execPath, '--print', koffiScript)).toBe('4');

      const home = createTempHome();
      const { id } = makeLog(home);
      const [snapshot, texts] = [await loadDshSnapshot(home), readTexts(home)];
      const runCommand = async (...args: string[]) => {
        const script = join(directory, 'node_modules/.bin/dsh-vacuum');
        const { status, stdout, stderr } = await runCli([...args, '--home', home], { script });
        expect(status, stderr).toBe(0);
        return stdout;
      };
      const readStatuses = async (...args: string[]) =>
        parseLines(await runCommand(...args, '--json')).flatMap(({ status }) => status ?? []);

      expect(await readStatuses('scan')).toEqual(['would-vacuum']);
      expect(await readStatuses('vacuum', '--yes')).toEqual(['vacuumed']);
      expect(await loadDshSnapshot(home)).toEqual(snapshot);
      expect(await readStatuses('doctor')).toEqual(['healthy']);
      expect(
        parseLines(await runCommand('show', '--session', id, '--limit', '3', '--json')).length,
      ).toBeGreaterThanOrEqual(3);
      expect(await readStatuses('restore', '--all', '--yes')).toEqual(['restored']);
      expect(readTexts(home)).toEqual(texts);
      expect(await runProgram(directory, 'npx', 'dsh-vacuum', '--version')).toMatch(/^\d+\.\d+\.\d+/);
    },
    INSTALL_TIMEOUT_MS,
  );
});
