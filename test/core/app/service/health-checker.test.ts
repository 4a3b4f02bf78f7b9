import { cpSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runDoctor } from '../../../../core/operations/doctor/run-doctor.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { startApp } from './harness.ts';
import { appendTurns } from './scenarios.ts';

vi.mock('../../../../core/operations/doctor/run-doctor.ts', { spy: true });

const damageLog = (path: string) => writeBackdatedFile(path, Buffer.alloc(512), 'a');

async function startWithThreeLogs() {
  const home = createTempHome();
  const files = [1, 2, 3].map((seed) => makeLog(home, 'small', { seed }).path) as [string, string, string];
  const getPath = (file: string) => relative(home, file).replaceAll(sep, '/');
  const { app, api } = await startApp(home);
  /** Returns the sorted paths of the logs that the doctor checks because of `action`. */
  async function listCheckedPaths(action: () => unknown) {
    await app.settle();
    vi.mocked(runDoctor).mockClear();
    await action();
    await app.settle();
    const reports = await Promise.all(vi.mocked(runDoctor).mock.results.map(({ value }) => value));
    return reports.flatMap((report) => report.files.map(({ path }: { path: string }) => path)).sort();
  }
  async function expectFindingsOfFullCheck() {
    const listKinds = async () =>
      (await api.listFindings()).map(({ path, findings }) => [path, findings.map(({ kind }) => kind)]);
    const kinds = await listKinds();
    await api.checkHealth();
    expect(kinds).toEqual(await listKinds());
  }
  return { home, app, api, files, getPath, listCheckedPaths, expectFindingsOfFullCheck };
}

test('undoing a deletion checks only the session that came back', async () => {
  const { home, api, files, getPath, listCheckedPaths } = await startWithThreeLogs();
  const path = getPath(files[0]);
  await api.deleteSessions({ logs: [{ home, path }] });
  const operations = (await api.listTrash()).map(({ key }) => ({ home, id: key }));
  expect(await listCheckedPaths(() => api.undo({ operations }))).toEqual([path]);
});

test('undoing the deletion of a damaged session reports the damage', async () => {
  const { home, app, api, files, getPath, expectFindingsOfFullCheck } = await startWithThreeLogs();
  damageLog(files[0]);
  await api.deleteSessions({ logs: [{ home, path: getPath(files[0]) }] });
  await api.undo({ operations: (await api.listTrash()).map(({ key }) => ({ home, id: key })) });
  expect(app.getState().damaged).toBe(1);
  await app.settle();
  await expectFindingsOfFullCheck();
});

test('a change on disk is checked with the logs that have findings, and only once', async () => {
  const { app, api, files, getPath, listCheckedPaths, expectFindingsOfFullCheck } =
    await startWithThreeLogs();
  damageLog(files[0]);
  await api.checkHealth();
  const expectedPaths = files.slice(0, 2).map(getPath).sort();
  expect(await listCheckedPaths(() => damageLog(files[1]))).toEqual(expectedPaths);
  expect(app.getState().damaged).toBe(2);
  expect(await listCheckedPaths(() => undefined)).toEqual([]);
  await expectFindingsOfFullCheck();

  rmSync(dirname(files[0]), { recursive: true });
  expect((await app.settle()).damaged).toBe(1);
  await expectFindingsOfFullCheck();
});

test('a misplaced copy changes the diagnosis of the session that its header names', async () => {
  const { app, api, files, getPath, expectFindingsOfFullCheck } = await startWithThreeLogs();
  damageLog(files[0]);
  await api.checkHealth();
  const copyDirectory = join(dirname(dirname(files[1])), 'copy');
  cpSync(dirname(files[1]), copyDirectory, { recursive: true, preserveTimestamps: true });
  appendTurns(join(copyDirectory, basename(files[1])), 2);
  await app.settle();
  expect((await api.listFindings()).map(({ path }) => path)).toContain(getPath(files[1]));
  await expectFindingsOfFullCheck();
});
