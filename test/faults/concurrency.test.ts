import { expect, onTestFinished, test } from 'vitest';
import { loadDshSnapshot } from '../oracles/loaders.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import { listTemporaryFiles, readTexts, createTempHome } from '../support/homes.ts';
import { Random } from '../support/random.ts';
import { makeLog } from '../support/shaped-log.ts';
import type { OperationRequest } from './operations.ts';
import { startChildProcess } from './child-process.ts';

function createFixture() {
  const home = createTempHome();
  const [{ id }] = [1, 2, 3, 4].map((seed) => makeLog(home, 'small', { seed }));
  const childProcesses = [startChildProcess(), startChildProcess()];
  onTestFinished(
    async () => void (await Promise.all(childProcesses.map((childProcess) => childProcess.kill()))),
  );
  return { home, id, subjects: childProcesses, texts: readTexts(home) };
}

test('while one process is about to swap, every operation of another process gives `busy`', async () => {
  const { home, id, subjects: childProcesses, texts } = createFixture();
  const outcomes: string[] = [];
  let listCallCount = 0;
  const listProcesses = async () => {
    if (++listCallCount !== 2) return [];
    for (const operation of ['vacuum', 'restore', 'repair', 'quarantine'] as const) {
      outcomes.push((await childProcesses[0]!.run(home, { operation, sessions: [id] })).report.outcome);
    }
    outcomes.push(
      (await childProcesses[0]!.run(home, { operation: 'vacuum', all: true, shouldApply: false })).report
        .outcome,
    );
    return [];
  };
  assertStatuses(await vacuumAll(home, {}, { listProcesses }), 'vacuumed');
  expect(outcomes).toEqual(['busy', 'busy', 'busy', 'busy', 'done']);
  assertStatuses(await restoreHome(home), 'restored');
  expect(readTexts(home)).toEqual(texts);
});

test('two processes racing to vacuum and restore lose nothing', async () => {
  const { home, subjects: childProcesses, texts } = createFixture();
  const snapshot = await loadDshSnapshot(home);
  const random = new Random(1);
  const outcomes = new Set<string>();
  await Promise.all(
    childProcesses.map(async (childProcess) => {
      for (let completedCount = 0; completedCount < 8;) {
        const request = random.pick<OperationRequest>([
          { operation: 'vacuum', all: true },
          { operation: 'restore' },
        ]);
        const { report } = await childProcess.run(home, request);
        expect(report.totals.failed).toBe(0);
        outcomes.add(report.outcome);
        if (report.outcome !== 'busy') completedCount++;
      }
    }),
  );
  expect([...outcomes].sort()).toEqual(['busy', 'done']);
  expect(await loadDshSnapshot(home)).toEqual(snapshot);
  await restoreHome(home);
  expect(readTexts(home)).toEqual(texts);
  expect(listTemporaryFiles(home)).toEqual([]);
});
