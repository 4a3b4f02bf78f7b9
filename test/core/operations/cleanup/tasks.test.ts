import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCleanupTasks } from '../../../../core/operations/cleanup/run-clean.ts';
import type { CleanupTask } from '../../../../core/operations/cleanup/candidates/task.ts';
import * as registry from '../../../../core/operations/cleanup/tasks/index.ts';
import { CATEGORY_BY_TASK } from '../../../../core/operations/cleanup/usage/types.ts';
import { createTestContext } from '../../../support/context.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { LogBuilder } from '../../../support/log-builder.ts';

const TASK_DIRECTORY = join(import.meta.dirname, '../../../../core/operations/cleanup/tasks');

test('the index lists exactly the tasks in the directory, each named after its file', () => {
  const fileNames = readdirSync(TASK_DIRECTORY).filter((name) => name !== 'index.ts');
  expect(
    Object.values(registry)
      .map(({ name }) => `${name}.ts`)
      .sort(),
  ).toEqual(fileNames.sort());
  expect(Object.keys(CATEGORY_BY_TASK).map((name) => `${name}.ts`)).toEqual(fileNames);
});

/** A task with two candidates in one session. `afterFind` runs between the search and the removal. */
function createFixture(isRebuildable: boolean, afterFind: (logFile: string) => void = () => {}) {
  const { home, path } = new LogBuilder().addTurn().write();
  const suffixes = ['.bak-1', '.bak-2'];
  for (const suffix of suffixes) writeBackdatedFile(path + suffix, 'copy');
  const task: CleanupTask = {
    name: 'backups',
    description: 'copies',
    isRebuildable,
    async findCandidates({ listing: { logs } }) {
      afterFind(path);
      const candidates = suffixes.map((suffix) => ({
        target: { id: logs[0]!.id, path: logs[0]!.path + suffix, size: 4 },
        reason: `copy of ${basename(path)}`,
        evidence: logs,
      }));
      return { candidates, exclusions: [] };
    },
  };
  return {
    countBackups: () => suffixes.filter((suffix) => existsSync(path + suffix)).length,
    runTask: (shouldApply: boolean, overrides = {}) =>
      runCleanupTasks(createTestContext(home, overrides), [task], { shouldApply }),
  };
}

describe.each([
  { isRebuildable: true, previewStatus: 'would-remove', status: 'removed' },
  { isRebuildable: false, previewStatus: 'would-trash', status: 'trashed' },
])('candidates that are $status', ({ isRebuildable, previewStatus, status }) => {
  test('a dry run reports each candidate with its reason, and an applying run removes it', async () => {
    const { runTask, countBackups } = createFixture(isRebuildable);
    const expected = { message: 'copy of session.jsonl.zstd', bytesBefore: 4 };
    expect((await runTask(false)).files).toMatchObject(Array(2).fill({ ...expected, status: previewStatus }));
    expect(countBackups()).toBe(2);
    expect((await runTask(true)).files).toMatchObject(Array(2).fill({ ...expected, status }));
    expect(countBackups()).toBe(0);
  });

  test('a candidate is not removed if its evidence changed after the search', async () => {
    const { runTask, countBackups } = createFixture(isRebuildable, (logFile) => appendFileSync(logFile, 'x'));
    expect((await runTask(true)).files).toMatchObject(Array(2).fill({ reason: 'changed-meanwhile' }));
    expect(countBackups()).toBe(2);
  });

  test('no candidate is removed if DSH starts during the search', async () => {
    let isDshRunning = false;
    const { runTask, countBackups } = createFixture(isRebuildable, () => (isDshRunning = true));
    const idleLister = createTestContext(createTempHome()).listProcesses;
    const listProcesses = async () =>
      isDshRunning ? [{ pid: 4242, command: ['node', '/usr/bin/dsh', 'web'] }] : idleLister();
    expect(await runTask(true, { listProcesses })).toMatchObject({
      outcome: 'dsh-running',
      files: Array(2).fill({ reason: 'dsh-running' }),
    });
    expect(countBackups()).toBe(2);
  });
});
