import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { yieldToEventLoop } from '../core/base/workers/iterate-with-yield.ts';
import { getErrorCode } from '../core/base/errors/system-errors.ts';
import type { Output } from './environment.ts';

/** Error codes for a pipe or socket closed by its reader, such as `head`. Windows reports `EOF`. */
const CLOSED_PIPE_CODES: ReadonlySet<unknown> = new Set(['EPIPE', 'ECONNRESET', 'EOF']);

/** On a regular file `process.stdout` ignores a short write, so a full disk would truncate the output silently. */
export function openStdout(): Output {
  if (!fstatSync(1).isFile()) return process.stdout;
  return new Writable({
    write(chunk: Buffer, _encoding, callback): void {
      try {
        writeFileSync(1, chunk);
      } catch (error) {
        return callback(error as Error);
      }
      callback();
    },
  });
}

/**
 * Records write errors of `output`, so that none aborts a run. The returned function waits for pending writes
 * and resolves to the first error, unless that is a closed pipe.
 */
export function watchWriteErrors(output: Output): () => Promise<Error | undefined> {
  let firstError: Error | undefined;
  output.on('error', (error) => (firstError ??= error));
  return async () => {
    if (output.writableLength > 0 && !output.errored)
      await new Promise((resolve) => output.write('', resolve));
    // A stream emits `error` after it has called the write callback.
    await yieldToEventLoop();
    return CLOSED_PIPE_CODES.has(getErrorCode(firstError)) ? undefined : firstError;
  };
}
