/** The built CLI, on homes whose paths are difficult on Windows. */
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { getHomePaths } from '../../core/dsh/home/home-paths.ts';
import { writeAttachment, writeCacheRecord } from '../core/operations/cleanup/support.ts';
import { createTempDirectory, createTempHome, findLogs, readTexts } from '../support/homes.ts';
import { readText, writeBackdatedFile } from '../support/log-file.ts';
import { continueLog } from '../support/rich-log.ts';
import { createHomeWithSession, listTransientFiles, writeSession } from './support/logs.ts';
import { applyCommand, readCliRecords, runCli } from './support/processes.ts';

const MAX_PATH = 260;

const HOME_NAMES = {
  'spaces and Chinese': '张 三 (工作) & 100%/.dsh',
  'more than MAX_PATH characters': Array.from({ length: 4 }, () => 'long directory '.repeat(5).trim()).join(
    '/',
  ),
};

for (const [description, name] of Object.entries(HOME_NAMES)) {
  describe(`a home with ${description} in its path`, () => {
    const createHome = () => join(createTempDirectory(), name);

    test('vacuum shrinks every format, and restore gives back the text', async () => {
      const home = createHome();
      for (const version of [0, 3, 4] as const) writeSession(home, version + 1, { version });
      writeSession(home, 9, { version: 0, container: 'plain', cwd: `C:\\${'深'.repeat(45)}` });
      assert.ok(findLogs(home).some((path) => path.length > MAX_PATH));
      const originalTexts = readTexts(home);

      assert.deepEqual(await applyCommand(home, ['vacuum', '--all']), Array(4).fill('vacuumed'));
      for (const [path, text] of Object.entries(readTexts(home)))
        assert.ok(text.length < originalTexts[path]!.length, path);
      assert.deepEqual(await applyCommand(home, ['restore']), Array(4).fill('restored'));
      assert.deepEqual(readTexts(home), originalTexts);
      assert.deepEqual(listTransientFiles(home), []);
    });

    test('doctor finds a torn tail, repair removes it, and restore gives back the bytes', async () => {
      const home = createHome();
      const { path, id } = writeSession(home, 1);
      const originalText = readText(path);
      writeBackdatedFile(path, Buffer.alloc(4096), 'a');
      const damagedBytes = readFileSync(path);

      await readCliRecords(home, ['doctor'], 1);
      assert.deepEqual(await applyCommand(home, ['repair']), ['repaired']);
      assert.equal(readText(path), originalText);
      assert.deepEqual(await applyCommand(home, ['restore', id]), ['restored']);
      assert.deepEqual(readFileSync(path), damagedBytes);
    });

    test('clean moves files to the trash, and restore --run moves them back', async () => {
      const home = createHome();
      writeSession(home, 1);
      const digest = writeAttachment(home, 'unreferenced');
      const attachment = join(home, 'attachments/v1/objects', digest.slice(0, 2), digest);
      const cacheRecord = writeCacheRecord(home, 'session-deleted');

      const [{ run }] = await readCliRecords(home, ['clean', '--all', '--yes']);
      assert.deepEqual([attachment, cacheRecord].filter(existsSync), []);
      await applyCommand(home, ['restore', '--run', run]);
      assert.ok(existsSync(attachment));
    });

    test('list and export read the session', async () => {
      const home = createHome();
      const { id } = writeSession(home, 1);
      assert.partialDeepStrictEqual(await readCliRecords(home, ['list']), [{ id, cwd: 'C:\\项目 one' }]);
      const { status, stdout, stderr } = await runCli(home, ['export', id]);
      assert.equal(status, 0, stderr);
      assert.match(stdout, /会话/);
    });
  });
}

test('export writes the same text to a file as to stdout', async () => {
  const { home, id } = createHomeWithSession();
  const file = join(createTempDirectory(), '导出 1.md');
  assert.equal((await runCli(home, ['export', id, '--output', file])).status, 0);
  assert.equal((await runCli(home, ['export', id])).stdout, readFileSync(file, 'utf8'));
});

test('list stores its results in the catalog', async () => {
  const { home } = createHomeWithSession();
  const [{ title }] = await readCliRecords(home, ['list']);
  assert.ok(readFileSync(getHomePaths(home).catalog).includes(title));
});

test('restore keeps the turns that were added after a renumbering vacuum', async () => {
  const { home, path } = createHomeWithSession({ version: 0 });
  const reference = createHomeWithSession({ version: 0 });
  assert.deepEqual(await applyCommand(home, ['vacuum', '--all', '--keep-original']), ['vacuumed']);
  // The seed gives no interrupted tool call, whose id would quote a seq.
  for (const file of [path, reference.path]) continueLog(file, 1, { turns: 1, unfinished: false });
  assert.deepEqual(await applyCommand(home, ['restore']), ['restored']);
  assert.equal(readText(path), readText(reference.path));
});

test('repair rebuilds a damaged sector from parity', async () => {
  const { home, path } = createHomeWithSession();
  await applyCommand(home, ['vacuum', '--all']);
  const vacuumedBytes = readFileSync(path);
  const middle = vacuumedBytes.length >> 1;
  writeBackdatedFile(path, Buffer.from(vacuumedBytes).fill(vacuumedBytes[middle]! ^ 1, middle, middle + 1));
  assert.deepEqual(await applyCommand(home, ['repair']), ['repaired']);
  assert.deepEqual(readFileSync(path), vacuumedBytes);
});

for (const command of ['delete', 'quarantine', 'move']) {
  test(`${command} renames a session's directory, and restore undoes it`, async () => {
    const { home, path, id } = createHomeWithSession();
    const originalTexts = readTexts(home);
    const options = command === 'move' ? ['--to', createTempDirectory('新 project')] : [];
    await applyCommand(home, [command, id, ...options]);
    assert.ok(!existsSync(dirname(path)));
    await applyCommand(home, ['restore', id]);
    assert.deepEqual(readTexts(home), originalTexts);
  });
}

test('the home may be spelled with another case and other separators', async () => {
  const { home } = createHomeWithSession();
  const originalTexts = readTexts(home);
  const selector = ['--project', 'c:/项目 ONE/'];
  assert.deepEqual(await applyCommand(home.toUpperCase(), ['vacuum', '--all', ...selector]), ['vacuumed']);
  assert.deepEqual(await applyCommand(`${home.replaceAll('\\', '/')}/`, ['restore']), ['restored']);
  assert.deepEqual(readTexts(home), originalTexts);
});

test('the settings are read from APPDATA, also in the UTF-16 that Windows PowerShell writes', async () => {
  const [home, appData] = [createTempHome(), createTempDirectory()];
  writeSession(home, 1);
  mkdirSync(join(appData, 'DSH Vacuum'));
  writeFileSync(join(appData, 'DSH Vacuum/config.json'), '\uFEFF{"logFile":"logs\\\\运行.log"}', 'utf16le');
  const { status, stderr } = await runCli(home, ['scan'], {
    APPDATA: appData,
    DSH_VACUUM_CONFIG_DIR: undefined,
  });
  assert.equal(status, 0, stderr);
  assert.ok(existsSync(join(home, 'logs/运行.log')));
});
