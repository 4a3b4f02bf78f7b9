import assert from 'node:assert/strict';
import { listTemporaryFiles } from '../support/homes.ts';
import { collectTurns, type State } from './state.ts';
import type { Consent } from './test-model.ts';

/** The multiset difference `items - removed`, sorted. */
export function subtractItems(items: readonly string[], removed: readonly string[]) {
  const remaining = items.toSorted();
  for (const item of removed) if (remaining.includes(item)) remaining.splice(remaining.indexOf(item), 1);
  return remaining;
}

/** What must hold across every action. */
export function assertInvariants(home: string, before: State, after: State, consent: Consent) {
  for (const log of before.logs) {
    // Any directory counts, because a session may be moved. An older generation does not, because DSH ignores it.
    const liveTurns = collectTurns(
      after.logs.filter(({ sessionId, version }) => sessionId === log.sessionId && version >= log.version),
    );
    const removed = [...log.turns.difference(liveTurns)].filter(
      (turn) => !consent.mayRemoveTurn?.(turn, log),
    );
    assert.deepEqual(removed, [], `turns left ${log.path} without a confirmed choice`);
  }
  if (!consent.mayDeleteTurns) {
    const deleted = [...before.storedTurns.difference(after.storedTurns)];
    assert.deepEqual(deleted, [], 'the last copy of some turns was deleted');
  }
  if (!consent.mayRemoveOperations) {
    const removed = subtractItems(before.operationKeys, after.operationKeys);
    assert.deepEqual(removed, [], 'undo records or quarantine entries were removed');
  }
  const ids = after.operations.map(({ id }) => id);
  assert.deepEqual(subtractItems(ids, [...new Set(ids)]), [], 'operation ids are not unique');
  assert.deepEqual(listTemporaryFiles(home), []);
}
