/** A control copy of each log gets the same turns. Its catalog is deleted, so each of its vacuums is a full one. */
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { getFormat } from '../../../../core/dsh/format/versions.ts';
import { getHomePaths } from '../../../../core/dsh/home/home-paths.ts';
import { runMove } from '../../../../core/operations/move/run-move.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { getRecordPath, readEntries } from '../../../../core/store/history/entries.ts';
import { readRecord } from '../../../../core/store/history/undo-record.ts';
import { createTestContext } from '../../../support/context.ts';
import { copyHome, createTempHome, findLogs } from '../../../support/homes.ts';
import { appendRows, readRows, readText, writeBackdatedFile } from '../../../support/log-file.ts';
import { appendLongPrompt } from '../../../support/long-prompt.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { continueLog, type RichOptions, writeRichLog } from '../../../support/rich-log.ts';

const tasks = vi.hoisted(() => ({ inputs: [] as Record<string, any>[] }));
vi.mock(import('../../../../core/base/workers/piped-task.ts'), async (importOriginal) => {
  const { runPipedTask } = await importOriginal();
  const recordTask = (...args: any[]) => {
    tasks.inputs.push(args[2]);
    return Reflect.apply(runPipedTask, undefined, args);
  };
  return { runPipedTask: recordTask as typeof runPipedTask };
});
beforeEach(() => void (tasks.inputs = []));

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEED_COUNT = Number(process.env.THOROUGH ?? 1);
const TURNS = { turns: 4, words: 400, unfinished: false };

const readNewestOperation = async (path: string) =>
  (await readRecord(getRecordPath(readEntries(path)[0]!, 'undo'))).operation;
const isIncremental = async (path: string) => (await readNewestOperation(path)).reusedRows !== undefined;

/** A vacuumed log of two frames of rows, with turns added since. */
async function createGrownLog(options: RichOptions = {}, request = {}, seed = 1) {
  const home = createTempHome();
  const { id, path } = writeRichLog(home, seed, { ...TURNS, version: 4, ...options });
  appendLongPrompt(path);
  const originalText = readText(path);
  assertStatuses(await vacuumAll(home, request), 'vacuumed');
  continueLog(path, seed, TURNS);
  return { home, id, path, originalText };
}

describe.each(Array.from({ length: SEED_COUNT }, (_, index) => FIRST_SEED + index))('seed %i', (seed) => {
  test.for<RichOptions>([
    { version: 0, fork: true },
    { version: 0, container: 'plain' },
    { version: 1, ranges: true },
    { version: 3 },
    { version: 4, fork: true },
  ])('incremental and full vacuums give the same text, figures and restore: %j', async (options) => {
    const { home, path, originalText } = await createGrownLog(options, {}, seed);
    const controlHome = copyHome(home);
    const controlPath = join(controlHome, relative(home, path));
    const summarize = async (target: string) => {
      const [result] = assertStatuses(await vacuumAll(target), 'vacuumed').files;
      const { title, eventsBefore, eventsAfter, lossless } = result!;
      return { title, eventsBefore, eventsAfter, lossless };
    };
    for (const round of [1, 2, 3]) {
      rmSync(getHomePaths(controlHome).catalog);
      expect(await summarize(home)).toEqual(await summarize(controlHome));
      expect([await isIncremental(path), await isIncremental(controlPath)]).toEqual([true, false]);
      assert.ok(readText(path) === readText(controlPath), `the texts differ in round ${round}`);
      for (const target of [path, controlPath]) {
        if (round === 1) appendLongPrompt(target);
        continueLog(target, seed + round, { ...TURNS, unfinished: round === 2 });
      }
    }
    for (const target of [home, controlHome]) assertStatuses(await restoreHome(target), 'restored');
    assert.ok(readText(path) === readText(controlPath), 'the restored texts differ');
    assert.ok(readText(path).startsWith(originalText), 'the restored text lacks the original');
  });
});

test('a vacuum of an unchanged home reads no log, and reports what reading it would', async () => {
  const { home } = await createGrownLog();
  writeRichLog(home, 2, TURNS);
  assertStatuses(await vacuumAll(home), 'vacuumed');
  tasks.inputs = [];
  const { files } = assertStatuses(await vacuumAll(home), 'below-threshold');
  expect(tasks.inputs).toEqual([]);
  rmSync(getHomePaths(home).catalog);
  expect((await vacuumAll(home)).files).toEqual(files);
});

