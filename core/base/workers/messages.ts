import type { ByteWriter } from '../bytes/byte-writer.ts';
import { abortPipe, createPipeMemory, Pipe } from './pipe.ts';
import type { TaskControl } from './control.ts';
import { yieldToEventLoop } from './iterate-with-yield.ts';

const END = -1;

/**
 * Sends each of `items` as one message of byte strings, and returns the generator's return value. `isReceiverBehind`
 * is true if the previous message is still unread.
 */
export async function sendMessages<Item, Result>(
  memory: SharedArrayBuffer,
  control: TaskControl,
  items: Generator<Item, Result>,
  getParts: (item: Item, isReceiverBehind: boolean) => readonly Buffer[],
): Promise<Result> {
  const pipe = new Pipe(memory, control);
  const sendCounts = (...counts: number[]): Promise<void> =>
    pipe.write(Buffer.from(Int32Array.from(counts).buffer));
  const [getResult, iterable] = captureReturnValue(items);
  for (const item of iterable) {
    const parts = getParts(item, pipe.hasUnreadBytes);
    await sendCounts(parts.length, ...parts.map(({ length }) => length));
    for (const part of parts) await pipe.write(part);
    // On the main thread, signal handlers and progress timers run here.
    await yieldToEventLoop();
  }
  await sendCounts(END);
  return getResult();
}

/** Yields the messages of `sendMessages`. Each is overwritten by the next. */
export function* receiveMessages(
  memory: SharedArrayBuffer,
  control: TaskControl,
  scratchBuffer: ByteWriter,
): Generator<Buffer[]> {
  const pipe = new Pipe(memory, control);
  const count = new Int32Array(1);
  const receiveCount = (): number => {
    pipe.read(Buffer.from(count.buffer));
    return count[0] as number;
  };
  for (let partCount = receiveCount(); partCount !== END; partCount = receiveCount()) {
    const lengths = Array.from({ length: partCount }, receiveCount);
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const bytes = scratchBuffer.reserve(total).subarray(0, total);
    pipe.read(bytes);
    let offset = 0;
    yield lengths.map((length) => bytes.subarray(offset, (offset += length)));
  }
}

/** Lets `consume` iterate a generator to its end, and returns the results of both. */
export function drainGenerator<Item, Produced, Consumed>(
  items: Generator<Item, Produced>,
  consume: (items: Iterable<Item>) => Consumed,
): [Produced, Consumed] {
  const [getProduced, iterable] = captureReturnValue(items);
  const consumed = consume(iterable);
  return [getProduced(), consumed];
}

/** `for … of` closes a generator on error, but discards its return value. */
function captureReturnValue<Item, Result>(items: Generator<Item, Result>): [() => Result, Iterable<Item>] {
  let result: Result | undefined;
  function* iterate(): Generator<Item> {
    result = yield* items;
  }
  return [() => result as Result, iterate()];
}

/**
 * Runs `produce` and `consume` at the ends of a new pipe. They are queued together, so they run concurrently.
 * If one fails, the pipe is aborted and the first error is thrown, not the other task's `CancelledError`.
 */
export async function runThroughPipe<Produced, Consumed>(
  produce: (pipe: SharedArrayBuffer) => Promise<Produced>,
  consume: (pipe: SharedArrayBuffer) => Promise<Consumed>,
): Promise<[Produced, Consumed]> {
  const pipe = createPipeMemory();
  const errors: unknown[] = [];
  const abortOnError = <T>(task: Promise<T>): Promise<T | undefined> =>
    task.catch((error: unknown) => {
      errors.push(error);
      abortPipe(pipe);
      return undefined;
    });
  // The consumer is always a worker, so it goes first: it starts up while the producer runs.
  const [consumed, produced] = await Promise.all([abortOnError(consume(pipe)), abortOnError(produce(pipe))]);
  if (errors.length > 0) throw errors[0];
  return [produced as Produced, consumed as Consumed];
}
