/** Whole-process time of a default vacuum beside the baseline's, the net size it leaves, and restore. */
import { computeTreeSize } from '../../test/support/homes.ts';
import {
  formatAgainstMinimum,
  formatAgainstMaximum,
  formatSeconds,
  formatTimeAndMemory,
  summarizeRuns,
  type Bench,
} from './support/bench.ts';
import { measureFloorMs } from './support/floor.ts';

const TARGETS = {
  'v4 home': { speed: 2, percent: 38 },
  incident: { speed: 3, percent: 25 },
  'cold-open': { speed: 1.5, percent: 20 },
  'tool-heavy': { speed: 1.5, percent: 40 },
  '500 sessions': { speed: 2, percent: undefined },
};

function vacuumAndRestore(bench: Bench, home: string) {
  const bytes = computeTreeSize(home);
  const vacuum = bench.runCli(home, 'vacuum', '--all', '--yes');
  const percent = (100 * computeTreeSize(home)) / bytes;
  return { bytes, percent, vacuum, restore: bench.runCli(home, 'restore', '--all', '--yes') };
}

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('v4 home', 'incident', 'cold-open', 'tool-heavy', '500 sessions')) {
    // Alternates with the baseline, so that a change in the machine's load affects both.
    const runs = await bench.repeat(async () => ({
      baseline: await bench.withHome(input, (home) => bench.runBaseline(home)),
      ...(await bench.withHome(input, (home) => vacuumAndRestore(bench, home))),
    }));
    const [baseline, vacuum, restore] = (['baseline', 'vacuum', 'restore'] as const).map((step) =>
      summarizeRuns(runs.map((run) => run[step])),
    );
    const [{ bytes, percent }] = runs;
    const target = TARGETS[input];
    bench.rows.push({
      input: `${input}, ${(bytes / 1e6).toFixed(1)} MB`,
      baseline: formatTimeAndMemory(baseline),
      vacuum: formatTimeAndMemory(vacuum),
      'speed-up': formatAgainstMinimum(baseline.ms / vacuum.ms, target.speed),
      floor: formatSeconds(await bench.withHome(input, measureFloorMs)),
      'net size': target.percent
        ? formatAgainstMaximum(percent, target.percent, '%')
        : `${percent.toFixed(1)}%`,
      restore: formatTimeAndMemory(restore),
      'restore / vacuum': formatAgainstMaximum(restore.ms / vacuum.ms, 1),
    });
  }
}
