import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { RunContext } from '../../core/transaction/guard/context.ts';
import type { FileResult } from '../../core/base/errors/records.ts';
import type { Api, JobResult, LogRef } from '../../core/app/protocol/api.ts';
import { NO_THRESHOLD_SETTINGS } from '../core/app/service/fixtures.ts';
import { createTestContext } from '../support/context.ts';
import { backdateLogs } from '../support/homes.ts';
import type { Random } from '../support/random.ts';
import { type LogState, readState, type State } from './state.ts';

/** What the user confirmed in one action. The invariants forbid every other loss. */
export interface Consent {
  /** Whether `turn` may leave the live `log`. */
  mayRemoveTurn?: (turn: string, log: LogState) => boolean;
  /** The last copy of a turn may be deleted. */
  mayDeleteTurns?: boolean;
  /** The action checks for itself which undo records and quarantine entries are gone. */
  mayRemoveOperations?: boolean;
}

type MaybePromise<T> = T | Promise<T>;

export interface Action {
  /** Relative probability. */
  weight: number;
  /** For a target that the next action is likely to remove. While it exists, this action is preferred. */
  hasTransientTarget?: (state: State) => boolean;
  /** Does nothing when the home has no suitable target. */
  perform:
    | ((testModel: TestModel) => MaybePromise<Consent | undefined>)
    | ((testModel: TestModel) => MaybePromise<void>);
}

export interface Report {
  outcome: string;
  message?: string;
  files: readonly FileResult[];
}

/** One request, through the operation that the CLI calls and, where it has an equivalent, the window's API. */
export interface Call {
  cli(context: RunContext, shouldApply: boolean): Promise<Report & { run: string }>;
  /** Resolves to null if the request was only queued. The CLI then performs it. */
  window?: (api: Api, preview: boolean) => Promise<JobResult | null>;
  /** If false, the CLI's preview stands in. Default true. */
  windowHasPreview?: boolean;
}

const summarizeFiles = ({ files }: Report) =>
  files
    .map(({ path, status, reason, undoes, laterTurns }) => ({
      path,
      status: status.replace(/^would-(.*?)e?$/, '$1ed'),
      reason,
      undoes: undoes?.map(({ id }) => id),
      laterTurns,
    }))
    .sort((a, b) => `${a.path} ${a.status}`.localeCompare(`${b.path} ${b.status}`));

/** One home under test, and what the model remembers about it. */
export class TestModel {
  home: string;
  /** The snapshot from before the current action. */
  state!: State;
  readonly random: Random;
  readonly api: Api;
  readonly trace: string[] = [];
  readonly #counts: Map<string, number>;
  /** The snapshots before and after each run that changed something, by run id. */
  readonly runs = new Map<string, { before: State; after: State }>();
  /** The bytes that a repair from parity must give, by the SHA-256 of the corrupt log. */
  readonly intactLogs = new Map<string, Buffer>();

  constructor(home: string, random: Random, api: Api, counts: Map<string, number>) {
    this.home = home;
    this.random = random;
    this.api = api;
    this.#counts = counts;
  }

  countEvent(name: string) {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  pickItem<T>(items: readonly T[]): T | undefined {
    return items.length > 0 ? this.random.pick(items) : undefined;
  }

  resolvePath(path: string) {
    return join(this.home, path);
  }

  toLogRefs(paths: string[]): LogRef[] {
    return paths.map((path) => ({ home: this.home, path }));
  }

  /** Previews `call`, performs it, and asserts that the preview changed nothing and equals the outcome. */
  async performCall(description: string, { cli, window, windowHasPreview = true }: Call) {
    const usesWindow = window !== undefined && this.random.nextBoolean(0.4);
    this.trace.push(`${usesWindow ? 'window' : 'cli'}: ${description}`);
    backdateLogs(this.home);
    const context = createTestContext(this.home, { settings: NO_THRESHOLD_SETTINGS, mayBlock: true });
    const send = async (shouldApply: boolean) => {
      if (!usesWindow || (!shouldApply && !windowHasPreview)) return cli(context, shouldApply);
      const result = await window(this.api, !shouldApply);
      return result ? { ...result, run: result.runs[0]?.run } : cli(context, shouldApply);
    };

    const preview = await send(false);
    assert.deepEqual((await readState(this.home)).digests, this.state.digests, 'the preview changed a file');
    const report = await send(true);
    for (const { path, status, reason = '', message = '' } of report.files)
      this.trace.push(`    ${path}: ${status} ${reason} ${message}`);
    assert.equal(report.outcome, 'done', report.message);
    assert.deepEqual(summarizeFiles(report), summarizeFiles(preview), 'the outcome differs from the preview');
    assert.ok(!report.files.some(({ status }) => status === 'error'), 'a log has status `error`');

    const after = await readState(this.home);
    if (report.run) this.runs.set(report.run, { before: this.state, after });
    this.countEvent(usesWindow ? 'through the window' : 'through the CLI');
    for (const { reason } of report.files) if (reason) this.countEvent(`reason ${reason}`);
    return { files: report.files as readonly FileResult[], after };
  }
}
