import assert from 'node:assert/strict';
import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readThroughCache } from '../core/dsh/projection-cache/dsh-cache.ts';
import { migrateToV3 } from '../oracles/loaders.ts';
import { damageLog, type DamageKindName } from '../support/damage.ts';
import { assertStatuses, vacuumAll } from '../support/operations.ts';
import { copyHome, findLogs, createTempHome } from '../support/homes.ts';
import { readText, writeBackdatedFile } from '../support/log-file.ts';
import { appendLongPrompt } from '../support/long-prompt.ts';
import { continueLog, writeRichLog } from '../support/rich-log.ts';
import { makeLog } from '../support/shaped-log.ts';
import { prepareClean } from './clean-scenario.ts';
import type { FsCall } from './faults.ts';
import { copyFormat1Session } from './format-1.ts';
import { performOperation, type OperationRequest } from './operations.ts';
import { TRASH_SCENARIOS } from './trash-scenarios.ts';

export interface Scenario {
  request: OperationRequest;
  /** The request that undoes `request`, where a plain restore does not. */
  undo?: OperationRequest;
  /** DSH can open every session throughout, so its projection cache is verified too. */
  verifyCache?: boolean;
  /** The kinds of call that the recording must contain. Default: write, sync and rename. */
  expectedCalls?: FsCall['call'][];
  /** The request deletes undo data, so an interrupted run need not restore to the same logs as a complete one. */
  isIrreversible?: boolean;
  /** The change is a side effect that a run may postpone without reporting a failure. */
  isBestEffort?: boolean;
  /** DSH may omit the session until the next run has completed the interrupted change. */
  mayHideSession?: boolean;
  /** Nothing can be undone until the request has completed. */
  requiresRetry?: boolean;
  /** Further checks on the home that an interrupted run left. May remove output that would block a retry. */
  checkInterrupted?: (home: string) => void;
  /** Further checks once the request has completed. */
  checkCompleted?: (home: string) => unknown;
}

/** Sessions that were vacuumed earlier and have grown since, with DSH's cache up to date. Returns the first id. */
async function addUsedSessions(home: string, sessionCount: number) {
  const logs = Array.from({ length: sessionCount }, (_, index) =>
    makeLog(home, 'small', { seed: index + 1, scale: 0.5 }),
  );
  assertStatuses(await vacuumAll(home), 'vacuumed');
  for (const { path } of logs) continueLog(path, 1, { turns: 3, unfinished: false });
  await readThroughCache('0.1.0', home);
  return logs[0]!.id;
}

/** Their swap relies on the session lock alone, and has to create the lock file. */
async function addUsedV3Sessions(home: string, sessionCount: number) {
  const options = { version: 3, turns: 3, words: 400, unfinished: false } as const;
  const logs = Array.from({ length: sessionCount }, (_, index) => writeRichLog(home, index + 1, options));
  assertStatuses(await vacuumAll(home), 'vacuumed');
  for (const { path } of logs) {
    continueLog(path, 1, options);
    rmSync(join(dirname(path), 'session.lock'));
  }
}

/** The vacuum copies the first frames of each log, and lists them as `reusedRows` in its undo record. */
async function prepareIncrementalVacuum(home: string, sessionCount: number): Promise<Scenario> {
  const options = { version: 3, turns: 3, words: 500, unfinished: false } as const;
  const logs = Array.from({ length: sessionCount }, (_, index) => writeRichLog(home, index + 1, options));
  for (const { path } of logs) appendLongPrompt(path);
  assertStatuses(await vacuumAll(home), 'vacuumed');
  for (const { path } of logs) continueLog(path, 1, options);
  return {
    request: { operation: 'vacuum', all: true },
    checkCompleted(vacuumed) {
      const records = listSessionData(vacuumed).filter((path) => path.endsWith('.2.vacuum.undo'));
      const incrementalRecords = records.filter((path) =>
        readFileSync(join(vacuumed, path)).includes('"reusedRows"'),
      );
      assert.equal(incrementalRecords.length, sessionCount, 'the number of new records with reusedRows');
    },
  };
}

async function prepareRepair(home: string, sessionCount: number, kinds: DamageKindName[]): Promise<Scenario> {
  await addUsedSessions(home, sessionCount);
  const other = createTempHome();
  makeLog(other, 'small', { seed: 100, cwd: '/damaged' });
  const { id } = damageLog(other, kinds);
  copyHome(`${other}/sessions/--damaged--`, `${home}/sessions/--damaged--`);
  return { request: { operation: 'repair' }, undo: { operation: 'restore', sessions: [id] } };
}

async function prepareQuarantine(home: string, sessionCount: number): Promise<Scenario> {
  const sessions = [await addUsedSessions(home, sessionCount)];
  return { request: { operation: 'quarantine', sessions }, undo: { operation: 'restore', sessions } };
}

async function prepareUndo(home: string, prepared: Promise<Scenario>): Promise<Scenario> {
  const { request, undo } = await prepared;
  await performOperation(home, request);
  return { request: undo!, requiresRetry: true };
}

const listSessionData = (home: string) => globSync('sessions/*/*/.dsh-vacuum/*', { cwd: home });

