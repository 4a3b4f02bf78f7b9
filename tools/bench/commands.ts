/** Whole-process time and peak memory of every command, run in sequence on one copy of each home. */
import { join } from 'node:path';
import { findLogs } from '../../core/dsh/home/logs.ts';
import { createTempDirectory } from '../../test/support/homes.ts';
import { type Bench, formatTimeAndMemory, summarizeRuns } from './support/bench.ts';

async function measureCommands(bench: Bench, home: string) {
  const { logs } = await findLogs(home);
  const [largestId, smallestId] = [logs[0]!.id, logs.at(-1)!.id];
  const directory = createTempDirectory();
  const commands = {
    'list, first': ['list'],
    'list, repeated': ['list'],
    search: ['search', 'the'],
    'show, largest': ['show', largestId],
    'export, largest': ['export', largestId, '--output', join(directory, 'export.md')],
    usage: ['usage'],
    'scan, first': ['scan'],
    'scan, repeated': ['scan'],
    'doctor, first': ['doctor'],
    'doctor, repeated': ['doctor'],
    'repair, no damage': ['repair', '--all', '--yes'],
    'clean, preview': ['clean', '--all', '--dry-run'],
    'prune, preview': ['prune', '--dry-run'],
    'vacuum, first': ['vacuum', '--all', '--yes'],
    'vacuum, repeated': ['vacuum', '--all', '--yes'],
    kept: ['kept'],
    'forget, preview': ['forget', '--all', '--dry-run'],
    'restore, all': ['restore', '--all', '--yes'],
    'move, largest': ['move', largestId, '--to', directory, '--yes'],
    'quarantine, smallest': ['quarantine', smallestId, '--yes'],
    'delete, largest': ['delete', largestId, '--yes'],
    trash: ['trash'],
    'trash --empty': ['trash', '--empty', '--yes'],
  };
  return new Map(
    Object.entries(commands).map(([name, args]) => {
      const { ms, peakMB } = bench.runCli(home, ...args);
      return [name, { ms, peakMB }];
    }),
  );
}

export default async function (bench: Bench) {
  const rowsByCommand = new Map<string, Bench['rows'][number]>();
  const inputs = bench.selectInputs('20 v4 sessions', 'v4 home', '2000 v4 sessions', '20000 v4 sessions');
  for (const input of inputs) {
    const runs = await bench.repeat(() => bench.withHome(input, (home) => measureCommands(bench, home)));
    for (const command of runs[0]!.keys()) {
      const measurement = summarizeRuns(runs.map((run) => run.get(command)!));
      rowsByCommand.getOrInsert(command, { command })[input] = formatTimeAndMemory(measurement);
    }
  }
  bench.rows.push(...rowsByCommand.values());
}
