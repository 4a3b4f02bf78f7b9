/** Shared by `show` and `export`. They read on the main thread: starting a worker takes longer than reading a page. */
import type { Command } from 'commander';
import { selectLog } from '../../core/engine/conversation/select-log.ts';
import { IN_DATABASE_WARNING } from '../../core/engine/conversation/message-labels.ts';
import { type OpenLog, openSessionLog } from '../../core/engine/conversation/open-log.ts';
import { LogError } from '../../core/base/errors/failure.ts';
import type { ExportWriter } from '../../core/engine/conversation/export-log.ts';
import type { Cli } from '../cli.ts';
import { CommandError } from '../command-error.ts';
import { ExitStatus } from '../environment.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { resolveSingleSession } from '../selection.ts';
import { pluralize } from '../terminal/text.ts';
import { spoolOutput, StdoutError, streamOutput } from './stdout-writers.ts';

export type ReadingOptions = CommonOptions;

export const addReadingOptions = (command: Command): Command =>
  addOptions(command, 'home', 'session', 'json');

/** Windows cannot replace an open file, so a stalled stdout would block a vacuum in another process. */
const writeOutput = process.platform === 'win32' ? spoolOutput : streamOutput;

export interface ReadOutcome {
  /** Number of messages of kind `damage` in the output. */
  readonly damageCount: number;
  /** Printed on stderr after the output. */
  readonly note?: string;
}

/** Opens the session's log, calls `readLog` with a writer for stdout, and sets the exit status. */
export async function readSession(
  cli: Cli,
  options: ReadingOptions,
  readLog: (log: OpenLog, write: ExportWriter) => Promise<ReadOutcome>,
): Promise<void> {
  const { signal, stdout } = cli.environment;
  const home = cli.resolveHome(options);
  const session = await cli.readHome(options, (context) => resolveSingleSession(context, options));
  const { log, alternativeLogs } = await selectLog(home, session);
  for (const alternativeLog of alternativeLogs) cli.warn(`Reading ${log.path}, not ${alternativeLog.path}.`);
  try {
    const { damageCount, note } = await writeOutput(stdout, async (write) => {
      using openLog = openSessionLog({ home, path: log.path }, () => signal.throwIfAborted());
      return await readLog(openLog, write);
    });
    if (note && !options.quiet) cli.warn(note);
    if (damageCount === 0) return;
    cli.warn(
      `${pluralize(damageCount, 'part')} of the log could not be read. Run "dsh-vacuum doctor" to see why.`,
    );
    cli.exitStatus = ExitStatus.failed;
  } catch (error) {
    if (signal.aborted) cli.exitStatus = ExitStatus.interrupted;
    else if (error instanceof LogError)
      throw new CommandError(`${log.path}: ${error.message}`, { cause: error });
    else if (!(error instanceof StdoutError)) throw error;
  } finally {
    // Printed last, so that a long conversation does not scroll it off the screen.
    if (log.inDatabase) cli.warn(IN_DATABASE_WARNING);
  }
}
