import assert from 'node:assert/strict';
import { type RestoreRequest, runRestore } from '../../../core/operations/restore/run-restore.ts';
import type { FileResult } from '../../../core/base/errors/records.ts';
import { subtractItems } from '../invariants.ts';
import { collectTurns, getOperationKey, type OperationState, type State } from '../state.ts';
import type { Action, Call, Consent, TestModel } from '../test-model.ts';

interface Undo {
  request: Omit<RestoreRequest, 'shouldApply'>;
  window?: Call['window'];
  /** What the request names. Each must be undone, or reported as left out. */
  named: OperationState[];
  /** What else the request may undo, apart from what goes with `named`. */
  optional?: OperationState[];
}

const isRewrite = ({ operation }: OperationState) => operation !== 'quarantine' && operation !== 'rename';

/** Whether undoing `named` entails undoing `other`. */
function entailsOperation(named: OperationState, other: OperationState) {
  if (other.id === named.id) return true;
  if (other.sessionId !== named.sessionId) return false;
  if (other.operation === 'vacuum')
    return other.at >= named.at && (other.path === named.path || named.operation === 'rename');
  return other.run === named.run && [named, other].some(({ operation }) => operation === 'rename');
}

/** Asserts that each log starts with the text that it had before its oldest undone rewrite. */
function assertTextRestored(testModel: TestModel, undone: OperationState[], after: State) {
  for (const [oldest] of Map.groupBy(undone.filter(isRewrite), ({ path }) => path).values()) {
    const { sessionId, run, path } = oldest!;
    // Format 1 fixtures were written before the sequence began.
    const originals = testModel.runs.get(run)?.before.logs.filter((log) => log.sessionId === sessionId);
    if (!originals) continue;
    const { version } = testModel.state.logs.find((log) => log.path === path)!;
    const isRestored = after.logs.some(
      (log) =>
        log.sessionId === sessionId &&
        log.version === version &&
        originals.some((original) => original.version === version && log.text.startsWith(original.text)),
    );
    assert.ok(isRestored, `${path} does not start with its text from before run ${run}`);
  }
}

/** A refusal must have the cause that it gives. */
function assertRefusalJustified(
  { state }: TestModel,
  { path, status, reason, laterTurns }: FileResult,
  undo: Undo,
) {
  // A vacuum has this reason too, when its later turns cannot be renumbered, and no option overrides that.
  if (
    reason === 'later-turns' &&
    undo.named.length > 0 &&
    undo.named.every(({ operation }) => operation === 'repair')
  ) {
    assert.ok(!undo.request.discardLaterTurns, `${path} is refused although discardLaterTurns is set`);
    assert.ok(laterTurns !== undefined, `the refusal of ${path} lacks laterTurns`);
  }
  const log = state.logs.find((candidate) => candidate.path === path);
  const operations = state.operations.filter(({ sessionId }) => sessionId === log?.sessionId);
  if (status !== 'restore-refused' || !log?.isWellFormed) return;
  const hasOnlyVacuums = operations.every(
    ({ operation }) => operation === 'vacuum' || operation === 'rebuild',
  );
  const namesVacuumsOnly = undo.named.every(({ operation }) => operation === 'vacuum');
  assert.ok(!hasOnlyVacuums || !namesVacuumsOnly, `nothing prevents undoing the vacuums of ${path}`);
}

async function performUndo(testModel: TestModel, undo: Undo): Promise<Consent> {
  const { request, window, named, optional = [] } = undo;
  const before = testModel.state;
  const { files, after } = await testModel.performCall(`restore ${JSON.stringify(request)}`, {
    cli: (context, shouldApply) => runRestore(context, { ...request, shouldApply }),
    window,
  });
  const undoneIds = new Set(
    files
      .filter(({ status }) => status === 'restored')
      .flatMap(({ undoes = [] }) => undoes.map(({ id }) => id)),
  );
  const undone = before.operations.filter(({ id }) => undoneIds.has(id));
  assert.equal(undone.length, undoneIds.size, '`undoes` has an id that was not listed before');
  assert.deepEqual(
    subtractItems(before.operationKeys, after.operationKeys),
    undone
      .filter(({ operation }) => operation !== 'rebuild')
      .map(getOperationKey)
      .sort(),
    'the operations that are gone differ from `undoes`',
  );
  const unrequested = undone.filter(
    (other) => ![...named, ...optional].some((candidate) => entailsOperation(candidate, other)),
  );
  assert.deepEqual(unrequested, [], 'operations were undone that the request does not name');
  const unreported = named.filter(
    ({ id, sessionId }) => !undoneIds.has(id) && !files.some((file) => file.id === sessionId && file.reason),
  );
  assert.deepEqual(unreported, [], 'named operations were left out without a reason');
  for (const { path, sessionId, sha256 } of before.logs) {
    const isTarget = undone.some((candidate) =>
      isRewrite(candidate) ? candidate.path === path : candidate.sessionId === sessionId,
    );
    if (!isTarget)
      assert.equal(after.digests[path], sha256, `${path} changed, but none of its operations was undone`);
  }
  assertTextRestored(testModel, undone, after);
  for (const file of files) assertRefusalJustified(testModel, file, undo);
  for (const { operation } of undone) testModel.countEvent(`undo of a ${operation}`);

  // Undoing a repair of a corrupt frame makes the turns that it recovered unreadable again.
  const recoveredTurns = undone.flatMap(({ run }) => {
    const states = testModel.runs.get(run);
    return states ? [...collectTurns(states.after.logs).difference(collectTurns(states.before.logs))] : [];
  });
  const discardingPaths = files
    .filter((file) => file.status === 'restored' && file.laterTurns)
    .map(({ path }) => path);
  if (discardingPaths.length > 0) testModel.countEvent('discard of later turns');
  return {
    mayRemoveOperations: true,
    mayDeleteTurns: recoveredTurns.length > 0,
    mayRemoveTurn: (turn, { path }) =>
      recoveredTurns.includes(turn) || (request.discardLaterTurns === true && discardingPaths.includes(path)),
  };
}

