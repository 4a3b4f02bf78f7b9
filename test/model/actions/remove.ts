/** The operations that delete files, and cannot be undone. */
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { listBackups } from '../../../core/store/history/backups.ts';
import { runForget } from '../../../core/operations/cleanup/run-forget.ts';
import { runPrune } from '../../../core/operations/cleanup/run-prune.ts';
import { subtractItems } from '../invariants.ts';
import { getOperationKey, type State } from '../state.ts';
import type { Action } from '../test-model.ts';

/** Asserts that only operations on the log at `path` lost their undo. */
function assertOtherOperationsRemain(before: State, after: State, path: string) {
  const otherKeys = before.operations
    .filter((other) => other.path !== path && other.operation !== 'rebuild')
    .map(getOperationKey);
  assert.deepEqual(
    subtractItems(otherKeys, after.operationKeys),
    [],
    `operations outside ${path} were removed`,
  );
}

export const REMOVE_ACTIONS: Record<string, Action> = {
  prune: {
    weight: 2,
    async perform(testModel) {
      const { logs } = testModel.state;
      const log = testModel.pickItem(
        logs.filter((old) =>
          logs.some((other) => other.sessionId === old.sessionId && other.version > old.version),
        ),
      );
      if (!log) return;
      const { after } = await testModel.performCall(`prune ${log.path}`, {
        cli: (context, shouldApply) => runPrune(context, { shouldApply, paths: [log.path] }),
        window: (api, preview) => api.removeSuperseded({ logs: testModel.toLogRefs([log.path]), preview }),
      });
      assertOtherOperationsRemain(testModel.state, after, log.path);
      return { mayRemoveOperations: true };
    },
  },
  forget: {
    weight: 3,
    async perform(testModel) {
      const { random, state } = testModel;
      const replacedFiles = Object.keys(state.digests).filter((path) => path.endsWith('.restore.original'));
      const logsWithReplacedFiles = state.logs.filter(({ path }) =>
        replacedFiles.some((file) => file.startsWith(dirname(path))),
      );
      const log = testModel.pickItem(logsWithReplacedFiles) ?? testModel.pickItem(state.logs);
      if (!log) return;
      const options = {
        what: random.pick(['originals', 'everything'] as const),
        force: random.nextBoolean(0.2),
      };
      const { after } = await testModel.performCall(`forget ${log.path} ${JSON.stringify(options)}`, {
        cli: (context, shouldApply) => runForget(context, { shouldApply, paths: [log.path], ...options }),
        window: (api, preview) => api.forget({ logs: testModel.toLogRefs([log.path]), preview, ...options }),
      });
      assertOtherOperationsRemain(testModel.state, after, log.path);
      // Turns in a corrupt frame still exist while the log has parity.
      const isRebuildable =
        log.hasCorruptFrame &&
        (await listBackups(testModel.home)).some(
          (backup) => backup.path === log.path && backup.parityBytes > 0,
        );
      return { mayRemoveOperations: true, mayDeleteTurns: options.force || isRebuildable };
    },
  },
};
