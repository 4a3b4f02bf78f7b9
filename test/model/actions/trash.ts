/** `delete`, `move` and emptying. Each action ends with the undo or the purge of its change. */
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { runDelete } from '../../../core/operations/delete/run-delete.ts';
import { runEmpty } from '../../../core/operations/delete/run-empty.ts';
import { runMove } from '../../../core/operations/move/run-move.ts';
import { runRestore } from '../../../core/operations/restore/run-restore.ts';
import { listTrashEntries } from '../../../core/transaction/trash/list.ts';
import { continueLog } from '../../support/rich-log.ts';
import { collectTurns, readState } from '../state.ts';
import type { Action, Call, TestModel } from '../test-model.ts';
import { createSession, listWritableLogs } from './conversation.ts';

/** Performs one of an action's calls, and advances the snapshot that the next preview is compared with. */
async function performStep(testModel: TestModel, description: string, cli: Call['cli']) {
  let run = '';
  const { files, after } = await testModel.performCall(description, {
    async cli(context, shouldApply) {
      const report = await cli(context, shouldApply);
      run = report.run;
      return report;
    },
  });
  testModel.state = after;
  return { files, run };
}

async function undoRun(testModel: TestModel, run: string) {
  const { files } = await performStep(testModel, `restore --run ${run}`, (context, shouldApply) =>
    runRestore(context, { run, shouldApply }),
  );
  assert.deepEqual(
    files.filter(({ status }) => status !== 'restored'),
    [],
  );
}

async function deleteSession(testModel: TestModel) {
  const log = testModel.pickItem(testModel.state.logs);
  if (!log) return undefined;
  const { run } = await performStep(testModel, `delete ${log.sessionId}`, (context, shouldApply) =>
    runDelete(context, { sessions: [log.sessionId], shouldApply }),
  );
  assert.ok(
    !testModel.state.logs.some(({ sessionId }) => sessionId === log.sessionId),
    'the session remains',
  );
  return { run, id: log.sessionId };
}

export const TRASH_ACTIONS: Record<string, Action> = {
  'delete and undo': {
    weight: 2,
    async perform(testModel) {
      const { logs } = testModel.state;
      const deletion = await deleteSession(testModel);
      if (!deletion) return;
      await undoRun(testModel, deletion.run);
      for (const { path, sha256 } of logs) assert.equal(testModel.state.digests[path], sha256);
      testModel.countEvent('delete and undo');
    },
  },
  'delete and empty the trash': {
    weight: 1,
    async perform(testModel) {
      // Adds one first, so that the other actions do not run out of sessions.
      createSession(testModel, 3);
      testModel.state = await readState(testModel.home);
      const { id } = (await deleteSession(testModel))!;
      await performStep(testModel, 'trash --empty', (context, shouldApply) =>
        runEmpty(context, { what: 'trash', shouldApply }),
      );
      assert.deepEqual(await listTrashEntries(testModel.home), []);
      return {
        mayRemoveTurn: (_, log) => log.sessionId === id,
        mayDeleteTurns: true,
        mayRemoveOperations: true,
      };
    },
  },
  'empty the quarantine': {
    weight: 1,
    async perform(testModel) {
      const { logs } = testModel.state;
      await performStep(testModel, 'quarantine --empty', (context, shouldApply) =>
        runEmpty(context, { what: 'quarantine', shouldApply }),
      );
      assert.ok(!testModel.state.operations.some(({ operation }) => operation === 'quarantine'));
      for (const { path, sha256 } of logs) assert.equal(testModel.state.digests[path], sha256);
      return { mayDeleteTurns: true, mayRemoveOperations: true };
    },
  },
  'move, continue and undo': {
    weight: 3,
    async perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel));
      if (!log) return;
      const { files, run } = await performStep(testModel, `move ${log.path}`, (context, shouldApply) =>
        runMove(context, { paths: [log.path], to: '/moved', shouldApply }),
      );
      if (files[0]!.status !== 'moved') return;
      const movedPath = log.path.replace(dirname(dirname(log.path)), 'sessions/--moved--');
      const isContinued = testModel.random.nextBoolean(0.5);
      if (isContinued)
        continueLog(testModel.resolvePath(movedPath), testModel.random.nextBetween(1, 1e6), {
          turns: 1,
          unfinished: false,
        });
      testModel.state = await readState(testModel.home);
      const turns = collectTurns(testModel.state.logs);
      await undoRun(testModel, run);
      assert.deepEqual(collectTurns(testModel.state.logs), turns);
      const { bytes } = testModel.state.logs.find(({ path }) => path === log.path)!;
      assert.ok(
        bytes.subarray(0, log.bytes.length).equals(log.bytes),
        `${log.path} does not start with its old bytes`,
      );
    },
  },
};
