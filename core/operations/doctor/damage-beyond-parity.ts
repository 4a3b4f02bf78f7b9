import type { LogEntry } from '../../dsh/home/logs.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { LogAnalyzer } from './log-analyzer.ts';

/** The paths of those `logs` that are unreadable, or have damage that their parity cannot rebuild. Uses no cached result. */
export async function findDamageBeyondParity(run: Run, logs: readonly LogEntry[]): Promise<Set<string>> {
  const paths = new Set(logs.map(({ path }) => path));
  for (const { log, findings } of await new LogAnalyzer(run).analyzeLogs(logs, () => false))
    if (findings.every(({ severity, remedy }) => severity !== 'damage' || remedy === 'rebuild'))
      paths.delete(log.path);
  return paths;
}
