import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findLogs } from '../../../../core/dsh/home/logs.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { exportToString, readTestHeader } from '../../engine/conversation/support.ts';
import { createLog, createUserRow } from '../../engine/conversation/rows.ts';
import { createTempDirectory, createTempHome } from '../../../support/homes.ts';
import { parseLines } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';

/** `printf session-1 | sha256sum` */
const RECORD_NAME = '84097828fc31a8c8d29210df48901a85de7fd013f686b17be77d1be29cb7a98b.json';

function importIntoDatabase(home: string) {
  mkdirSync(join(home, 'sessions', '.segments'));
  writeFileSync(join(home, 'sessions', '.segments', RECORD_NAME), '{}');
}

it('does not list a directory that DSH has renamed for deletion', async () => {
  const home = createTempHome();
  const [deleted, live] = [1, 2].map((seed) => makeLog(home, 'small', { seed }));
  writeFileSync(join(dirname(deleted!.path), 'session.lock'), '');
  renameSync(dirname(deleted!.path), `${dirname(deleted!.path)}~deleting-0123456789ab`);
  expect(await findLogs(home)).toMatchObject({
    logs: [{ id: live!.id }],
    inaccessibleEntries: [],
    lockableDirectories: [],
  });
  expect((await runCliInProcess(['show', '--home', home, '--session', deleted!.id])).status).toBe(2);
});

describe("a session in DSH's SQLite store", () => {
  it('is flagged in the listing and in tables, unlike a session without a routing record', async () => {
    const { home } = createLog([createUserRow('hello')]);
    const other = makeLog(home);
    importIntoDatabase(home);
    const { logs } = await findLogs(home);
    expect(logs.map(({ id, inDatabase }) => [id, inDatabase])).toEqual([
      [other.id, undefined],
      ['session-1', true],
    ]);
    const { stdout } = await runCliInProcess(['scan', '--home', home]);
    expect(stdout.match(/^.*\(in database, may be out of date\)/gm)).toEqual([
      'session-1 (in database, may be out of date)',
    ]);
  });

  it.skipIf(process.platform === 'win32')('is assumed when the store cannot be read', async () => {
    const log = createLog([createUserRow('hello')]);
    symlinkSync('.segments', join(log.home, 'sessions', '.segments'));
    expect((await findLogs(log.home)).logs).toMatchObject([{ inDatabase: true }]);
    expect(await readTestHeader(log)).toMatchObject({ inDatabase: true });
  });

  it('is flagged in a header that was cached before the import, and in Markdown', async () => {
    const log = createLog([createUserRow('hello')]);
    expect(await readTestHeader(log)).not.toHaveProperty('inDatabase');
    expect(await exportToString(log, 'md')).not.toContain('out of date');
    importIntoDatabase(log.home);
    expect(await readTestHeader(log)).toMatchObject({ inDatabase: true });
    expect(await exportToString(log, 'md')).toMatch(/^# .*\n\n\*\*Warning:\*\* .*may be out of date\.\n/);
  });

  it.each([['show'], ['export'], ['export', '--output']])('is flagged by %s %s', async (...command) => {
    const { home } = createLog([createUserRow('hello')]);
    const runCommand = (...flags: string[]) => {
      const output = command.length > 1 ? [join(createTempDirectory(), 'out')] : [];
      return runCliInProcess([...command, ...output, '--home', home, '--session', 'session-1', ...flags]);
    };
    const before = await runCommand('--json');
    expect(before.stdout + before.stderr).not.toMatch(/inDatabase|out of date/);
    importIntoDatabase(home);
    expect(await runCommand()).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('may be out of date'),
    });
    expect(parseLines((await runCommand('--json')).stdout)).toMatchObject([{ inDatabase: true }]);
  });
});
