/** An unexpected file under `sessions/` would stop DSH from listing any session. */
import {
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { runCliInProcess } from './support.ts';

const COMMANDS = [['scan'], ['doctor'], ['vacuum', '--yes'], ['restore', '--yes'], ['repair', '--yes']];

function createHomeWithDirectories(isLinked = false) {
  const home = createTempHome();
  const { id, path } = makeLog(home);
  const sessions = join(home, 'sessions');
  if (isLinked) {
    const linkTarget = join(createTempDirectory(), 'archive');
    renameSync(sessions, linkTarget);
    symlinkSync(linkTarget, sessions);
  }
  const directories = [sessions, dirname(dirname(path)), dirname(path)];
  return { home, id, directories, listFiles: () => globSync('**', { cwd: sessions }).sort() };
}

test.each([false, true])('a subdirectory of a home is rejected as --home (linked: %s)', async (isLinked) => {
  const { directories, listFiles } = createHomeWithDirectories(isLinked);
  const before = listFiles();
  for (const directory of directories) {
    for (const command of COMMANDS) {
      const { status, stderr } = await runCliInProcess([...command, '--home', directory]);
      expect([status, stderr]).toEqual([
        2,
        expect.stringContaining('the directory that contains "sessions"'),
      ]);
    }
  }
  expect(listFiles()).toEqual(before);
});

test('a directory without sessions is not modified', async () => {
  const directory = createTempDirectory();
  for (const command of COMMANDS)
    expect((await runCliInProcess([...command, '--home', directory])).status).toBe(0);
  expect(readdirSync(directory)).toEqual([]);
});

test("an output path inside another home's sessions directory is rejected", async () => {
  const { home, id } = createHomeWithDirectories();
  await runCliInProcess(['vacuum', '--yes', '--all', '--home', home]);
  const other = createHomeWithDirectories();
  const before = other.listFiles();
  for (const directory of other.directories) {
    for (const command of [
      ['export', '--output'],
      ['restore', '--to'],
    ]) {
      const { status } = await runCliInProcess([
        ...command,
        join(directory, 'out.jsonl'),
        '--home',
        home,
        '--session',
        id,
      ]);
      expect(status).toBe(2);
    }
  }
  expect(other.listFiles()).toEqual(before);
});

test('a directory that is only named like a project does not block output', async () => {
  const { home, id } = createHomeWithDirectories();
  await runCliInProcess(['vacuum', '--yes', '--all', '--home', home]);
  const parent = createTempDirectory();
  mkdirSync(join(parent, '--draft--', 'notes'), { recursive: true });
  writeFileSync(join(parent, '_no-cwd'), '');
  for (const outputDirectory of [parent, join(parent, '--draft--'), join(parent, '--draft--', 'notes')]) {
    for (const [command, flag] of [
      ['export', '--output'],
      ['restore', '--to'],
    ] as const) {
      const file = join(outputDirectory, `${command}.jsonl`);
      const { status } = await runCliInProcess([command, flag, file, '--home', home, '--session', id]);
      expect([status, existsSync(file)]).toEqual([0, true]);
    }
  }
});
