/** Serializes and sends a long message in parts, because a list of 20,000 rows would block the thread for 200 ms. */
import { isPlainObject } from 'es-toolkit';
import { yieldToEventLoop } from '../../base/workers/iterate-with-yield.ts';
import { CONTINUATION_PREFIX } from '../protocol/client.ts';

const SLICE_ITEMS = 20;
/** A part stays below V8's limit for a regular object, 128 KiB, so it is collected in the young generation. */
const PART_LENGTH = 32 * 1024;

/** Yields `JSON.stringify(value)` in pieces. Arrays are split only between items. */
export function* iterateJsonPieces(value: unknown): Generator<string> {
  if (Array.isArray(value) && value.length > 1) {
    for (let index = 0; index < value.length; index += SLICE_ITEMS)
      yield (index === 0 ? '[' : ',') + JSON.stringify(value.slice(index, index + SLICE_ITEMS)).slice(1, -1);
    yield ']';
  } else if (Array.isArray(value) && value.length === 1) {
    yield '[';
    yield* iterateJsonPieces(value[0]);
    yield ']';
  } else if (isPlainObject(value)) {
    yield '{';
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    for (const [index, [key, member]] of members.entries()) {
      yield `${index === 0 ? '' : ','}${JSON.stringify(key)}:`;
      yield* iterateJsonPieces(member);
    }
    yield '}';
  } else yield JSON.stringify(value ?? null);
}

/** Returns a function that sends messages in order. A short one is sent synchronously, unless it has to wait. */
export function createMessageSender(send: (text: string) => void): (message: unknown) => Promise<void> {
  let pendingCount = 0;
  let lastSent: Promise<unknown> = Promise.resolve();

  async function sendParts(message: unknown): Promise<void> {
    try {
      if (pendingCount++ > 0) await lastSent;
      let text = '';
      for (const piece of iterateJsonPieces(message)) {
        if (text.length >= PART_LENGTH) {
          send(CONTINUATION_PREFIX + text);
          text = '';
          await yieldToEventLoop();
        }
        text += piece;
      }
      send(text);
    } finally {
      pendingCount--;
    }
  }

  return (message) => {
    const sent = sendParts(message);
    lastSent = sent.catch(() => undefined);
    return sent;
  };
}
