import { runThroughPipe } from './messages.ts';
import type { TaskRunner } from './pool.ts';
import type { Task } from './task.ts';

/** The names of the tasks in `Module` that accept `Input` and return `Output`. */
type TaskName<Module, Input, Output> = keyof Module &
  string &
  { [Name in keyof Module]: Module[Name] extends Task<Input, Output> ? Name : never }[keyof Module];

type Result<Module, Name extends keyof Module> =
  Module[Name] extends Task<never, infer Output> ? Output : never;

type PipedInput<Input> = Input & { readonly pipe: SharedArrayBuffer };

/**
 * Runs the `whole` task or, with `usePipeline`, the `producer` and `consumer` tasks on two threads joined by a pipe.
 * Resolves to `[producerResult, consumerResult]` either way. `runInline` runs `whole` or `producer` on this thread.
 */
export function runPipedTask<
  Module,
  Input extends object,
  Producer extends TaskName<Module, PipedInput<Input>, unknown>,
  Consumer extends TaskName<Module, PipedInput<Input>, unknown>,
>(
  runTask: TaskRunner<Module>,
  names: {
    whole: NoInfer<TaskName<Module, Input, [Result<Module, Producer>, Result<Module, Consumer>]>>;
    producer: Producer;
    consumer: Consumer;
  },
  input: Input,
  { usePipeline, runInline }: { readonly usePipeline: boolean; readonly runInline?: boolean },
): Promise<[Result<Module, Producer>, Result<Module, Consumer>]> {
  // The type of `names` has already checked each task's input and output.
  const runNamedTask = runTask as unknown as (
    name: string,
    input: object,
    runInline?: boolean,
  ) => Promise<never>;
  if (!usePipeline) return runNamedTask(names.whole, input, runInline);
  return runThroughPipe(
    (pipe) => runNamedTask(names.producer, { ...input, pipe }, runInline),
    (pipe) => runNamedTask(names.consumer, { ...input, pipe }),
  );
}
