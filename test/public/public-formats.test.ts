/** Pins what scripts and later releases depend on. A snapshot may gain lines; removing or changing one breaks users. */
import { globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { INITIAL_STATE, updateHomes } from '../../core/app/state/saved-state.ts';
import { DEFAULT_SETTINGS } from '../../core/store/settings/schema.ts';
import { runCliInProcess } from '../cli/support.ts';
import { migrateToV3 } from '../oracles/loaders.ts';
import { damageLog } from '../support/damage.ts';
import { copyHome, createTempDirectory, createTempHome } from '../support/homes.ts';
import { parseLines, writeBackdatedFile } from '../support/log-file.ts';
import { continueLog, writeRichLog } from '../support/rich-log.ts';
import { makeLog } from '../support/shaped-log.ts';
import { listKeyPaths } from './key-paths.ts';

const home = createTempHome();
const linesByCommand = new Map<string, unknown[]>();
const storedByFormat = new Map<string, unknown[]>();
const storedFileNames = new Set<string>();

function readRecordDescription(path: string) {
  const bytes = readFileSync(path);
  const format = path.endsWith('.vacuum.undo') ? '\x03' : '\x01';
  expect(bytes.subarray(-9).toString('latin1')).toBe(`${format}DSHVUNDO`);
  return JSON.parse(bytes.subarray(-21 - bytes.readUInt32LE(bytes.length - 21), -21).toString());
}

async function runCommand(...args: string[]) {
  const { stdout } = await runCliInProcess([...args, '--home', home, '--json']);
  linesByCommand.getOrInsert(args[0]!, []).push(...parseLines(stdout));
  for (const path of globSync('sessions/*/*/.dsh-vacuum/*', { cwd: home })) {
    storedFileNames.add(basename(path));
    if (path.endsWith('.undo'))
      storedByFormat.getOrInsert('undo record', []).push(readRecordDescription(join(home, path)));
  }
  for (const directory of ['quarantine', 'trash'])
    for (const path of globSync(`dsh-vacuum/${directory}/*/manifest.json`, { cwd: home }))
      storedByFormat
        .getOrInsert(`${directory} manifest`, [])
        .push(JSON.parse(readFileSync(join(home, path), 'utf8')));
}

beforeAll(async () => {
  const { id } = writeRichLog(home, 3, { fork: true, turns: 12, words: 200, unfinished: false });
  await migrateToV3(home, { keepOld: true });
  const damagedHome = createTempHome();
  makeLog(damagedHome, 'small', { cwd: '/damaged' });
  const damaged = damageLog(damagedHome, ['seq-gap', 'version-mismatch']);
  copyHome(`${damagedHome}/sessions/--damaged--`, `${home}/sessions/--damaged--`);
  writeBackdatedFile(`${home}/sessions/--damaged--/stray.jsonl`, '{}');

  await runCommand('scan', '--lossless');
  await runCommand('doctor');
  await runCommand('doctor');
  await runCommand('repair', '--yes');
  await runCommand('quarantine');
  await runCommand('show', '--session', id, '--limit', '500');
  await runCommand('export', '--session', id);
  await runCommand('export', '--session', id, '--output', join(createTempDirectory(), 'export.md'));
  continueLog(join(home, 'sessions/--damaged--', basename(dirname(damaged.path)), 'session.jsonl.zstd'), 1);
  await runCommand('restore', '--session', damaged.id, '--discard-later-turns', '--yes');
  await runCommand('vacuum', '--all', '--keep-original', '--yes');
  await runCommand('kept');
  await runCommand('restore', '--yes');
  await runCommand('prune', '--all', '--yes');
  await runCommand('forget', '--all', '--yes');
  await runCommand('quarantine', '--session', id, '--yes');
  storedByFormat.set('run log', parseLines(readFileSync(join(home, 'logs/session-vacuum.jsonl'), 'utf8')));

  const current = writeRichLog(home, 4, { version: 4, fork: false, unfinished: false });
  writeBackdatedFile(`${current.path}.bak-1`, readFileSync(current.path));
  await runCommand('usage');
  await runCommand('list');
  await runCommand('search', 'e');
  await runCommand('clean', '--all', '--yes');
  await runCommand('move', current.id, '--to', createTempDirectory(), '--yes');
  await runCommand('delete', current.id, '--yes');
  await runCommand('trash');
});

const COMMANDS = [
  'scan',
  'vacuum',
  'restore',
  'doctor',
  'repair',
  'quarantine',
  'show',
  'export',
  'kept',
  'forget',
  'prune',
  'usage',
  'list',
  'search',
  'clean',
  'move',
  'delete',
  'trash',
];

test.for(COMMANDS)('the keys of %s --json', (command) => {
  const keyPaths = listKeyPaths(linesByCommand.get(command)!);
  expect(keyPaths).not.toEqual([]);
  expect(keyPaths).toMatchSnapshot();
});

test.for(['undo record', 'quarantine manifest', 'trash manifest', 'run log'])(
  'the keys of the %s',
  (format) => {
    expect(listKeyPaths(storedByFormat.get(format)!)).toMatchSnapshot();
  },
);

test("the file names in a session's data directory", () => {
  expect([...storedFileNames].sort()).toMatchSnapshot();
});

test('the keys of the settings and of the app state', () => {
  expect(DEFAULT_SETTINGS).toMatchSnapshot();
  expect(updateHomes(INITIAL_STATE, ['/home'], () => ({}))).toMatchSnapshot();
});
