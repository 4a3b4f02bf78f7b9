/** Pins the JSON keys of the commands that list and reclaim a home. A snapshot may gain lines, but not lose any. */
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createSessionHome, writeSession } from '../cli/session-home.ts';
import { createTempDirectory } from '../support/homes.ts';
import { writeBackdatedFile } from '../support/log-file.ts';
import { listKeyPaths } from './key-paths.ts';

const linesByCommand = new Map<string, unknown[]>();

beforeAll(async () => {
  const { home, readJson } = createSessionHome();
  const runCommand = async (command: string, ...args: string[]) =>
    linesByCommand.getOrInsert(command, []).push(...(await readJson(command, ...args)));
  writeSession(home, { id: 'orphan', origin: 'subagent', parentSession: 'absent' }, 90, (builder) =>
    builder.addTurn(),
  );
  writeBackdatedFile(join(home, 'cache/attachments/request-images/image'), 'bytes');

  await runCommand('list');
  await runCommand('search', 'hello');
  await runCommand('usage');
  await runCommand('clean', '--all', '--yes');
  await runCommand('move', 'recent', '--to', createTempDirectory(), '--yes');
  await runCommand('delete', 'old', 'recent', '--yes');
  await runCommand('trash');
  await runCommand('trash', '--empty', '--yes');
  writeSession(home, { id: 'future', version: 9 }, 1, () => {});
  await runCommand('list');
});

test.for(['list', 'search', 'usage', 'clean', 'move', 'delete', 'trash'])(
  'the keys of %s --json',
  (command) => {
    expect(listKeyPaths(linesByCommand.get(command)!)).toMatchSnapshot();
  },
);
