/** Windows cannot replace a file that is open, in another process or in this one. */
import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { getBackupLinkPath } from '../../core/transaction/swap/finalize.ts';
import type { ContextOverrides } from '../support/context.ts';
import { readText } from '../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import { continueLog } from '../support/rich-log.ts';
import { createHomeWithSession, listTransientFiles, waitUntil } from './support/logs.ts';
import { FILE_SHARE_ALL, FILE_SHARE_READ, getLockPath, holdResources } from './support/processes.ts';

const DSH = { pid: 4242, command: ['node.exe', 'dsh', 'web'] };

/** Starts a vacuum of a log that a second process has open, and resolves once its first rename has failed. */
async function startBlockedVacuum(
  signal: AbortSignal,
  {
    version = 4 as 0 | 4,
    shareMode = FILE_SHARE_ALL,
    ...context
  }: ContextOverrides & { version?: 0 | 4; shareMode?: number },
) {
  const { home, path } = createHomeWithSession({ version });
  const [originalBytes, originalText] = [readFileSync(path), readText(path)];
  const holder = await holdResources({ file: path, shareMode });
  const report = vacuumAll(home, {}, context);
  // The backup link is created immediately before the first attempt.
  await waitUntil(() => existsSync(getBackupLinkPath(path)), signal);
  await sleep(100);
  return { ...holder, home, path, originalBytes, originalText, report };
}

describe('a log that another process has open', () => {
  test('cannot be replaced by a plain rename', async () => {
    const { path } = createHomeWithSession();
    writeFileSync(`${path}.new`, '');
    await using _holder = await holdResources({ file: path, shareMode: FILE_SHARE_ALL });
    assert.throws(() => renameSync(`${path}.new`, path), { code: 'EPERM' });
  });

  for (const [version, shareMode] of [
    [0, FILE_SHARE_ALL],
    [4, FILE_SHARE_READ],
  ] as const) {
    test(`is vacuumed after it is closed 2 s later (v${version}, share mode ${shareMode})`, async ({
      signal,
    }) => {
      await using vacuum = await startBlockedVacuum(signal, { version, shareMode });
      await sleep(2000);
      await vacuum.kill();
      assertStatuses(await vacuum.report, 'vacuumed');
      assertStatuses(await restoreHome(vacuum.home), 'restored');
      assert.equal(readText(vacuum.path), vacuum.originalText);
      assert.deepEqual(listTransientFiles(vacuum.home), []);
    });
  }

  test('fails after 30 s and is unchanged', async ({ signal }) => {
    const startedAt = performance.now();
    await using vacuum = await startBlockedVacuum(signal, {});
    const [result] = (await vacuum.report).files;
    assert.ok(performance.now() - startedAt >= 30_000);
    assert.match(result!.message!, /another program holds the file/);
    assert.deepEqual(readFileSync(vacuum.path), vacuum.originalBytes);
    await vacuum.kill();
    assertStatuses(await vacuumAll(vacuum.home), 'vacuumed');
    assert.deepEqual(listTransientFiles(vacuum.home), []);
  });

  test('does not delay a cancellation', async ({ signal }) => {
    const controller = new AbortController();
    await using vacuum = await startBlockedVacuum(signal, {
      signal: controller.signal,
      shareMode: FILE_SHARE_READ,
    });
    controller.abort();
    assert.partialDeepStrictEqual(await vacuum.report, {
      outcome: 'cancelled',
      files: [{ message: 'Cancelled.' }],
    });
    assert.deepEqual(readFileSync(vacuum.path), vacuum.originalBytes);
    await vacuum.kill();
    assertStatuses(await vacuumAll(vacuum.home), 'vacuumed');
    assert.deepEqual(listTransientFiles(vacuum.home), []);
  });

  test('keeps the turns that are appended during the backoff', async ({ signal }) => {
    await using vacuum = await startBlockedVacuum(signal, {});
    continueLog(vacuum.path, 5);
    const expectedBytes = readFileSync(vacuum.path);
    assert.partialDeepStrictEqual((await vacuum.report).files, [{ reason: 'changed-meanwhile' }]);
    assert.deepEqual(readFileSync(vacuum.path), expectedBytes);
  });

  test('is not renumbered if DSH starts during the backoff', async ({ signal }) => {
    let closeLog: (() => Promise<void>) | undefined = undefined;
    // The log is closed during the listing that shows DSH, so the next attempt would succeed.
    const listProcesses = async () => (closeLog ? closeLog().then(() => [DSH]) : []);
    await using vacuum = await startBlockedVacuum(signal, { version: 0, listProcesses });
    closeLog = vacuum.kill;
    assert.equal((await vacuum.report).outcome, 'dsh-running');
    assert.deepEqual(readFileSync(vacuum.path), vacuum.originalBytes);
  });

  test('can be locked by DSH during the backoff, and is then skipped', async ({ signal }) => {
    // After the start, the run lists processes only between two attempts, and this gate suspends it there.
    let gate: PromiseWithResolvers<void> | undefined = undefined;
    let isSuspended = false;
    const listProcesses = async () => {
      isSuspended = gate !== undefined;
      await gate?.promise;
      return [DSH];
    };
    await using vacuum = await startBlockedVacuum(signal, { listProcesses });
    gate = Promise.withResolvers();
    await waitUntil(() => isSuspended, signal);
    await using dsh = await holdResources({ lockPath: getLockPath(vacuum.path) });
    await vacuum.kill();
    gate.resolve();
    assert.equal(dsh.status, 'ready');
    assert.partialDeepStrictEqual((await vacuum.report).files, [{ reason: 'session-locked' }]);
    assert.deepEqual(readFileSync(vacuum.path), vacuum.originalBytes);
  });
});
