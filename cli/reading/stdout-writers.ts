import { randomUUID } from 'node:crypto';
import { open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { yieldToEventLoop } from '../../core/base/workers/iterate-with-yield.ts';
import type { ExportWriter } from '../../core/engine/conversation/export-log.ts';

/** Aborts the read. `main` reports the underlying write error, unless it is a closed pipe. */
export class StdoutError extends Error {}

/** Calls `produce`, which opens the log, passes its output to `write` and closes the log. */
export type OutputStrategy = <T>(
  stdout: Writable,
  produce: (write: ExportWriter) => Promise<T>,
) => Promise<T>;

/** Waits for `text` to be written, then yields to the event loop so that signal handlers can run. */
async function writeStdout(stdout: Writable, text: string): Promise<void> {
  await new Promise<void>((resolve, reject) => {
    stdout.write(text, (error) => (error ? reject(new StdoutError(error.message)) : resolve()));
  });
  await yieldToEventLoop();
}

export const streamOutput: OutputStrategy = (stdout, produce) => produce((text) => writeStdout(stdout, text));

/**
 * Writes to `stdout` only after `produce` has ended, so that a slow consumer such as a pager does not keep the
 * log open. The spool file is unlinked at once, so it cannot outlive the process.
 */
export const spoolOutput: OutputStrategy = async (stdout, produce) => {
  const path = join(tmpdir(), `dsh-vacuum-${randomUUID()}`);
  await using spool = await open(path, 'wx+', 0o600);
  await unlink(path);
  const result = await produce((text) => spool.appendFile(text));
  for await (const text of spool.createReadStream({ start: 0, encoding: 'utf8', autoClose: false }))
    await writeStdout(stdout, text as string);
  return result;
};
