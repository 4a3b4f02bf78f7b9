/** How soon a session can be read, beside the time DSH's faster loader needs to open it. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { getHomePaths } from '../../core/dsh/home/home-paths.ts';
import { findLogs } from '../../core/dsh/home/logs.ts';
import { runVacuum } from '../../core/operations/vacuum/run-vacuum.ts';
import { RELEASES } from '../../test/oracles/loaders.ts';
import { createTestContext } from '../../test/support/context.ts';
import { computeTreeSize } from '../../test/support/homes.ts';
import {
  formatAgainstMinimum,
  formatAgainstMaximum,
  formatSeconds,
  formatTimeAndMemory,
  summarizeRuns,
  type Bench,
} from './support/bench.ts';

const computeMedian = (times: number[]) => summarizeRuns(times.map((ms) => ({ ms, peakMB: 0 }))).ms;
const formatMilliseconds = (ms: number) => `${ms.toFixed(1)} ms`;

async function measureFastestDsh(bench: Bench, home: string) {
  const times = [];
  for (const release of RELEASES) times.push((await bench.measureDshOpen(release, home)).ms);
  return Math.min(...times);
}

async function measureReading(bench: Bench, home: string, input: string, dshMs: Record<string, number>) {
  const addRow = (what: string, result: string, beside = '') =>
    bench.rows.push({ input, what, result, beside });
  const deleteCatalog = () => rmSync(getHomePaths(home).catalog, { force: true });
  const session = ['--session', (await findLogs(home)).logs[0]!.id];
  const measureCli = async (indexed: boolean, ...args: string[]) =>
    summarizeRuns(
      await bench.repeat(() => {
        if (!indexed) deleteCatalog();
        return bench.runCli(home, ...args, ...session);
      }),
    );
  const measureWindow = async (indexed: boolean, ...steps: string[]) => {
    const runs = await bench.repeat(() => {
      if (!indexed) deleteCatalog();
      return bench.runNode(join(import.meta.dirname, 'support/time-reader.ts'), home, ...steps);
    });
    const getMedianMs = (step: string) => computeMedian(runs.map(({ stdout }) => JSON.parse(stdout)[step]));
    return { getMedianMs, peakMB: summarizeRuns(runs).peakMB };
  };

  // No loader among the oracles reads v4.
  const dsh = input === 'v4 home' ? undefined : (dshMs[input] = await measureFastestDsh(bench, home));
  const formatSpeedUp = (ms: number) => {
    if (!dsh) return '';
    const speedUp = input === 'incident' ? formatAgainstMinimum(dsh / ms, 10) : `${(dsh / ms).toFixed(1)}x`;
    return `${speedUp} sooner than DSH`;
  };
  if (dsh) addRow('DSH opens it', formatSeconds(dsh));
  const shown = await measureCli(false, 'show');
  addRow('show, no index, whole process', formatTimeAndMemory(shown), formatSpeedUp(shown.ms));
  const first = await measureWindow(false, 'page', 'header');
  addRow(
    'last page, no index',
    formatMilliseconds(first.getMedianMs('page')),
    formatSpeedUp(first.getMedianMs('page')),
  );
  addRow(
    'indexing',
    formatSeconds(first.getMedianMs('header')),
    formatAgainstMaximum(first.peakMB, 300, ' MB'),
  );

  const { getMedianMs } = await measureWindow(true, 'page', 'earlier', 'header', 'find');
  const coldOpen = dshMs['cold-open'];
  const beside = coldOpen
    ? `${formatAgainstMinimum(coldOpen / getMedianMs('page'), 20)} sooner than DSH opens cold-open`
    : '';
  addRow('last page, indexed', formatAgainstMaximum(getMedianMs('page'), 50, ' ms'), beside);
  addRow('the page before it', formatMilliseconds(getMedianMs('earlier')));
  addRow('header, indexed', formatMilliseconds(getMedianMs('header')));
  addRow('find', formatSeconds(getMedianMs('find')));
  for (const format of ['md', 'jsonl']) {
    const output = ['--output', join(home, 'export'), '--force'];
    addRow(
      `export ${format}, no index`,
      formatTimeAndMemory(await measureCli(false, 'export', '--format', format, ...output)),
    );
  }
}

async function measureListing(bench: Bench, home: string, input: string) {
  const scan = async () => {
    const started = performance.now();
    await runVacuum(createTestContext(home, { skipRunLog: true }), { shouldApply: false, all: true });
    return performance.now() - started;
  };
  const first = await scan();
  const again = computeMedian(await bench.repeat(scan));
  const percent =
    (100 * computeTreeSize(getHomePaths(home).data)) / computeTreeSize(getHomePaths(home).sessions);
  bench.rows.push(
    {
      input,
      what: 'listing, unchanged',
      result: formatAgainstMaximum(again, 50, ' ms'),
      beside: `${formatSeconds(first)} the first time`,
    },
    { input, what: 'catalog, of the logs', result: formatAgainstMaximum(percent, 1, '%'), beside: '' },
  );
}

export default async function (bench: Bench) {
  const dshMs = {};
  for (const input of bench.selectInputs('v4 home', 'cold-open', 'tool-heavy', 'incident')) {
    await bench.withHome(input, (home) => measureReading(bench, home, input, dshMs));
  }
  for (const input of bench.selectInputs('500 sessions')) {
    await bench.withHome(input, (home) => measureListing(bench, home, input));
  }
}
