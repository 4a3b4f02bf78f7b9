/** `search` beside exporting each session to `grep`. The baseline is extrapolated from `SAMPLE_SIZE` sessions. */
import { spawnSync } from 'node:child_process';
import {
  type Bench,
  formatAgainstMinimum,
  formatSeconds,
  formatTimeAndMemory,
  summarizeRuns,
} from './support/bench.ts';
import { getLargeHome } from './support/large-home.ts';

const SAMPLE_SIZE = 20;
const QUERIES = { 'no match': 'connection refused', 'matches everywhere': 'e' };

/** The mean time to export one session and search the output. */
function measureExportToGrep(bench: Bench, home: string, ids: string[], query: string) {
  const started = performance.now();
  for (const id of ids) {
    const input = bench.runCli(home, 'export', '--session', id).stdout;
    const { status } = spawnSync('grep', ['-ciF', query], { input });
    if (status !== 0 && status !== 1) throw new Error(`grep exited with ${status}`);
  }
  return (performance.now() - started) / ids.length;
}

export default async function (bench: Bench) {
  const { seed, scale } = bench.options;
  for (const input of bench.selectInputs('2000 v4 sessions', '20000 v4 sessions')) {
    const sessionCount = Math.ceil(parseInt(input) * scale);
    const home = getLargeHome(sessionCount, seed);
    // The sample is exported from a home of its own, because `export` first lists the home, which would inflate it.
    const sampleHome = getLargeHome(SAMPLE_SIZE, seed);
    const ids = bench.runCli(sampleHome, 'list', '--quiet').stdout.trim().split('\n');
    for (const [name, query] of Object.entries(QUERIES)) {
      const baselineMs = sessionCount * measureExportToGrep(bench, sampleHome, ids, query);
      const search = summarizeRuns(await bench.repeat(() => bench.runCli(home, 'search', query)));
      bench.rows.push({
        sessions: sessionCount,
        query: name,
        search: formatTimeAndMemory(search),
        'per session': `${(search.ms / sessionCount).toFixed(2)} ms`,
        [`export to grep, extrapolated from ${SAMPLE_SIZE}`]: formatSeconds(baselineMs),
        speedup: formatAgainstMinimum(baselineMs / search.ms, 3),
      });
    }
  }
}
