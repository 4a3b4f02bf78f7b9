/** Peak memory of each command on a log, and on one ten times larger. */
import { join } from 'node:path';
import { findLogs } from '../../core/dsh/home/logs.ts';
import { formatAgainstMaximum, type Bench } from './support/bench.ts';

async function measurePeakMemory(bench: Bench, home: string) {
  const session = ['--session', (await findLogs(home)).logs[0]!.id];
  const commands = {
    scan: [],
    doctor: [],
    show: session,
    export: [...session, '--format', 'md', '--output', join(home, 'export.md')],
    vacuum: ['--all', '--yes'],
    restore: ['--all', '--yes'],
  };
  return new Map(
    Object.entries(commands).map(([name, args]) => [name, bench.runCli(home, name, ...args).peakMB]),
  );
}

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('v4 home', 'incident', 'tool-heavy')) {
    const scale = { 'v4 home': 0.3, incident: 0.1, 'tool-heavy': 1 }[input];
    const smaller = await bench.withHome(input, (home) => measurePeakMemory(bench, home), scale);
    const larger = await bench.withHome(input, (home) => measurePeakMemory(bench, home), 10 * scale);
    for (const [command, peakMB] of smaller) {
      bench.rows.push({
        input: `${input} x${scale}`,
        command,
        peak: `${peakMB} MB`,
        'ten times larger': formatAgainstMaximum(larger.get(command)!, 300, ' MB'),
        growth: formatAgainstMaximum(larger.get(command)! / peakMB, 1.5),
      });
    }
  }
}