/** Picks the kind first, so that vacuums, the most numerous, do not crowd out the others. */
function pickOperation(testModel: TestModel) {
  const byKind = Map.groupBy(testModel.state.operations, ({ operation }) => operation);
  return testModel.pickItem(testModel.pickItem([...byKind.values()]) ?? []);
}

function undoById(testModel: TestModel, operation: OperationState | undefined, discardLaterTurns: boolean) {
  if (!operation) return undefined;
  const { id } = operation;
  return performUndo(testModel, {
    request: { operations: [id], discardLaterTurns },
    window: (api, preview) =>
      api.undo({ operations: [{ home: testModel.home, id }], discardLaterTurns, preview }),
    named: [operation],
  });
}

/** Whether the log of `operation` has gained turns since that operation's run. */
function hasLaterTurns({ state, runs }: TestModel, { path, run }: OperationState) {
  const turnsAfterRun = collectTurns(runs.get(run)?.after.logs ?? state.logs);
  return state.logs.some((log) => log.path === path && !log.turns.isSubsetOf(turnsAfterRun));
}

export const UNDO_ACTIONS: Record<string, Action> = {
  'undo by id': {
    weight: 5,
    perform: (testModel) => undoById(testModel, pickOperation(testModel), testModel.random.nextBoolean(0.4)),
  },
  // The targets of the next two exist too briefly for `pickOperation` to meet them often.
  'undo a repair with later turns': {
    weight: 3,
    perform(testModel) {
      const repairs = testModel.state.operations.filter(
        (candidate) => candidate.operation === 'repair' && hasLaterTurns(testModel, candidate),
      );
      return undoById(testModel, testModel.pickItem(repairs), testModel.random.nextBoolean(0.7));
    },
  },
  'undo a rebuild': {
    weight: 1,
    hasTransientTarget: ({ operations }) => operations.some(({ operation }) => operation === 'rebuild'),
    perform(testModel) {
      const rebuilds = testModel.state.operations.filter(({ operation }) => operation === 'rebuild');
      return undoById(testModel, testModel.pickItem(rebuilds), testModel.random.nextBoolean(0.5));
    },
  },
  'undo by run': {
    weight: 3,
    perform(testModel) {
      const { run } = pickOperation(testModel) ?? {};
      if (!run) return;
      return performUndo(testModel, {
        request: { run },
        window: (api, preview) => api.restoreRuns({ runs: [{ home: testModel.home, run }], preview }),
        named: testModel.state.operations.filter((candidate) => candidate.run === run),
      });
    },
  },
  'undo by session': {
    weight: 2,
    perform(testModel) {
      const { sessionId } = pickOperation(testModel) ?? {};
      if (!sessionId) return;
      const changes = testModel.state.operations.filter(
        (candidate) => candidate.sessionId === sessionId && candidate.operation !== 'rebuild',
      );
      const newest = changes.at(-1);
      const optional = changes.filter(({ operation, run }) =>
        newest?.operation === 'vacuum' ? operation === 'vacuum' : run === newest?.run,
      );
      return performUndo(testModel, {
        request: { sessions: [sessionId] },
        named: newest ? [newest] : [],
        optional,
      });
    },
  },
  'undo all vacuums': {
    weight: 3,
    perform: (testModel) =>
      performUndo(testModel, {
        request: {},
        named: [],
        optional: testModel.state.operations.filter(({ operation }) => operation === 'vacuum'),
      }),
  },
};
