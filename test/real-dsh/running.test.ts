import { expect, test } from 'vitest';
import { listSystemProcesses } from '../../core/dsh/process/process-list.ts';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { runCli } from '../support/built-cli.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import { backdateLogs, listTemporaryFiles, readTexts, snapshotTree } from '../support/homes.ts';
import { continueSessions, withDsh } from './harness/dsh.ts';
import { copyRealHome } from './harness/real-home.ts';

test('with DSH holding a session open and idle, vacuum and restore exit 3 and write nothing', async () => {
  const { home, sessions } = await copyRealHome();
  assertStatuses(await vacuumAll(home, { sessions: [sessions.chat!] }), 'vacuumed');
  await withDsh(home, async (dsh) => {
    await dsh.loadSession(sessions.long!);
    backdateLogs(home);
    const snapshotWritableDirectories = () =>
      ['sessions', 'dsh-vacuum', 'logs'].map((directory) => snapshotTree(`${home}/${directory}`));
    const before = snapshotWritableDirectories();
    for (const command of ['vacuum', 'restore']) {
      const { status, stderr } = await runCli([command, '--all', '--yes', '--home', home]);
      expect(status).toBe(3);
      expect(stderr).toMatch(/DSH is running/);
    }
    expect(snapshotWritableDirectories()).toEqual(before);

    expect((await runCli(['scan', '--home', home])).status).toBe(0);
    await continueSessions(dsh, [sessions.long!]);
  });
});

/** Vacuums session `id`, and awaits `onPause` before process list check number `checkNumber`. */
function vacuumWithPause(home: string, id: string, checkNumber: number, onPause: () => Promise<unknown>) {
  let checkCount = 0;
  const listProcesses = async () => {
    if (++checkCount === checkNumber) await onPause();
    return listSystemProcesses();
  };
  return vacuumAll(home, { sessions: [id] }, { listProcesses });
}

async function expectRecovery(home: string) {
  const [snapshot, texts] = [await loadDshSnapshot(home, { allowRefusals: true }), readTexts(home)];
  expect(Object.values(snapshot['0.1.0'])).not.toContain('refused');
  expect(listTemporaryFiles(home)).toEqual([]);
  backdateLogs(home);
  assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
  expect(await loadDshSnapshot(home, { allowRefusals: true })).toEqual(snapshot);
  await restoreHome(home);
  expect(readTexts(home)).toEqual(texts);
}

// Check 1 precedes the run, check 2 the invalidation of DSH's cache, and check 3 the rename.
test.each([2, 3])(
  'DSH starting before check %i stops the run and can continue the session',
  async (checkNumber) => {
    const { home, sessions } = await copyRealHome();
    const [paused, started] = [Promise.withResolvers<undefined>(), Promise.withResolvers<undefined>()];
    const vacuum = vacuumWithPause(
      home,
      sessions.long!,
      checkNumber,
      () => (paused.resolve(undefined), started.promise),
    );
    await paused.promise;
    await withDsh(home, async (dsh) => {
      await dsh.loadSession(sessions.long!);
      started.resolve(undefined);
      expect(await vacuum).toMatchObject({ outcome: 'dsh-running', totals: { changed: 0 } });
      await continueSessions(dsh, [sessions.long!]);
    });
    await expectRecovery(home);
  },
);

test('a turn that an undetected DSH adds just before the rename is preserved', async () => {
  const { home, sessions } = await copyRealHome();
  const addTurn = () =>
    withDsh(home, (dsh) => continueSessions(dsh, [sessions.long!], '[chat] Added before the rename.'));
  const { files } = await vacuumWithPause(home, sessions.long!, 3, addTurn);
  expect(files).toMatchObject([{ status: 'skipped-live', reason: 'changed-meanwhile' }]);
  expect(readTexts(home)[files[0]!.path]).toContain('Added before the rename.');
  await expectRecovery(home);
});
