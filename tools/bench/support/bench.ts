import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { observeSessions, stopLoaders, type Release } from '../../../test/oracles/loaders.ts';
import { BUILT_CLI, createCliEnvironment } from '../../../test/support/built-cli.ts';
import { copyHome } from '../../../test/support/homes.ts';
import { getSampleHome, type Sample } from './samples.ts';

export interface Measurement {
  ms: number;
  peakMB: number;
}

export interface BenchOptions {
  seed: number;
  scale: number;
  runs: number;
  /** Default: all that a part knows. */
  inputs?: string[];
}

export const formatSeconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;

export const formatTimeAndMemory = ({ ms, peakMB }: Measurement) => `${formatSeconds(ms)}, ${peakMB} MB`;

const formatAgainstTarget = (value: number, target: number, unit: string, isMet: boolean) =>
  `${Number(value.toPrecision(3))}${unit} (${isMet ? 'meets' : 'MISSES'} ${target}${unit})`;

export const formatAgainstMinimum = (value: number, target: number, unit = 'x') =>
  formatAgainstTarget(value, target, unit, value >= target);

export const formatAgainstMaximum = (value: number, target: number, unit = 'x') =>
  formatAgainstTarget(value, target, unit, value <= target);

/** The median time and the highest peak. */
export const summarizeRuns = (runs: Measurement[]): Measurement => ({
  ms: runs.map(({ ms }) => ms).sort((a, b) => a - b)[runs.length >> 1]!,
  peakMB: Math.max(...runs.map(({ peakMB }) => peakMB)),
});

/** The argument of each benchmark in tools/bench/. */
export class Bench {
  readonly options: BenchOptions;
  /** The part's table: one object per row, keyed by heading. */
  readonly rows: Record<string, string | number>[] = [];

  constructor(options: BenchOptions) {
    this.options = options;
  }

  /** Filters `samples` by `--input`. */
  selectInputs<T extends Sample>(...samples: T[]) {
    return samples.filter((sample) => this.options.inputs?.includes(sample) ?? true);
  }

  /** Runs `use` on a fresh copy of a sample home. */
  async withHome<T>(sample: Sample, use: (home: string) => T | Promise<T>, scale = 1) {
    const home = copyHome(getSampleHome(sample, this.options.seed, scale * this.options.scale));
    // Otherwise the first fsync of a run would pay for writing the copy.
    spawnSync('sync');
    try {
      return await use(home);
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  }

  /** Runs `measure` as often as `--runs` says, one run at a time. */
  async repeat<T>(measure: () => T | Promise<T>) {
    const results: T[] = [];
    while (results.length < this.options.runs) results.push(await measure());
    return results;
  }

  /** Whole-process time and peak memory of a script. Throws unless it exits with 0. */
  runNode(script: string, ...args: string[]) {
    const started = performance.now();
    const { status, output } = spawnSync(
      process.execPath,
      ['--import', import.meta.resolve('./report-peak.js'), script, ...args],
      {
        env: createCliEnvironment(),
        stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
        encoding: 'utf8',
        maxBuffer: Infinity,
      },
    );
    const ms = performance.now() - started;
    const [, stdout, stderr, peak] = output;
    if (status !== 0) throw new Error(`${script} ${args.join(' ')} exited with ${status}:\n${stderr}`);
    return { ms, peakMB: Number(peak), stdout: stdout! };
  }

  /** The built CLI on `home`. */
  runCli(home: string, ...args: string[]) {
    return this.runNode(BUILT_CLI, ...args, '--home', home);
  }

  runBaseline(home: string) {
    return this.runNode(join(import.meta.dirname, 'baseline.js'), home);
  }

  /** How long DSH's loader, in a fresh process, takes to open the home's first session. */
  async measureDshOpen(release: Release, home: string): Promise<Measurement & { events: number }> {
    stopLoaders();
    const [{ error, openMs, peakMB, events }] = await observeSessions(release, home).finally(stopLoaders);
    if (error) throw new Error(`DSH ${release}: ${error}`);
    return { ms: openMs, peakMB, events };
  }
}
