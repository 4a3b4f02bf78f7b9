import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDuration, parseSize } from '../../cli/selector-values.ts';
import { getHomePaths } from '../../core/dsh/home/home-paths.ts';
import { LogBuilder } from '../support/log-builder.ts';
import { appendRows, compressFrame } from '../support/log-file.ts';
import { createSessionHome, DAY_MS } from './session-home.ts';
import { runCliInProcess } from './support.ts';

test.each([
  ['30d', 30 * DAY_MS],
  ['2 weeks', 14 * DAY_MS],
  ['1.5H', 5_400_000],
  ['6mo', 180 * DAY_MS],
  ['5min', 300_000],
  ['0', 0],
])('parseDuration(%j) is %d ms', (value, expected) => expect(parseDuration(value)).toBe(expected));

test.each([
  ['10MB', 10e6],
  ['10mb', 10e6],
  ['1.5 GiB', 1.5 * 2 ** 30],
  ['512Ki', 2 ** 19],
  ['7 bytes', 7],
])('parseSize(%j) is %d bytes', (value, expected) => expect(parseSize(value)).toBe(expected));

test.each([
  ['--older-than=3m', '3min for minutes, or 3mo for months'],
  ['--older-than=30', 'ambiguous'],
  ['--older-than=-1d', 'Expected a number'],
  ['--older-than=3x', 'Unknown unit'],
  ['--larger-than=10M', '10MB for powers of 1000, or 10MiB'],
  ['--larger-than=1,500kB', 'without commas'],
  ['--origin=agent', 'main, subagent'],
  ['--project=', 'Expected a directory'],
])('%s is a usage error', async (option, expectedMessage) => {
  expect(await runCliInProcess(['list', option])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(expectedMessage),
  });
});

test.each([
  ['', 'blank child old recent'],
  ['rec --session ol', 'old recent'],
  ['--project /work/shop/', 'blank child recent'],
  ['--project /work', ''],
  ['--project c:/work/blog', 'old'],
  ['--origin subagent,side', 'child'],
  ['--origin main --older-than 30d', 'blank old'],
  ['--larger-than 1kB', 'child old recent'],
  ['--archived', 'old'],
  ['--blank', 'blank'],
  ['recent old --archived', 'old'],
])('"%s" selects the same sessions in every command', async (selectors, expected) => {
  const { readIds } = createSessionHome();
  for (const command of ['list', 'scan', 'doctor'])
    expect((await readIds(command, ...selectors.split(' ').filter(Boolean))).join(' ')).toBe(expected);
});

test('selectors restrict the commands that change or read sessions', async () => {
  const { readIds, runCli } = createSessionHome();
  const selector = ['--origin', 'subagent'];
  expect(await readIds('vacuum', '--all', '--archived', '--yes')).toEqual(['old']);
  expect(await readIds('vacuum', '--all', ...selector, '--yes')).toEqual(['child']);
  for (const command of [
    ['kept'],
    ['forget'],
    ['restore'],
    ['quarantine'],
    ['delete'],
    ['move', '--to', '.'],
  ])
    expect(await readIds(...command, ...selector), command[0]).toEqual(['child']);
  expect(await readIds('search', 'hello', ...selector)).toEqual(['child']);
  expect(await runCli('export', ...selector)).toEqual(await runCli('export', 'child'));
  expect(await runCli('show', '--origin', 'main')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('3 are selected'),
  });
});

test('a selector without a match selects nothing, not everything', async () => {
  const { runCli } = createSessionHome();
  for (const command of ['vacuum', 'repair', 'restore', 'delete', 'quarantine', 'forget', 'prune'])
    expect(await runCli(command, '--origin', 'rewind', '--yes'), command).toMatchObject({
      status: 0,
      stdout: 'No session matches the selectors.\n',
    });
});

test('selectors apply to sessions in the trash', async () => {
  const { readIds, runCli } = createSessionHome();
  await runCli('delete', 'blank', 'recent', '--yes');
  expect(await readIds('trash', '--older-than', '30d')).toEqual(['blank']);
  expect(await readIds('trash', '--empty', '--blank', '--yes')).toEqual(['blank']);
  expect(await readIds('trash')).toEqual(['recent']);
});

test('a selector does not lift the live window of repair, as naming does', async () => {
  const { paths, readJson } = createSessionHome();
  appendFileSync(paths.old, compressFrame('not a row\n'));
  const getStatus = async (...args: string[]) =>
    (await readJson('repair', ...args)).find(({ id }) => id === 'old')!.status;
  expect(await getStatus('--archived')).toBe('skipped-live');
  expect(await getStatus('old')).toBe('would-repair');
});

test('a session that may have content is not blank', async () => {
  const { paths, readIds } = createSessionHome();
  appendFileSync(paths.blank, Buffer.alloc(100));
  writeFileSync(paths.recent, '');
  expect(await readIds('list', '--blank')).toEqual([]);
});

test('--archived is refused if workspace.json is unreadable', async () => {
  const { home, runCli } = createSessionHome();
  writeFileSync(join(home, 'storages/workspace.json'), '{');
  expect((await runCli('delete', '--archived', '--yes')).status).toBe(2);
  expect((await runCli('list')).status).toBe(0);
});

test('with --wait, selectors are evaluated after DSH has exited', async () => {
  const { home, paths } = createSessionHome();
  let isUsed = false;
  const listProcesses = async () => {
    if (!isUsed) appendRows(paths.blank, new LogBuilder().addTurn().rows);
    isUsed = true;
    return [];
  };
  const { stdout } = await runCliInProcess(['delete', '--blank', '--wait', '--yes', '--home', home], {
    listProcesses,
  });
  expect(stdout).toBe('No session matches the selectors.\n');
});

test('list shows the properties of each session, most recently used first', async () => {
  const { paths, readJson, runCli } = createSessionHome();
  const { stdout } = await runCli('list');
  expect(stdout).toMatch(/^recent +Fix login +shop +main +- +\d{4}-\d\d-\d\d +[\d.]+ kB$/m);
  expect(stdout).toMatch(/^child +- +shop +subagent +old /m);
  expect((await readJson('list'))[1]).toMatchObject({
    id: 'old',
    isArchived: true,
    bytes: statSync(paths.old).size,
  });
  expect((await runCli('list', '--quiet')).stdout).toBe('recent\nold\nchild\nblank\n');
});

test('the catalog follows appends and deletions', async () => {
  const { home, paths, readJson } = createSessionHome();
  const readCatalog = () => readFileSync(getHomePaths(home).catalog, 'latin1');
  const firstList = await readJson('list');
  expect(readCatalog()).toContain('Fix login');
  expect(await readJson('list')).toEqual(firstList);
  appendRows(paths.old, [{ type: 'session/title', seq: 66, time: Date.now(), data: { title: 'Renamed' } }]);
  rmSync(paths.recent);
  expect((await readJson('list'))[0]).toMatchObject({ id: 'old', title: 'Renamed' });
  expect(readCatalog()).not.toContain('Fix login');
});
