/** Later vacuums as a share of the first: of the unchanged home, after three more turns, and after a scan. */
import { statSync } from 'node:fs';
import { findLogs } from '../../test/support/homes.ts';
import { continueLog } from '../../test/support/rich-log.ts';
import { formatAgainstMaximum, formatSeconds, summarizeRuns, type Bench } from './support/bench.ts';

const STEPS = ['first', 'unchanged', 'grown', 'scanned'] as const;

const runVacuum = (bench: Bench, home: string) => bench.runCli(home, 'vacuum', '--all', '--yes');

function vacuumRepeatedly(bench: Bench, home: string) {
  const first = runVacuum(bench, home);
  const unchanged = runVacuum(bench, home);
  const [largestLog] = findLogs(home).sort((a, b) => statSync(b).size - statSync(a).size);
  continueLog(largestLog!, 1, { turns: 3, words: 1000, unfinished: false });
  const sizeBefore = statSync(largestLog!).size;
  const grown = runVacuum(bench, home);
  if (statSync(largestLog!).size >= sizeBefore)
    throw new Error(`${largestLog} was not vacuumed:\n${grown.stdout}`);
  return { first, unchanged, grown };
}

function vacuumAfterScan(bench: Bench, home: string) {
  bench.runCli(home, 'scan', '--all');
  return runVacuum(bench, home);
}

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('v4 home', 'incident', '500 sessions')) {
    const runs = await bench.repeat(async () => ({
      ...(await bench.withHome(input, (home) => vacuumRepeatedly(bench, home))),
      scanned: await bench.withHome(input, (home) => vacuumAfterScan(bench, home)),
    }));
    const [first, unchanged, grown, scanned] = STEPS.map(
      (step) => summarizeRuns(runs.map((run) => run[step])).ms,
    );
    const formatShare = (ms: number, maxPercent: number) =>
      `${formatSeconds(ms)}, ${formatAgainstMaximum((100 * ms) / first, maxPercent, '%')}`;
    bench.rows.push({
      input,
      first: formatSeconds(first),
      unchanged: formatShare(unchanged, 15),
      'after three turns': formatShare(grown, 25),
      'after a scan': formatShare(scanned, 100),
    });
  }
}
