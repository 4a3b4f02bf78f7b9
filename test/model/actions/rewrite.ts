/** The operations that can be undone. */
import assert from 'node:assert/strict';
import type { Api } from '../../../core/app/protocol/api.ts';
import { listBackups } from '../../../core/store/history/backups.ts';
import { runQuarantine } from '../../../core/operations/repair/run-quarantine.ts';
import { runRepair } from '../../../core/operations/repair/run-repair.ts';
import { runVacuum } from '../../../core/operations/vacuum/run-vacuum.ts';
import type { LogState } from '../state.ts';
import type { Action, Consent, TestModel } from '../test-model.ts';

/** One of `candidates`, or sometimes undefined for the whole home. */
function pickPaths(testModel: TestModel, candidates: LogState[]) {
  const log = testModel.pickItem(candidates);
  return log && testModel.random.nextBoolean(0.6) ? [log.path] : undefined;
}

const listPaths = ({ state }: TestModel) => state.logs.map(({ path }) => path);

async function repairLogs(testModel: TestModel, compat: boolean): Promise<Consent> {
  const { logs } = testModel.state;
  const paths = pickPaths(
    testModel,
    logs.filter(({ isWellFormed, text }) => (compat ? text.includes('example-plugin') : !isWellFormed)),
  );
  const pathsWithParity = (await listBackups(testModel.home))
    .filter((backup) => backup.parityBytes > 0)
    .map(({ path }) => path);
  const { files, after } = await testModel.performCall(`repair ${paths ?? 'all'}, compat ${compat}`, {
    cli: (context, shouldApply) => runRepair(context, { shouldApply, paths, compat }),
    window: (api, preview) =>
      api.repair({ logs: testModel.toLogRefs(paths ?? listPaths(testModel)), compat, preview }),
  });
  for (const { path, sha256 } of logs) {
    const intact = testModel.intactLogs.get(sha256);
    if (!intact || compat || !pathsWithParity.includes(path) || (paths && !paths.includes(path))) continue;
    // The same repair may rename the log, or quarantine it as a duplicate.
    if (files.some((file) => file.path === path && file.status === 'quarantined')) continue;
    assert.ok(
      after.logs.some(({ bytes }) => bytes.equals(intact)),
      `parity did not rebuild ${path}`,
    );
    testModel.countEvent('rebuild from parity');
  }
  return { mayRemoveTurn: (_turn, log) => log.hasCorruptFrame && !pathsWithParity.includes(log.path) };
}

/** Empties the queue afterwards, so that no log that had to wait is vacuumed during a later action. */
async function vacuumThroughWindow(testModel: TestModel, api: Api, paths: string[]) {
  const result = await api.vacuum({ logs: testModel.toLogRefs(paths) });
  await api.cancelQueue();
  if (result) testModel.countEvent('vacuum through the window');
  return result;
}

export const REWRITE_ACTIONS: Record<string, Action> = {
  vacuum: {
    weight: 9,
    async perform(testModel) {
      const paths = pickPaths(testModel, testModel.state.logs);
      const keepOriginal = testModel.random.nextBoolean(0.2);
      await testModel.performCall(`vacuum ${paths ?? 'all'}, keepOriginal ${keepOriginal}`, {
        cli: (context, shouldApply) => runVacuum(context, { shouldApply, paths, all: true, keepOriginal }),
        // The window previews a vacuum with `scan`, which applies the thresholds.
        window: paths && ((api) => vacuumThroughWindow(testModel, api, paths)),
        windowHasPreview: false,
      });
    },
  },
  repair: { weight: 7, perform: (testModel) => repairLogs(testModel, false) },
  adapt: { weight: 2, perform: (testModel) => repairLogs(testModel, true) },
  quarantine: {
    weight: 1,
    async perform(testModel) {
      const log = testModel.pickItem(testModel.state.logs);
      if (!log) return;
      await testModel.performCall(`quarantine ${log.path}`, {
        cli: (context, shouldApply) => runQuarantine(context, { shouldApply, paths: [log.path] }),
        window: (api, preview) => api.quarantine({ logs: testModel.toLogRefs([log.path]), preview }),
      });
      return { mayRemoveTurn: (_turn, { sessionId }) => sessionId === log.sessionId };
    },
  },
};
