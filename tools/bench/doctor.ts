/** The doctor against DSH's own loader, a second check of an unchanged home, and a repair that renumbers half a log. */
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { findLogs } from '../../core/dsh/home/logs.ts';
import { backdateFile } from '../../test/support/log-file.ts';
import {
  formatAgainstMinimum,
  formatAgainstMaximum,
  type Bench,
  formatSeconds,
  formatTimeAndMemory,
  summarizeRuns,
} from './support/bench.ts';

/** The largest logs are damaged. */
const DAMAGED_LOG_COUNT = 20;

/** Simulates a lost disk sector. */
function zeroMiddleSector(path: string) {
  const fd = openSync(path, 'r+');
  writeSync(fd, Buffer.alloc(4096), 0, 4096, statSync(path).size >> 1);
  closeSync(fd);
  backdateFile(path);
}

const countDecodedLogs = (stdout: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ mark, remembered }) => mark === 'file' && !remembered).length;

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('v4 home', 'incident', 'cold-open', 'tool-heavy', '500 sessions')) {
    const isOneLog = input !== '500 sessions' && input !== 'v4 home';
    const runs = await bench.repeat(() =>
      bench.withHome(input, async (home) => {
        const [first, second] = [
          bench.runCli(home, 'doctor', '--json'),
          bench.runCli(home, 'doctor', '--json'),
        ];
        for (const { file } of (await findLogs(home)).logs.slice(0, DAMAGED_LOG_COUNT))
          zeroMiddleSector(file);
        return { first, second, repair: bench.runCli(home, 'repair', '--all', '--yes') };
      }),
    );
    const first = summarizeRuns(runs.map((run) => run.first));
    // Of the two releases, the faster at opening these logs.
    const dsh = isOneLog
      ? await bench.withHome(input, (home) => bench.measureDshOpen('0.1.5', home))
      : undefined;
    const speedUp = dsh && dsh.ms / first.ms;
    const repair = summarizeRuns(runs.map((run) => run.repair));
    bench.rows.push({
      input,
      doctor: formatSeconds(first.ms),
      memory: formatAgainstMaximum(first.peakMB, 300, ' MB'),
      'DSH 0.1.5 opens it': dsh ? formatTimeAndMemory(dsh) : '-',
      'speed-up': speedUp
        ? input === 'incident'
          ? formatAgainstMinimum(speedUp, 2)
          : `${speedUp.toFixed(1)}x`
        : '-',
      'second doctor': formatSeconds(summarizeRuns(runs.map((run) => run.second)).ms),
      'logs it decodes': formatAgainstMaximum(
        Math.max(...runs.map(({ second }) => countDecodedLogs(second.stdout))),
        0,
        '',
      ),
      repair: formatTimeAndMemory(repair),
      'repair / doctor': formatAgainstMaximum(repair.ms / first.ms, 3),
    });
  }
}
