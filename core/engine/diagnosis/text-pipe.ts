/** Lets one thread generate text ahead of another, which can always generate the same text itself. */
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { CancelledError, type TaskControl } from '../../base/workers/control.ts';
import { receiveMessages, sendMessages } from '../../base/workers/messages.ts';
import { abortPipe } from '../../base/workers/pipe.ts';

export interface PipeEnd {
  readonly pipe: SharedArrayBuffer;
  readonly control: TaskControl;
}

export interface KeyedText {
  /** JSON data that determines the text. The receiver uses the text only if its own key is equal. */
  readonly key: unknown;
  readonly generateBlocks: () => Iterable<Buffer>;
}

/** Ends a text. Blocks that are empty are not sent. */
const END_OF_TEXT = Buffer.alloc(0);

/** Sends the key, the blocks and `END_OF_TEXT` for each of `texts`. An error in `texts` only ends the messages. */
export async function sendTexts({ pipe, control }: PipeEnd, texts: Iterable<KeyedText>): Promise<void> {
  function* generateMessages(): Generator<Buffer, void> {
    try {
      for (const { key, generateBlocks } of texts) {
        yield Buffer.from(JSON.stringify(key));
        for (const block of generateBlocks()) if (block.length > 0) yield block;
        yield END_OF_TEXT;
      }
    } catch {
      // Errors do not cross the pipe. The receiver generates the text again, which raises the same one.
    }
  }
  try {
    await sendMessages(pipe, control, generateMessages(), (message) => [message]);
  } catch (error) {
    // The receiver aborts the pipe when it needs no more text.
    if (!(error instanceof CancelledError)) throw error;
  }
}

/** Disposing it aborts the pipe, so that the sender stops. */
export class TextReceiver {
  readonly #pipe: SharedArrayBuffer;
  readonly #lease = new BufferLease();
  readonly #messages: Generator<Buffer[]>;
  /** False within a text, and for good once a text was abandoned or did not match. */
  #isAtKey = true;

  constructor({ pipe, control }: PipeEnd) {
    this.#pipe = pipe;
    this.#messages = receiveMessages(pipe, control, this.#lease.acquireWriter());
  }

  /** Yields `text` from the pipe if it is the next one there, and generates whatever the pipe does not deliver. */
  *readBlocks({ key, generateBlocks }: KeyedText): Generator<Buffer, void> {
    const wasAtKey = this.#isAtKey;
    this.#isAtKey = false;
    let receivedBytes = 0;
    if (wasAtKey && this.#receiveMessage()?.toString() === JSON.stringify(key)) {
      for (let block; (block = this.#receiveMessage()); receivedBytes += block.length) {
        if (block.length === 0) return void (this.#isAtKey = true);
        yield block;
      }
    }
    yield* skipBytes(generateBlocks(), receivedBytes);
  }

  [Symbol.dispose](): void {
    abortPipe(this.#pipe);
    this.#lease[Symbol.dispose]();
  }

  /** Undefined after the last message. */
  #receiveMessage(): Buffer | undefined {
    const step = this.#messages.next();
    return step.done ? undefined : step.value[0];
  }
}

function* skipBytes(blocks: Iterable<Buffer>, count: number): Generator<Buffer, void> {
  for (const block of blocks) {
    if (block.length > count) yield block.subarray(Math.max(0, count));
    count -= block.length;
  }
}