test('parity rebuilds a sector among the copied frames', async () => {
  const { home, path } = await createGrownLog();
  await vacuumAll(home);
  expect(await isIncremental(path)).toBe(true);
  const intact = readFileSync(path);
  writeBackdatedFile(path, intact.with(1000, intact[1000]! ^ 1) as Buffer);
  assertStatuses(await runRepair(createTestContext(home), { shouldApply: true }), 'repaired');
  expect(readFileSync(path).equals(intact)).toBe(true);
});

test('damage among the frames that would be copied is refused', async () => {
  const { home, path } = await createGrownLog();
  const bytes = readFileSync(path);
  writeBackdatedFile(path, bytes.with(1000, bytes[1000]! ^ 1) as Buffer);
  expect((await vacuumAll(home)).files).toMatchObject([{ reason: 'bad-frame' }]);
});

test.for([
  ['a seq gap', 4, 1, undefined, /expected/],
  ['a result that replaces the result of another call', 0, 0, 'other-call', /same callId/],
] as const)('%s in the later turns of a v%i log is refused', async ([, version, seqGap, callId, message]) => {
  const { home, path } = await createGrownLog({ turns: 8, version });
  const rows = readRows(path);
  const firstLongRow = rows.findIndex(({ data }) => data?.content?.[0]?.text?.length > 1e6);
  const result = structuredClone(rows.slice(0, firstLongRow).findLast(({ type }) => type === 'tool/result')!);
  if (callId) result.data.message.source.callId = result.data.message.content[0].toolCallId = callId;
  const [startKey, endKey] = getFormat(version).replaceKeys;
  const surfaceOp = { op: 'replace', [startKey]: result.seq, [endKey]: result.seq };
  appendRows(path, [
    { ...result, seq: rows.at(-1)!.seq + 1 + seqGap, sourceEventSeqs: [result.seq], surfaceOp },
  ]);
  expect((await vacuumAll(home)).files).toMatchObject([{ reason: 'bad-row', message }]);
  expect(tasks.inputs.at(-1)!.checkpoint).toBeDefined();
});

test('frames that were only merged are joined by a later vacuum', async () => {
  const { home, path } = await createGrownLog({}, { lossless: true });
  assertStatuses(await vacuumAll(home), 'vacuumed');
  expect(await isIncremental(path)).toBe(false);
});

test('a restore refuses reused rows that another program has changed', async () => {
  const { home, path } = await createGrownLog({ container: 'plain' });
  await vacuumAll(home);
  writeBackdatedFile(path, readText(path).replace('xxxx', 'xxyx'));
  expect((await restoreHome(home)).files).toMatchObject([{ reason: 'log-differs' }]);
});

test('an incremental vacuum is restored after a move', async () => {
  const { home, id, path, originalText } = await createGrownLog();
  await vacuumAll(home);
  expect(await isIncremental(path)).toBe(true);
  const request = { sessions: [id], to: '/a/longer/project/directory', shouldApply: true };
  assertStatuses(await runMove(createTestContext(home), request), 'moved');
  const { files } = assertStatuses(await restoreHome(home), 'restored');
  expect(files[0]!.undoes).toHaveLength(2);
  const originalRows = originalText.slice(originalText.indexOf('\n'));
  assert.ok(readText(findLogs(home)[0]!).includes(originalRows), 'the restored text lacks the original');
});

describe('a vacuum after a scan', () => {
  test.for([0, 4] as const)('v%i: reuses its verification, and writes the same log', async (version) => {
    const { home, path } = await createGrownLog({ version, fork: true });
    const [controlHome, text] = [copyHome(home), readText(path)];
    await vacuumAll(controlHome);
    assertStatuses(await vacuumAll(home, { shouldApply: false }), 'would-vacuum');
    tasks.inputs = [];
    const { run } = assertStatuses(await vacuumAll(home), 'vacuumed');
    expect(tasks.inputs).toMatchObject([{ isVerifiedByScan: true }]);
    expect(readFileSync(path).equals(readFileSync(findLogs(controlHome)[0]!))).toBe(true);
    assertStatuses(await restoreHome(home, { run }), 'restored');
    assert.ok(readText(path) === text, 'the restored text differs');
  });

  test('verifies again if its output differs from that of the scan', async () => {
    const { home, path } = await createGrownLog();
    await vacuumAll(home, { shouldApply: false });
    // Without its history the log has no checkpoint, which the scan used.
    rmSync(join(path, '../.dsh-vacuum'), { recursive: true });
    tasks.inputs = [];
    assertStatuses(await vacuumAll(home), 'vacuumed');
    expect(tasks.inputs).toMatchObject([{ isVerifiedByScan: true }, { isVerifiedByScan: false }]);
  });
});
