/** Accessors and constructors for the messages inside events. */
import { filterObjects, isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import { getEventMessage } from './row.ts';

/** The value of a required name that the log does not record. */
export const UNKNOWN_NAME = 'unknown';

/** Returns the object that has a result's `toolCallId`, `isError` and `content`. */
export function getResultBody(event: LogEvent, format: FormatDefinition): JsonObject {
  const message = getEventMessage(event);
  return format.toolResult === 'message' ? message : (filterObjects(message.content)[0] ?? {});
}

export function setResultCallId(event: LogEvent, callId: string, format: FormatDefinition): void {
  toObject(getEventMessage(event).source).callId = callId;
  getResultBody(event, format).toolCallId = callId;
}

/** Returns the chunks of type `block-end` in `stream`. */
export const listBlockEnds = (stream: unknown): JsonObject[] =>
  filterObjects(stream)
    .map(({ chunk }) => toObject(chunk))
    .filter(({ type }) => type === 'block-end');

/** Converts any value to valid content blocks. Strings become text blocks; values without text are omitted. */
export function toBlocks(content: unknown): JsonObject[] {
  return (Array.isArray(content) ? content : [content]).flatMap((block: unknown): JsonObject[] => {
    if (typeof block === 'string') return [{ type: 'text', text: block }];
    if (!isObject(block)) return [];
    const type = isName(block.type) ? block.type : inferBlockType(block);
    if (type === 'tool-result') return [{ ...block, type, content: toBlocks(block.content) }];
    if (type === 'text' || type === 'reasoning')
      return [{ ...block, type, text: toJsonText(block.text ?? '') }];
    if (type !== 'tool-call') return type ? [{ ...block, type }] : [];
    const name = typeof block.name === 'string' ? block.name : UNKNOWN_NAME;
    return [{ ...block, type, name, arguments: toJsonText(block.arguments ?? {}) }];
  });
}

export const toJsonText = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

function inferBlockType(block: JsonObject): string | undefined {
  if ('text' in block) return 'text';
  if ('arguments' in block) return 'tool-call';
  if ('toolCallId' in block) return 'tool-result';
  if (isObject(block.attachment)) return 'width' in block.attachment ? 'image' : 'file';
  return undefined;
}

/** Replaces each `tool-result` block with the blocks inside it. */
export const unwrapResults = (blocks: readonly JsonObject[]): JsonObject[] =>
  blocks.flatMap((block) =>
    block.type === 'tool-result' ? unwrapResults(toBlocks(block.content)) : [block],
  );
