import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { getFragmentText } from '../../dsh/format/events.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { forEachLine } from '../../dsh/log/line-blocks.ts';
import { type JsonObject, toObject } from '../../base/bytes/json.ts';
import { assertWithinLineLimit } from '../../dsh/log/limit-checks.ts';
import { toName, toTimestamp } from './messages.ts';
import type { Block, Message } from './types.ts';

const MAX_UNPARSED_BYTES = 4 * MiB;
/** Estimated bytes of memory for a block, excluding its text. */
const BLOCK_OVERHEAD = 256;

const BLOCK_TYPES = new Map<unknown, 'text' | 'reasoning' | 'tool-call'>(
  (['text', 'reasoning', 'tool-call'] as const).flatMap((type) => [
    [`${type}-delta`, type],
    [`${type}-chunks`, type],
  ]),
);

interface PartialBlock {
  readonly type: 'text' | 'reasoning' | 'tool-call';
  readonly index: number;
  callId: string;
  name: string;
  text: string;
}

/**
 * Buffers the fragment rows of one reply. Nearly every attempt is followed by its complete message, so the rows
 * are parsed only if they turn out to be the only copy of the text.
 */
export class ReplyBuffer {
  readonly #parseLine: (line: Buffer) => unknown;
  readonly #unparsed = new ByteWriter();
  readonly #blocks = new Map<string, PartialBlock>();
  #time: number | null = null;
  #size = 0;
  /** `finished` may still get its message; `abandoned` is an `assistant/attempt`, which never does. */
  state: 'none' | 'streaming' | 'finished' | 'abandoned' = 'none';

  constructor(parseLine: (line: Buffer) => unknown) {
    this.#parseLine = parseLine;
  }

  addFragment(bytes: Buffer, start: number, end: number): void {
    this.#unparsed.writeBytes(bytes, start, end);
    if (this.#unparsed.length > MAX_UNPARSED_BYTES) this.#parseBufferedRows();
  }

  clear(): void {
    this.#unparsed.length = this.#size = 0;
    this.#blocks.clear();
    this.#time = null;
    this.state = 'none';
  }

  /** Ends the attempt and returns it as an unfinished message, or undefined if it has no content. */
  takeMessage(): Message | undefined {
    if (this.state === 'none') return undefined;
    this.#parseBufferedRows();
    const time = this.#time;
    const blocks = [...this.#blocks.values()]
      .filter(({ text, name }) => text !== '' || name !== '')
      .sort((a, b) => a.index - b.index)
      .map(({ type, callId, name, text }): Block =>
        type === 'tool-call' ? { type, callId, name, text } : { type, text },
      );
    this.clear();
    return blocks.length > 0 ? { kind: 'assistant', time, state: 'unfinished', blocks } : undefined;
  }

  #parseBufferedRows(): void {
    const lines = this.#unparsed.getView();
    forEachLine(lines, (start, end) => {
      const row = toObject(this.#parseLine(lines.subarray(start, end)));
      const data = toObject(row.data);
      const records = Array.isArray(data.stream) ? data.stream : [{ ...row, ...data }];
      for (const record of records) this.#appendRecord(toObject(record));
    });
    this.#unparsed.length = 0;
  }

  /** `record` is an element of `data.stream`, or a fragment row merged with its `data`, which has the same fields. */
  #appendRecord(record: JsonObject): void {
    this.#time ??= toTimestamp(record.time ?? record.time0);
    const delta = toObject(record.chunk ?? record);
    const type = BLOCK_TYPES.get(delta.type);
    if (!type || typeof delta.index !== 'number') return;
    const text = getFragmentText(delta.type, delta);

    const key = `${delta.index} ${type}`;
    const block = this.#blocks.get(key) ?? { type, index: delta.index, callId: '', name: '', text: '' };
    this.#size += text.length + (this.#blocks.has(key) ? 0 : BLOCK_OVERHEAD);
    assertWithinLineLimit(this.#size, 'a reply');
    block.callId ||= toName(delta.id);
    block.name ||= toName(delta.name);
    block.text += text;
    this.#blocks.set(key, block);
  }
}
