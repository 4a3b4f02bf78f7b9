/** Checks the shape of one event's payload. */
import { isCount, isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import {
  countPackedFragments,
  getSurfaceMessage,
  isDshEvent,
  type LogEvent,
  STREAM_EVENTS,
} from '../../../dsh/format/events.ts';
import { isUnknownChunk, isUnknownRecord } from '../../../dsh/format/unknown-content.ts';
import { CHUNK } from './row.ts';

const isString = (value: unknown): value is string => typeof value === 'string';

const isUsage = (usage: unknown): boolean =>
  isObject(usage) && typeof usage.inputTokens === 'number' && typeof usage.outputTokens === 'number';

export const hasBadUsage = ({ type, data }: JsonObject | LogEvent): boolean =>
  type === 'assistant/message' && toObject(data).usage !== undefined && !isUsage(toObject(data).usage);

function isChunk(chunk: unknown): boolean {
  if (!isObject(chunk)) return false;
  if (chunk.type === 'usage') return isUsage(chunk.usage);
  if (chunk.type === 'finish') return isObject(chunk.reason);
  if (!isCount(chunk.index)) return false;
  if (chunk.type === 'block-start') return isString(chunk.blockType);
  if (chunk.type === 'block-end') return isBlock(chunk.block) && isString(toObject(chunk.block).type);
  if (chunk.type === 'tool-call-delta') return isString(chunk.id) && isString(chunk.argumentsDelta);
  return (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta') && isString(chunk.text);
}

export const isStreamRecord = (record: unknown): boolean =>
  isUnknownRecord(record) ||
  (isObject(record) &&
    (record.type === 'chunk'
      ? Number.isSafeInteger(record.time) && isChunk(record.chunk)
      : Number.isSafeInteger(record.time0) && countPackedFragments(record.type, record) !== undefined));

export const hasStream = ({ type }: JsonObject | LogEvent, format: FormatDefinition): boolean =>
  format.fragments === 'streams' && STREAM_EVENTS.has(type as string);

const isBlock = (block: unknown): boolean => {
  if (!isObject(block) || !isName(block.type)) return false;
  if (block.type === 'text' || block.type === 'reasoning') return isString(block.text);
  if (block.type === 'tool-call') return isString(block.name) && isString(block.arguments);
  return block.type !== 'tool-result' || (Array.isArray(block.content) && block.content.every(isBlock));
};

/** Describes a payload that DSH's loader accepts but that makes its statistics or token meter throw. */
export function findShapeProblem(row: JsonObject, format: FormatDefinition): string | undefined {
  const data = toObject(row.data);
  if (!isObject(row.data) && isDshEvent(row.type)) return 'has no data object';
  if (row.type === CHUNK)
    return isChunk(data.chunk) || isUnknownChunk(data.chunk) ? undefined : 'has a malformed chunk';
  if (hasStream(row, format) && !(Array.isArray(data.stream) && data.stream.every(isStreamRecord))) {
    return 'has a malformed stream';
  }
  if (hasBadUsage(row)) return 'has malformed token counts';
  if (!format.surfaceRoles.has(row.type as string)) return undefined;
  const { content } = toObject(getSurfaceMessage(row as unknown as LogEvent));
  return !Array.isArray(content) || content.every(isBlock) ? undefined : 'has a malformed content block';
}

/** Events whose payload no loader reads. */
const UNREAD_PAYLOAD_PATTERN = /^(approval|permission|sandbox)\//;

/** Whether the releases that write v4 open a log of v3 or later although `row` has a malformed payload. */
export function isPayloadTolerated(row: JsonObject, format: FormatDefinition): boolean {
  const { type, data } = row;
  if (!isObject(data)) return UNREAD_PAYLOAD_PATTERN.test(type as string);
  if (type === 'system/message' || type === 'developer/message') return false;
  if (hasStream(row, format) && !Array.isArray(data.stream)) return false;
  const { content = [] } = toObject(findMessage(row as unknown as LogEvent, format));
  const isAccepted = (block: unknown): boolean => isBlock(block) || toObject(block).type === 'text';
  const hasAcceptedBlocks = Array.isArray(content) && content.every(isAccepted);
  // The migration checks the type of every block and the token counts. The v4 loader reads only the blocks of a reply.
  return format.version < 4
    ? hasAcceptedBlocks && !hasBadUsage(row)
    : hasAcceptedBlocks || type !== 'assistant/message';
}

/** Returns the message of a surface event, or undefined if `event` has none. */
export function findMessage(event: LogEvent, format: FormatDefinition): JsonObject | undefined {
  const message = getSurfaceMessage(event);
  return format.surfaceRoles.has(event.type) && isObject(message) ? message : undefined;
}
