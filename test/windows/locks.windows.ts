/** The process list, DSH's session semaphore and the home lock, each against a second process. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, test } from 'node:test';
import { findDsh } from '../../core/dsh/process/dsh-presence.ts';
import { listSystemProcesses } from '../../core/dsh/process/process-list.ts';
import { tryLockSession } from '../../core/dsh/process/session-lock.ts';
import { createTempHome, snapshotTree } from '../support/homes.ts';
import { createHomeWithSession, writeSession } from './support/logs.ts';
import {
  applyCommand,
  getLockPath,
  holdResources,
  runCli,
  startFakeDsh,
  startNode,
} from './support/processes.ts';

describe('the process list', () => {
  test('has the arguments and the login session of another process', async () => {
    await using child = await startNode(['-e', 'console.log(1);process.stdin.resume()', '张 三']);
    assert.deepEqual(
      (await listSystemProcesses()).find(({ pid }) => pid === child.pid),
      {
        pid: child.pid,
        command: ['node.exe', '-e', 'console.log(1);process.stdin.resume()', '张 三'],
        isInOtherLoginSession: false,
      },
    );
  });

  test('shows DSH until it exits', async () => {
    const home = createTempHome();
    await using dsh = await startFakeDsh();
    const expected = { state: 'running', pid: dsh.pid, areLocksVisible: true };
    assert.partialDeepStrictEqual(await findDsh(home, listSystemProcesses), expected);
    await dsh.kill();
    assert.deepEqual(await findDsh(home, listSystemProcesses), { state: 'stopped' });
  });

  test('a running DSH prevents a renumbering vacuum', async () => {
    const { home } = createHomeWithSession({ version: 0 });
    const originalTree = snapshotTree(home);
    await using dsh = await startFakeDsh();
    const { status, stderr } = await runCli(home, ['vacuum', '--all', '--yes']);
    assert.equal(status, 3);
    assert.match(stderr, new RegExp(`DSH is running \\(process ${dsh.pid}\\)`));
    assert.deepEqual(snapshotTree(home), originalTree);
  });

  test('a node.exe that cannot be opened is named, and can be ignored', async () => {
    const { home } = createHomeWithSession();
    await using hidden = await holdResources({ denyQueries: true });
    const args = ['vacuum', '--all', '--yes'];
    const { status, stderr } = await runCli(home, args);
    assert.equal(status, 3);
    assert.match(stderr, new RegExp(`process ${hidden.pid} \\(node.exe, started by node.exe\\)`));
    assert.equal((await runCli(home, args, { DSH_VACUUM_IGNORE_PROCESSES: String(hidden.pid) })).status, 0);
  });
});

describe('the session semaphore', () => {
  test('excludes a second process in both directions, whatever the case of the path', async () => {
    const { path } = createHomeWithSession();
    const lockPath = getLockPath(path).toUpperCase();
    await using holder = await holdResources({ lockPath });
    assert.equal(holder.status, 'ready');
    assert.equal(await tryLockSession(dirname(path)), undefined);
    await holder.kill();

    await using lock = await tryLockSession(dirname(path));
    await using contender = await holdResources({ lockPath });
    assert.equal(contender.status, 'busy');
    await lock!.release();
    await using successor = await holdResources({ lockPath });
    assert.equal(successor.status, 'ready');
  });

  test('beside DSH, vacuum skips only the session that DSH holds', async () => {
    const { home, path } = createHomeWithSession();
    writeSession(home, 2);
    const originalBytes = readFileSync(path);
    await using _dsh = await startFakeDsh({ lockPath: getLockPath(path) });
    assert.deepEqual(await applyCommand(home, ['vacuum', '--all'], 3), ['skipped-live', 'vacuumed']);
    assert.deepEqual(readFileSync(path), originalBytes);
  });

  test('held by an unrecognized program, it prevents the deletion of another session', async () => {
    const { home, path } = createHomeWithSession();
    const { id } = writeSession(home, 2);
    const originalTree = snapshotTree(home);
    await using _holder = await holdResources({ lockPath: getLockPath(path) });
    const { status, stderr } = await runCli(home, ['delete', id, '--yes']);
    assert.equal(status, 3);
    assert.match(stderr, /holds the lock/);
    assert.deepEqual(snapshotTree(home), originalTree);
  });

  test('beside DSH, a home path that would give it another name is refused', async () => {
    const { home, path } = createHomeWithSession();
    const originalBytes = readFileSync(path);
    await using _dsh = await startFakeDsh({ lockPath: getLockPath(path) });
    const { status, stderr } = await runCli(`\\\\?\\${home}`, ['vacuum', '--all', '--yes']);
    assert.equal(status, 3, stderr);
    assert.deepEqual(readFileSync(path), originalBytes);
  });
});

test('the home lock refuses a second operation until its holder is killed', async () => {
  const { home } = createHomeWithSession();
  await using holder = await startNode([
    '--input-type=module',
    '-e',
    `const { tryLockHome } = await import(${JSON.stringify(import.meta.resolve('../../core/transaction/guard/home-lock.ts'))});
    console.log(Boolean((globalThis.lock = await tryLockHome(${JSON.stringify(home)}))));
    process.stdin.resume();`,
  ]);
  assert.equal(holder.status, 'true');
  const { status, stderr } = await runCli(home, ['vacuum', '--all', '--yes']);
  assert.equal(status, 1);
  assert.match(stderr, /Another DSH Vacuum operation/);
  await holder.kill();
  assert.deepEqual(await applyCommand(home, ['vacuum', '--all']), ['vacuumed']);
});
