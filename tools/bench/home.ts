/** The commands that cover a whole home, beside `du -s`. Start-up is the time of `list` on an empty home. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempHome } from '../../test/support/homes.ts';
import {
  type Bench,
  formatAgainstMaximum,
  formatSeconds,
  formatTimeAndMemory,
  summarizeRuns,
} from './support/bench.ts';
import { getLargeHome } from './support/large-home.ts';

function measureDu(home: string) {
  const started = performance.now();
  const { status } = spawnSync('du', ['-s', home]);
  if (status !== 0) throw new Error(`du -s ${home} exited with ${status}`);
  return { ms: performance.now() - started, peakMB: 0 };
}

export default async function (bench: Bench) {
  const { seed, scale } = bench.options;
  const emptyHome = createTempHome();
  mkdirSync(join(emptyHome, 'sessions'));
  const startUp = summarizeRuns(await bench.repeat(() => bench.runCli(emptyHome, 'list')));
  for (const input of bench.selectInputs('2000 v4 sessions', '20000 v4 sessions')) {
    const sessionCount = Math.ceil(parseInt(input) * scale);
    const home = getLargeHome(sessionCount, seed);
    const du = summarizeRuns(await bench.repeat(() => measureDu(home)));
    const addRow = async (command: string, ...args: string[]) => {
      const measurement = summarizeRuns(await bench.repeat(() => bench.runCli(home, ...args)));
      bench.rows.push({
        sessions: sessionCount,
        command,
        time: formatTimeAndMemory(measurement),
        'du -s': formatSeconds(du.ms),
        'start-up': formatSeconds(startUp.ms),
        'time / (du + start-up)': formatAgainstMaximum(measurement.ms / (du.ms + startUp.ms), 2),
      });
    };
    rmSync(join(home, 'dsh-vacuum'), { recursive: true, force: true });
    await addRow('usage', 'usage', '--json');
    bench.runCli(home, 'list');
    await addRow('list, repeated', 'list');
    await addRow('list --json, repeated', 'list', '--json');
    bench.runCli(home, 'scan');
    await addRow('usage, after a scan', 'usage', '--json');
    rmSync(join(home, 'dsh-vacuum'), { recursive: true });
    rmSync(join(home, 'logs'), { recursive: true });
  }
}
