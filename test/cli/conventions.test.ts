import { utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { ProgressLine } from '../../cli/terminal/progress.ts';
import { readTexts } from '../support/homes.ts';
import { createSessionHome } from './session-home.ts';
import { runCliInProcess } from './support.ts';

test('--dry-run overrides --yes and never prompts', async () => {
  const { home } = createSessionHome();
  const texts = readTexts(home);
  for (const args of [
    ['vacuum', '--all', '--yes'],
    ['delete', 'old', '--yes'],
    ['delete', 'old'],
  ]) {
    const { status, stdout } = await runCliInProcess([...args, '--dry-run', '--home', home], {
      typed: 'y\n',
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining('would')]);
  }
  expect(readTexts(home)).toEqual(texts);
});

test('--quiet prints nothing if there is nothing to do, and the report otherwise', async () => {
  const { runCli } = createSessionHome();
  expect((await runCli('vacuum', '--all', '--yes', '--quiet')).stdout).toContain('To undo');
  for (const args of [['vacuum', '--yes'], ['clean', '--all', '--yes'], ['repair', '--yes'], ['doctor']])
    expect(await runCli(...args, '--quiet')).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('untouched logs share one line, except with --json', async () => {
  const { runCli, readIds } = createSessionHome();
  await runCli('vacuum', '--all', '--yes');
  expect((await runCli('scan')).stdout).toMatch(/^4 logs, [\d.]+ k?B: below-threshold.*\n\nTotal: .*\n$/);
  expect(await readIds('scan', '--quiet')).toHaveLength(4);
});

test('prune summarizes the superseded logs that it skips', async () => {
  const { paths, runCli } = createSessionHome();
  for (const path of [paths.recent, paths.old]) {
    writeFileSync(join(dirname(path), 'session.v4.jsonl.zstd'), '');
    utimesSync(path, new Date(), new Date());
  }
  expect((await runCli('prune')).stdout).toMatch(/^2 logs, [\d.]+ k?B: skipped-live.*\n\nTotal: 0 logs/);
});

test('tables have a date', async () => {
  expect((await createSessionHome().runCli('scan', 'recent')).stdout).toMatch(
    /^recent +\d{4}-\d\d-\d\d +Fix login/m,
  );
});

test.each([true, false])('with isTTY %s, progress is shown only on a terminal', (isTTY) => {
  const output = Object.assign(new PassThrough(), { isTTY });
  const progress = new ProgressLine(output);
  using _clock = vi.spyOn(performance, 'now').mockReturnValue(Infinity);
  progress.show({ filesDone: 1, filesTotal: 2, bytesDone: 1, bytesTotal: 2 });
  expect(output.readableLength > 0).toBe(isTTY);
});

test('--help groups the commands, and every example is a valid command line', async () => {
  const { stdout } = await runCliInProcess(['--help']);
  expect(stdout).toMatch(/Freeing space:\n {2}usage[^]*Examples:/);
  const { runCli } = createSessionHome();
  for (const [, command] of stdout.matchAll(/^ {2}(\w+) \[options\]/gm)) {
    const help = (await runCliInProcess([command!, '--help'])).stdout;
    for (const [, line] of help.matchAll(/^ {2}dsh-vacuum (.*?) +#/gm)) {
      const args = line!.replace(/-o \S+|--yes/, '').match(/"[^"]*"|\S+/g)!;
      expect((await runCli(...args)).stderr, line).not.toContain('Add --help');
    }
  }
});