/** The request has nothing of its own to do, so every step belongs to the migration. */
async function prepareMigration(home: string, sessionCount: number): Promise<Scenario> {
  const [repairedId] = ['repaired', 'rounds', 'original', 'fork']
    .slice(0, sessionCount + 1)
    .map((sample) => copyFormat1Session(home, sample));
  const fileCount = globSync('dsh-vacuum/history/*', { cwd: home }).length;
  return {
    request: { operation: 'repair' },
    undo: { operation: 'restore', sessions: [repairedId!] },
    isBestEffort: true,
    checkCompleted(migrated) {
      assert.deepEqual(globSync('dsh-vacuum/history/*', { cwd: migrated }), []);
      const [parity, others] = [true, false].map((isParity) =>
        listSessionData(migrated).filter((path) => path.endsWith('.parity') === isParity),
      );
      assert.equal(others!.length, fileCount, `migrated files: ${others}`);
      assert.ok(parity!.length >= sessionCount, `parity files: ${parity}`);
    },
  };
}

async function preparePrune(home: string, sessionCount: number): Promise<Scenario> {
  await addUsedSessions(home, sessionCount);
  const currentLogs = await migrateToV3(home, { keepOld: true });
  assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
  return {
    request: { operation: 'prune' },
    expectedCalls: ['remove', 'sync'],
    isIrreversible: true,
    checkCompleted(pruned) {
      assert.equal(findLogs(pruned).length, currentLogs.length);
      assert.deepEqual(
        listSessionData(pruned).filter((path) => path.includes('v0-')),
        [],
      );
    },
  };
}

async function prepareForget(home: string, sessionCount: number): Promise<Scenario> {
  await addUsedSessions(home, sessionCount);
  assertStatuses(await vacuumAll(home, { keepOriginal: true }), 'vacuumed');
  return {
    request: { operation: 'forget', what: 'everything' },
    expectedCalls: ['remove'],
    isIrreversible: true,
    checkCompleted: (forgotten) =>
      assert.deepEqual(
        listSessionData(forgotten).filter((path) => !/\.(parity$|saved-)/.test(path)),
        [],
      ),
  };
}

async function prepareRestoreTo(home: string, sessionCount: number): Promise<Scenario> {
  const sessions = [await addUsedSessions(home, sessionCount)];
  const request: OperationRequest = { operation: 'restore', sessions, to: 'output/original.jsonl.zstd' };
  mkdirSync(join(home, 'output'));
  const reference = copyHome(home);
  await performOperation(reference, request);
  const expectedText = readText(join(reference, request.to!));
  const checkCompleted = (target: string) => assert.equal(readText(join(target, request.to!)), expectedText);
  return {
    request,
    expectedCalls: ['create', 'write', 'sync'],
    checkCompleted,
    checkInterrupted(target) {
      if (!existsSync(join(target, request.to!))) return;
      checkCompleted(target);
      rmSync(join(target, request.to!));
    },
  };
}

async function prepareRebuild(home: string, sessionCount: number): Promise<Scenario> {
  await addUsedSessions(home, sessionCount);
  const path = findLogs(home)[0]!;
  const intact = readFileSync(path);
  const corrupt = Buffer.from(intact);
  // Past the header's frame, and inside the first frame that the vacuum merged.
  corrupt[1000]! ^= 0x10;
  writeBackdatedFile(path, corrupt);
  const readLog = (target: string) => readFileSync(findLogs(target)[0]!);
  return {
    request: { operation: 'repair' },
    requiresRetry: true,
    checkInterrupted: (target) =>
      assert.ok(
        [intact, corrupt].some((bytes) => bytes.equals(readLog(target))),
        'the log is partly rebuilt',
      ),
    checkCompleted: (target) => assert.ok(intact.equals(readLog(target)), 'the log is not rebuilt exactly'),
  };
}

/** Each fills an empty home with `sessionCount` sessions, whose earlier vacuum must stay undoable after any fault. */
export const SCENARIOS: Record<string, (home: string, sessionCount: number) => Promise<Scenario>> = {
  async vacuum(home, sessionCount) {
    await addUsedSessions(home, sessionCount);
    return { request: { operation: 'vacuum', all: true, keepOriginal: true }, verifyCache: true };
  },
  async restore(home, sessionCount) {
    await addUsedSessions(home, sessionCount);
    return { request: { operation: 'restore' }, verifyCache: true, requiresRetry: true };
  },
  async 'v3 vacuum'(home, sessionCount) {
    await addUsedV3Sessions(home, sessionCount);
    return { request: { operation: 'vacuum', all: true } };
  },
  'incremental vacuum': prepareIncrementalVacuum,
  async 'v3 restore'(home, sessionCount) {
    await addUsedV3Sessions(home, sessionCount);
    return { request: { operation: 'restore' }, requiresRetry: true };
  },
  repair: (home, sessionCount) => prepareRepair(home, sessionCount, ['zero-tail']),
  'repair with a rename': (home, sessionCount) =>
    prepareRepair(home, sessionCount, ['version-mismatch', 'closer-collision']),
  'undoing a repair': (home, sessionCount) =>
    prepareUndo(home, prepareRepair(home, sessionCount, ['closer-collision'])),
  quarantine: prepareQuarantine,
  'undoing a quarantine': (home, sessionCount) => prepareUndo(home, prepareQuarantine(home, sessionCount)),
  'repair from parity': prepareRebuild,
  'migration from format 1': prepareMigration,
  prune: preparePrune,
  forget: prepareForget,
  ...TRASH_SCENARIOS,
  clean: prepareClean,
  'restore --to': prepareRestoreTo,
};
