import { stringifySafeJson } from '../core/engine/conversation/escape-controls.ts';
import { getErrorMessage } from '../core/base/errors/system-errors.ts';
import { getDefaultHome, resolveHome } from '../core/dsh/home/homes.ts';
import type { RunContext } from '../core/transaction/guard/context.ts';
import type { InaccessibleEntry } from '../core/dsh/home/logs.ts';
import type { ReadContext } from '../core/engine/conversation/sessions/batches.ts';
import type { Selection } from '../core/dsh/home/select.ts';
import { UsageError } from '../core/base/errors/failure.ts';
import type { FileResult, RunReport } from '../core/base/errors/records.ts';
import { isChange } from '../core/store/run-log/results.ts';
import { getSettingsDirectory } from '../core/store/settings/locations.ts';
import type { Settings } from '../core/store/settings/schema.ts';
import { openSettingsStore } from '../core/store/settings/store.ts';
import { CommandError } from './command-error.ts';
import { type CliEnvironment, ExitStatus } from './environment.ts';
import type { CommonOptions } from './options.ts';
import { NO_MATCH_MESSAGE, resolveSelection, type SelectorScope } from './selection.ts';
import { getSessionFilter } from './selectors.ts';
import { askConfirmation } from './terminal/confirm.ts';
import { ProgressLine } from './terminal/progress.ts';
import { sanitizeTerminalText } from './terminal/text.ts';

export type RunRequest = Selection & {
  readonly shouldApply: boolean;
  /** Ids of the operations to undo, as listed in the preview that the user confirmed. */
  readonly operations?: readonly string[];
};

/** Runs a command's operation and formats its report for the terminal. */
export interface CliOperation<Result extends FileResult> {
  /** Defaults to `home`. */
  readonly selectorScope?: SelectorScope;
  run(context: RunContext, request: RunRequest): Promise<RunReport<Result>>;
  /** Returns sanitized lines. */
  formatReport(report: RunReport<Result>): Promise<readonly string[]>;
}

export interface MutatingOperation<Result extends FileResult> extends CliOperation<Result> {
  /** Returns the confirmation prompt shown after the dry run, such as "Vacuum 3 logs?". */
  formatQuestion(preview: RunReport<Result>): string;
}

/** State and behaviour shared by all commands: home, settings, output, confirmation and exit status. */
export class Cli {
  readonly environment: CliEnvironment;
  readonly progress: ProgressLine;
  exitStatus: number = ExitStatus.done;

  constructor(environment: CliEnvironment) {
    this.environment = environment;
    this.progress = new ProgressLine(environment.stderr);
  }

  /** Writes `lines` to stdout. The caller must have sanitized them. */
  print(lines: readonly string[]): void {
    this.progress.clear();
    if (lines.length > 0) this.environment.stdout.write(`${lines.join('\n')}\n`);
  }

  printJson(value: unknown): void {
    this.printJsonLines([value]);
  }

  printJsonLines(values: readonly unknown[]): void {
    this.print(values.map((value) => stringifySafeJson(value)));
  }

  /** Warns that `entry` was left out. An unsupported store is not a failure. */
  reportInaccessibleEntry({ path, status, message }: InaccessibleEntry): void {
    this.warn(`${path} is left out: ${message}`);
    if (status !== 'unsupported') this.exitStatus = ExitStatus.failed;
  }

  warn(message: string): void {
    this.progress.clear();
    this.environment.stderr.write(`${sanitizeTerminalText(message)}\n`);
  }

  resolveHome({ home }: CommonOptions): string {
    try {
      return home === undefined
        ? getDefaultHome(this.environment.env)
        : resolveHome(home, this.environment.env);
    } catch (error) {
      throw new UsageError(getErrorMessage(error));
    }
  }

  /** Calls `read`, showing its progress. For a command that is not an operation, and so has no run log entry. */
  async readHome<Result>(
    options: CommonOptions,
    read: (context: ReadContext) => Promise<Result>,
  ): Promise<Result> {
    return read({
      home: this.resolveHome(options),
      signal: this.environment.signal,
      mayBlock: true,
      onProgress: options.quiet ? undefined : (current) => this.progress.show(current),
    }).finally(() => this.progress.clear());
  }

  /** Operations get their selection in the request. Other commands call this. */
  resolveSelection(options: CommonOptions, scope: SelectorScope = 'home'): Promise<Selection> {
    return this.readHome(options, (context) => resolveSelection(context, options, scope));
  }

  /** Runs `operation` with `shouldApply: false` and no confirmation prompt. */
  async runReadOnly<Result extends FileResult>(
    options: CommonOptions,
    operation: CliOperation<Result>,
  ): Promise<RunReport<Result>> {
    return this.#runOperation(options, operation, await this.#readSettings(false), { shouldApply: false });
  }

