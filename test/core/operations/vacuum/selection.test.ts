import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../core/base/errors/failure.ts';
import { readRuns } from '../../../../core/store/run-log/run-log.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import { listTemporaryFiles, snapshotTree, createTempHome, computeTreeSize } from '../../../support/homes.ts';
import { parseLines, writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { LogBuilder } from '../../../support/log-builder.ts';
import { listStatuses, restoreHome, vacuumHome } from '../../../support/operations.ts';

/** Returns the logs largest first. */
function createHomeWithLogs(count: number) {
  const home = createTempHome();
  const logs = Array.from({ length: count }, (_, index) =>
    makeLog(home, 'small', { seed: index + 1, scale: 2, title: 'A secret title' }),
  );
  return { home, logs: logs.sort((a, b) => b.bytes - a.bytes) };
}

test('maxFilesPerRun selects the largest logs, and skipped ones do not count', async () => {
  const { home, logs } = createHomeWithLogs(6);
  utimesSync(logs[0]!.path, new Date(), new Date());
  writeBackdatedFile(logs[1]!.path, 'junk', 'a');
  const report = await vacuumHome(home, {}, { settings: { maxFilesPerRun: 2 } });
  expect(listStatuses(report)).toEqual([
    'skipped-live',
    'unreadable',
    'vacuumed',
    'vacuumed',
    'deferred',
    'deferred',
  ]);
});

test('`all` ignores the thresholds and maxFilesPerRun, but not the live window', async () => {
  const { home, logs } = createHomeWithLogs(3);
  utimesSync(logs[0]!.path, new Date(), new Date());
  const settings = { maxFilesPerRun: 1, minChunkRows: 1e9, minSavingBytes: 1e9 };
  expect(listStatuses(await vacuumHome(home, {}, { settings }))).toEqual([
    'skipped-live',
    'below-threshold',
    'below-threshold',
  ]);
  expect(listStatuses(await vacuumHome(home, { all: true }, { settings }))).toEqual([
    'skipped-live',
    'vacuumed',
    'vacuumed',
  ]);
});

test.each([
  [{ minChunkRows: 59, minRatio: 0.8 }, 'would-vacuum'],
  [{ minChunkRows: 60, minRatio: 0.8 }, 'below-threshold'],
  [{ minChunkRows: 59, minRatio: 0.9 }, 'below-threshold'],
  [{ minChunkRows: 60, minSavingBytes: 1000 }, 'would-vacuum'],
])('with 59 of 67 events removable, %o gives %s', async (settings, status) => {
  const { home } = new LogBuilder().addTurn().write();
  expect(listStatuses(await vacuumHome(home, { shouldApply: false }, { settings }))).toEqual([status]);
});

test('a scan, cached or not, changes no log and shows exactly the result of the vacuum', async () => {
  const { home } = createHomeWithLogs(3);
  const before = snapshotTree(`${home}/sessions`);
  const scans = [
    await vacuumHome(home, { shouldApply: false }),
    await vacuumHome(home, { shouldApply: false }),
  ];
  expect(snapshotTree(`${home}/sessions`)).toEqual(before);

  const bytesBefore = computeTreeSize(`${home}/sessions`);
  const real = await vacuumHome(home);
  for (const scan of scans)
    expect(scan.files).toEqual(real.files.map((file) => ({ ...file, status: 'would-vacuum' })));
  expect(real.totals.savedBytes).toBe(bytesBefore - computeTreeSize(`${home}/sessions`));
});

test('a session is named by its id or an unambiguous prefix', async () => {
  const { home, logs } = createHomeWithLogs(3);
  const { id } = logs[1]!;
  for (const idPrefix of [id, id.slice(0, 14), id.slice(8, 14)]) {
    expect((await vacuumHome(home, { shouldApply: false, sessions: [idPrefix] })).files).toMatchObject([
      { id },
    ]);
  }
  await expect(vacuumHome(home, { sessions: ['session-'] })).rejects.toThrow('matches 3 sessions');
  await expect(vacuumHome(home, { sessions: [id, 'nothing'] })).rejects.toThrow(UsageError);
  await expect(vacuumHome(home, { sessions: [''] })).rejects.toThrow(UsageError);
  expect(listStatuses(await vacuumHome(home, { paths: [] }))).toEqual([]);
  expect(listStatuses(await restoreHome(home))).toEqual([]);
});

test('a restored session is skipped until it is named', async () => {
  const { home, logs } = createHomeWithLogs(1);
  await vacuumHome(home);
  await restoreHome(home);
  expect(listStatuses(await vacuumHome(home))).toEqual(['skipped-restored']);
  expect(listStatuses(await vacuumHome(home, { sessions: [logs[0]!.id] }))).toEqual(['vacuumed']);
  expect(listStatuses(await vacuumHome(home))).toEqual(['below-threshold']);
});

test.each([
  ['DSH runs', async () => [{ pid: 4242, command: ['node', '/usr/bin/dsh', 'web'] }]],
  ['processes cannot be listed', () => Promise.reject(new Error('no list'))],
])('when %s, writes are refused without creating a file, and scans work', async (_, listProcesses) => {
  const { home } = createHomeWithLogs(1);
  const before = snapshotTree(home);
  expect((await vacuumHome(home, {}, { listProcesses })).outcome).toBe('dsh-running');
  expect((await restoreHome(home, {}, { listProcesses })).outcome).toBe('dsh-running');
  expect(snapshotTree(home)).toEqual(before);
  expect(listStatuses(await vacuumHome(home, { shouldApply: false }, { listProcesses }))).toEqual([
    'would-vacuum',
  ]);
});

test('cancelling leaves every log unchanged and no temporary file', async () => {
  const home = createTempHome();
  makeLog(home, 'cold-open', { scale: 0.5 });
  const before = snapshotTree(`${home}/sessions`);
  const controller = new AbortController();
  const onProgress = ({ bytesDone }) => bytesDone > 0 && controller.abort();
  expect((await vacuumHome(home, {}, { signal: controller.signal, onProgress })).outcome).toBe('cancelled');
  expect([snapshotTree(`${home}/sessions`), listTemporaryFiles(home)]).toEqual([before, []]);
  expect(readdirSync(`${home}/dsh-vacuum`).sort()).toEqual(['lock', 'runs.jsonl']);
});

test('the run log has every run, holds no title, and survives lines from other programs', async () => {
  const { home } = createHomeWithLogs(2);
  const path = `${home}/logs/session-vacuum.jsonl`;
  writeBackdatedFile(path, '{"t":"2026-01-01","mark":"run-start"}\nnull\n{"half a li');
  const { run, totals } = await vacuumHome(home);
  await vacuumHome(home, { shouldApply: false }, { skipRunLog: true });

  const text = readFileSync(path, 'utf8');
  expect(text).not.toContain('secret');
  const marks = parseLines(text.split('\n').slice(3).join('\n')).map(({ mark }) => mark);
  expect(marks).toEqual(['run-start', 'file', 'file', 'run-end']);
  expect(await readRuns(home, DEFAULT_SETTINGS)).toMatchObject([
    { run, outcome: 'done', totals, files: [{}, {}] },
  ]);
});

test('a run log that cannot be written is reported, and does not stop the run', async () => {
  const { home } = createHomeWithLogs(1);
  writeBackdatedFile(`${home}/logs`, 'a file where the directory should be');
  expect(await vacuumHome(home)).toMatchObject({
    totals: { changed: 1 },
    runLogProblem: expect.stringContaining('ENOTDIR'),
  });
});
