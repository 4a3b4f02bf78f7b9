import { type Failure, toFailure, UsageError } from '../errors/failure.ts';
import { CancelledError } from './control.ts';

/** An error loses its class between threads, so a task returns its outcome as data. */
export type TaskOutcome<Output> =
  | { value: Output }
  /** `cause` is the original exception of an `internal-error`. Structured cloning preserves its stack. */
  | { failure: Failure; cause?: unknown }
  | { usage: string }
  | { cancelled: true };

export type Task<Input, Output> = (input: Input) => Promise<TaskOutcome<Output>>;

/** Wraps `run` for export from a `*.worker.ts` module. */
export function defineTask<Input, Output>(
  run: (input: Input) => Output | Promise<Output>,
): Task<Input, Output> {
  return async (input) => {
    try {
      return { value: await run(input) };
    } catch (error) {
      if (error instanceof CancelledError) return { cancelled: true };
      if (error instanceof UsageError) return { usage: error.message };
      const failure = toFailure(error);
      return failure.reason === 'internal-error' ? { failure, cause: error } : { failure };
    }
  };
}
