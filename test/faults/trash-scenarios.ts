/** The scenarios of `delete`, `move`, their undo, and emptying the trash and the quarantine. */
import assert from 'node:assert/strict';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { listTrashEntries } from '../../core/transaction/trash/list.ts';
import { findLogs } from '../support/homes.ts';
import { readRows } from '../support/log-file.ts';
import { assertStatuses, vacuumAll } from '../support/operations.ts';
import { PROJECT, readStorageFile, writeCaches, writeWorkspaces } from '../support/session-homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { performOperation } from './operations.ts';
import type { Scenario } from './scenarios.ts';

const DESTINATION = '/moved/project';

/** Vacuumed sessions that DSH's files list. Returns the first id in an array. */
async function addListedSessions(home: string, sessionCount: number) {
  const ids = Array.from(
    { length: sessionCount },
    (_, index) => makeLog(home, 'small', { seed: index + 1, scale: 0.5, cwd: PROJECT }).id,
  );
  assertStatuses(await vacuumAll(home), 'vacuumed');
  writeWorkspaces(home, { [PROJECT]: ids, [DESTINATION]: [] });
  writeCaches(home, ids);
  return ids.slice(0, 1);
}

function assertListed(home: string, id: string, workspaceId: string) {
  const { workspaces } = readStorageFile(home, 'workspace.json').tables;
  assert.deepEqual(
    Object.keys(workspaces).filter((key) => workspaces[key].sessionIds.includes(id)),
    [workspaceId],
  );
  assert.ok(
    readStorageFile(home, 'session_projcache.json').tables.sessions[id],
    'the cache record is missing',
  );
  assert.deepEqual(globSync('sessions/*/.dshv-*', { cwd: home }), []);
}

async function prepareDelete(home: string, sessionCount: number): Promise<Scenario> {
  const sessions = await addListedSessions(home, sessionCount);
  return {
    request: { operation: 'delete', sessions },
    undo: { operation: 'restore', sessions },
    checkCompleted: async (target) => assert.equal((await listTrashEntries(target)).length, 1),
  };
}

async function prepareMove(home: string, sessionCount: number): Promise<Scenario> {
  const sessions = await addListedSessions(home, sessionCount);
  return {
    request: { operation: 'move', sessions, to: DESTINATION },
    undo: { operation: 'restore', sessions },
    mayHideSession: true,
    checkCompleted(target) {
      assert.equal(readRows(findLogs(target)[0]!)[0]!.cwd, DESTINATION);
      assertListed(target, sessions[0]!, 'workspace-1');
    },
  };
}

/** By run, so that a retry undoes nothing else. */
async function prepareUndo(home: string, prepared: Promise<Scenario>): Promise<Scenario> {
  const { request, mayHideSession } = await prepared;
  const { run } = await performOperation(home, request);
  return {
    request: { operation: 'restore', run },
    requiresRetry: true,
    mayHideSession,
    checkCompleted: (target) => assertListed(target, request.sessions![0]!, 'workspace-0'),
  };
}

async function prepareEmpty(
  home: string,
  sessionCount: number,
  what: 'trash' | 'quarantine',
): Promise<Scenario> {
  const sessions = await addListedSessions(home, sessionCount);
  await performOperation(home, { operation: what === 'trash' ? 'delete' : 'quarantine', sessions });
  return {
    request: { operation: 'empty', what },
    expectedCalls: ['rename', 'remove'],
    checkCompleted: (target) =>
      assert.deepEqual(globSync('*', { cwd: join(target, 'dsh-vacuum', what) }), []),
  };
}

export const TRASH_SCENARIOS = {
  delete: prepareDelete,
  'undoing a delete': (home, sessionCount) => prepareUndo(home, prepareDelete(home, sessionCount)),
  move: prepareMove,
  'undoing a move': (home, sessionCount) => prepareUndo(home, prepareMove(home, sessionCount)),
  'emptying the trash': (home, sessionCount) => prepareEmpty(home, sessionCount, 'trash'),
  'emptying the quarantine': (home, sessionCount) => prepareEmpty(home, sessionCount, 'quarantine'),
} satisfies Record<string, (home: string, sessionCount: number) => Promise<Scenario>>;