  /**
   * With `--yes`, applies `operation`. Otherwise does a dry run and, on a terminal, prompts to apply exactly the
   * changes that it listed.
   */
  async runMutating<Result extends FileResult>(
    options: CommonOptions,
    operation: MutatingOperation<Result>,
  ): Promise<void> {
    const shouldApply = Boolean(options.yes);
    const isInteractive = Boolean(this.environment.stdout.isTTY && this.environment.stdin.isTTY);
    const shouldPrompt = isInteractive && !shouldApply && !options.json && !options.dryRun;
    const settings = await this.#readSettings(shouldApply || shouldPrompt);
    const report = await this.#runOperation(options, operation, settings, { shouldApply });
    if (shouldApply || report.outcome !== 'done' || report.totals.changed === 0) return;
    if (options.quiet && !shouldPrompt) return;
    if (options.dryRun) return this.warn('This was a dry run. Nothing was changed.');
    if (!shouldPrompt) return this.warn('This was a dry run. Add --yes to apply the changes.');
    if (!(await askConfirmation(operation.formatQuestion(report), this.environment)))
      return this.warn('Nothing was changed.');
    const previewedFiles = report.files.filter(isChange);
    const operations = previewedFiles.flatMap(({ undoes = [] }) => undoes.map(({ id }) => id));
    const confirmedSelection =
      operations.length > 0 ? { operations } : { paths: previewedFiles.map(({ path }) => path) };
    // The selectors stay in force, so a session that has stopped matching since the preview is left out.
    await this.#runOperation({ ...options, session: undefined }, operation, settings, {
      shouldApply: true,
      ...confirmedSelection,
    });
  }

  async #readSettings(isForWrite: boolean): Promise<Settings> {
    const store = openSettingsStore({ directory: getSettingsDirectory(this.environment.env) });
    const { settings, problem, unknownKeys } = await store.read();
    if (unknownKeys.length > 0)
      this.warn(`${store.path} has unknown settings, which are ignored: ${unknownKeys.join(', ')}`);
    // The defaults may be less safe than the user's settings, such as `keepOriginal: true`.
    if (problem && isForWrite)
      throw new CommandError(`${problem.message} No log is changed while the settings are invalid.`);
    if (problem) this.warn(problem.message);
    return settings;
  }

  async #runOperation<Result extends FileResult>(
    options: CommonOptions,
    operation: CliOperation<Result>,
    settings: Settings,
    request: RunRequest,
  ): Promise<RunReport<Result>> {
    const { env, listProcesses, signal } = this.environment;
    const { json, quiet } = options;
    const context: RunContext = {
      home: this.resolveHome(options),
      settings,
      env,
      trigger: 'cli',
      listProcesses,
      now: Date.now,
      mayBlock: true,
      signal,
      shouldWaitForDsh: options.wait,
      onWait: quiet ? undefined : (message) => this.warn(message),
      onProgress: quiet ? undefined : (current) => this.progress.show(current),
      onRecord: json ? (record) => this.printJson(record) : undefined,
    };
    // A session may be used during the wait, so the selectors are evaluated after it.
    if (request.shouldApply && options.wait && getSessionFilter(options))
      await (await import('../core/operations/runner/wait-for-dsh.ts')).waitForDshExit(context);
    const selection = await this.resolveSelection(options, operation.selectorScope);
    const report = await operation
      .run(context, { ...selection, ...request })
      .finally(() => this.progress.clear());
    if (!json && shouldPrintReport(report, options)) {
      const hasNoMatch = selection.matchingDirectories?.size === 0 && report.files.length === 0;
      this.print(hasNoMatch ? [NO_MATCH_MESSAGE] : await operation.formatReport(report));
    }
    if (report.message) this.warn(report.message);
    if (report.runLogProblem) this.warn(`The run log could not be written: ${report.runLogProblem}`);
    this.exitStatus = Math.max(this.exitStatus, getExitStatus(report));
    return report;
  }
}

const shouldPrintReport = ({ outcome, files, totals }: RunReport, { quiet }: CommonOptions): boolean =>
  quiet ? totals.changed + totals.failed > 0 : outcome === 'done' || files.length > 0;

function getExitStatus({ outcome, totals }: RunReport): number {
  if (outcome === 'dsh-running') return ExitStatus.dshRunning;
  if (outcome === 'cancelled') return ExitStatus.interrupted;
  return outcome === 'done' && totals.failed === 0 ? ExitStatus.done : ExitStatus.failed;
}
