import { readFileSync, writeFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { listTemporaryFiles, createTempDirectory, createTempHome } from '../support/homes.ts';
import { parseLines, readText, writeBackdatedFile } from '../support/log-file.ts';
import { makeLog } from '../support/shaped-log.ts';
import { runCliInProcess } from './support.ts';

function createSampleHome(title = 'Fix login') {
  const home = createTempHome();
  const log = makeLog(home, 'small', { title, cwd: '/work/shop' });
  const before = readFileSync(log.path);
  return { home, ...log, isUnchanged: () => readFileSync(log.path).equals(before) };
}

function createSettingsOptions(text: string) {
  const directory = createTempDirectory();
  writeFileSync(`${directory}/config.json`, text);
  return { env: { DSH_VACUUM_CONFIG_DIR: directory } };
}

test('scan prints a table with title, project, size, saving and events, then a total', async () => {
  const { home, events } = createSampleHome();
  const { status, stdout } = await runCliInProcess(['scan'], { env: { DSH_HOME: home } });
  expect(status).toBe(0);
  expect(stdout).toMatch(
    new RegExp(
      `Fix login +shop +[\\d.]+ kB +[\\d.]+ kB +${events.toLocaleString('en')} -> \\d+ +would-vacuum`,
    ),
  );
  expect(stdout).toMatch(/Total: 1 of 1 log would save/);
});

test('vacuum prints a restore command that undoes it', async () => {
  const { home, path } = createSampleHome();
  const original = readText(path);
  const { stdout } = await runCliInProcess(['--home', home, 'vacuum', '--yes']);
  expect(readText(path)).not.toBe(original);
  const undoArgs = /To undo: dsh-vacuum (.*)/.exec(stdout)![1]!.split(' ');
  expect(await runCliInProcess([...undoArgs, '--home', home, '--yes'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 log restored'),
  });
  expect(readText(path)).toBe(original);
});

test.each([
  [undefined, true],
  ['\n', true],
  ['no\n', true],
  ['', true],
  [' Y \n', false],
])('without --yes, and %j typed, the log is unchanged: %s', async (typed, expectedUnchanged) => {
  const { home, isUnchanged } = createSampleHome();
  const { status, stdout, stderr } = await runCliInProcess(['vacuum', '--home', home], { typed });
  expect([status, isUnchanged()]).toEqual([0, expectedUnchanged]);
  expect(stdout + stderr).toMatch(typed === undefined ? 'dry run' : 'Vacuum 1 log? [y/N]');
});

test('--json gives only JSON Lines, each with a time and a mark', async () => {
  const { home, id, bytes, events } = createSampleHome();
  const lines = parseLines((await runCliInProcess(['vacuum', '--home', home, '--yes', '--json'])).stdout);
  expect(lines.map(({ mark, t }) => [mark, Date.parse(t) > 0])).toEqual([
    ['run-start', true],
    ['file', true],
    ['run-end', true],
  ]);
  expect(lines[1]).toMatchObject({ id, status: 'vacuumed', bytesBefore: bytes, eventsBefore: events });
});

test('returns the documented exit statuses', async () => {
  const { home, path, isUnchanged } = createSampleHome();
  const getStatus = async (argv: string[], options = {}) =>
    (await runCliInProcess([...argv, '--home', home], options)).status;
  const listProcesses = async () => [{ pid: 7, command: ['node', '/usr/bin/dsh', 'web'] }];
  expect(await getStatus(['vacuum', '--yes'], { listProcesses })).toBe(3);
  expect(await getStatus(['scan'], { listProcesses })).toBe(0);
  expect(await getStatus(['vacuum', '--yes'], { signal: AbortSignal.abort() })).toBe(130);
  for (const invalidArgs of [
    ['vacum'],
    ['scan', '--yes'],
    ['scan', 'extra'],
    ['scan', '--session', 'none'],
    ['forget'],
    ['restore', '--to', 'x'],
  ]) {
    expect([invalidArgs, await getStatus(invalidArgs)]).toEqual([invalidArgs, 2]);
  }
  expect(isUnchanged()).toBe(true);
  writeBackdatedFile(path, 'junk', 'a');
  expect(await getStatus(['scan'])).toBe(1);
});

test('a missing home is reported with its path and not created', async () => {
  const home = `${createTempDirectory()}/typo`;
  expect(await runCliInProcess(['vacuum', '--yes', '--home', home])).toMatchObject({
    status: 2,
    stderr: `There is no DSH home at ${home}.\n`,
  });
  expect(await runCliInProcess(['scan', '--home', createTempHome()])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No session logs'),
  });
});

test('help lists every command and the exit statuses', async () => {
  const { status, stdout } = await runCliInProcess(['--help']);
  expect(status).toBe(0);
  for (const expectedText of 'scan vacuum restore doctor repair quarantine show export ui Exit'.split(' '))
    expect(stdout).toContain(expectedText);
  expect((await runCliInProcess([])).status).toBe(2);
});

test('omitted options come from the settings, and an unknown setting is reported', async () => {
  const { home } = createSampleHome();
  const { stdout, stderr } = await runCliInProcess(
    ['scan', '--home', home],
    createSettingsOptions('\ufeff{"minChunkRows": 99999, "minratio": 1}\r\n'),
  );
  expect(stdout).toContain('below-threshold');
  expect(stderr).toContain('minratio');
});

test('no log is written when the settings are invalid', async () => {
  const { home, isUnchanged } = createSampleHome();
  const { status, stderr } = await runCliInProcess(
    ['vacuum', '--yes', '--home', home],
    createSettingsOptions('{"keepOriginal": tru'),
  );
  expect([status, isUnchanged()]).toEqual([1, true]);
  expect(stderr).toMatch(/config\.json.*while the settings are invalid\.\n$/);
});

test('control characters in a title are escaped, and wide characters keep the columns aligned', async () => {
  const { home } = createSampleHome('\x1b]0;x\x07\x9b2J\u202e\nnext');
  makeLog(home, 'small', { seed: 2, title: '修复登录页面在移动端的布局问题并补充测试 🚀' });
  for (const flags of [[], ['--json']]) {
    const { stdout } = await runCliInProcess(['scan', '--home', home, ...flags]);
    // eslint-disable-next-line no-control-regex
    expect(stdout).not.toMatch(/[\x07\x1b\x9b\u202e]/);
  }
  const rows = (await runCliInProcess(['scan', '--home', home, '--all'])).stdout
    .split('\n')
    .filter((line) => line.endsWith('would-vacuum'));
  expect([rows.length, new Set(rows.map((row) => stringWidth(row))).size]).toEqual([2, 1]);
});

test('a large log, transformed on the main thread, can be interrupted, vacuumed and restored', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'cold-open', { scale: 0.7 });
  const original = readText(path);
  const runCommand = async (command: string, options = {}) =>
    (await runCliInProcess([command, '--home', home, '--yes'], options)).status;

  expect(await runCommand('vacuum', { signal: AbortSignal.timeout(30) })).toBe(130);
  expect([readText(path) === original, listTemporaryFiles(home)]).toEqual([true, []]);
  expect([await runCommand('vacuum'), readText(path) === original]).toEqual([0, false]);
  expect([await runCommand('restore'), readText(path) === original]).toEqual([0, true]);
});
