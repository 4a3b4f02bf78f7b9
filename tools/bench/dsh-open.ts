/** The time and memory that DSH's loaders need to open a session, before and after a vacuum. One run each. */
import { RELEASES } from '../../test/oracles/loaders.ts';
import { formatAgainstMinimum, formatTimeAndMemory, type Bench } from './support/bench.ts';

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('incident', 'cold-open', 'tool-heavy')) {
    for (const release of RELEASES) {
      await bench.withHome(input, async (home) => {
        const before = await bench.measureDshOpen(release, home);
        bench.runCli(home, 'vacuum', '--all', '--yes');
        const after = await bench.measureDshOpen(release, home);
        const speedUp = before.ms / after.ms;
        bench.rows.push({
          input,
          DSH: release,
          events: `${before.events} to ${after.events}`,
          before: formatTimeAndMemory(before),
          after: formatTimeAndMemory(after),
          'speed-up': input === 'incident' ? formatAgainstMinimum(speedUp, 10) : `${speedUp.toFixed(1)}x`,
        });
      });
    }
  }
}
