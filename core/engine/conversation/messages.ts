/** Converts rows to messages by their shape, not by the format version, because a damaged log may have no header. */
import { encodeAscii } from '../../base/bytes/ascii.ts';
import { isCount, isObject, type JsonObject, toObject, toText } from '../../base/bytes/json.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { CallTable } from './event-messages.ts';
import type { Block, Message, Usage } from './types.ts';

const MAX_NAME_LENGTH = 500;
const SOURCE_SEQS_KEY = encodeAscii(',"sourceEventSeqs":[');

export const toName = (value: unknown): string => toText(value).slice(0, MAX_NAME_LENGTH);
/** Returns null unless `value` is in the range of `Date`. */
export const toTimestamp = (value: unknown): number | null => (isCount(value) && value < 8e15 ? value : null);

const toCount = (value: unknown): number => (isCount(value) ? value : 0);
export const createTextBlocks = (text: string): Block[] => (text ? [{ type: 'text', text }] : []);

export const createDamageMessage = (text: string): Message => ({
  kind: 'damage',
  time: null,
  blocks: createTextBlocks(text),
});

/** Returns the parsed row, or an error message if `line` cannot be parsed. */
export function readRow(line: Buffer): JsonObject | string {
  try {
    return parseRow(line, 0, line.length) ?? 'A row is not valid JSON.';
  } catch (error) {
    if (error instanceof LogError) return `A row cannot be read: ${error.message}.`;
    throw error;
  }
}

/** Parses a line whose `surfaceOp` is `append`. */
export function parseMessageLine(line: Buffer, calls: CallTable): Message {
  // In v0, `sourceEventSeqs` lists every fragment of the reply and dominates parse time, so it is skipped.
  const sourceSeqsOffset = line.lastIndexOf(SOURCE_SEQS_KEY);
  const rowWithoutSeqs =
    sourceSeqsOffset > 0 && readRow(Buffer.concat([line.subarray(0, sourceSeqsOffset), encodeAscii('}')]));
  const row = isObject(rowWithoutSeqs) && rowWithoutSeqs.data ? rowWithoutSeqs : readRow(line);
  return typeof row === 'string' ? createDamageMessage(row) : convertRowToMessage(row, calls);
}

export function convertRowToMessage(row: JsonObject, calls: CallTable): Message {
  const time = toTimestamp(row.time);
  const data = toObject(row.data);
  // In user messages, and in all messages of early DSH releases, `data` is the message itself.
  const message = isObject(data.message) ? data.message : data;
  const source = toObject(message.source ?? message.provenance);

  if (row.type === 'tool/result') {
    const callId = toName(source.callId ?? data.callId);
    const firstBlock = toObject(Array.isArray(message.content) && message.content[0]);
    const { content, isError } = firstBlock.type === 'tool-result' ? firstBlock : message;
    const name = calls.get(callId)?.name;
    const call = { callId, ...(name && { name }) };
    return { kind: 'tool-result', time, ...call, isError: isError === true, blocks: toBlocks(content) };
  }
  const blocks = toBlocks(message.content);
  if (row.type === 'assistant/message') {
    const model = toName(source.model);
    return {
      kind: 'assistant',
      time,
      state: data.interrupted ? 'stopped' : 'complete',
      ...(model && { model }),
      ...(isObject(data.usage) && { usage: toUsage(data.usage) }),
      blocks,
    };
  }
  if (source.kind === 'user') return { kind: 'user', time, blocks };
  return { kind: 'context', time, source: toName(source.plugin ?? source.kind), blocks };
}

/** Returns undefined unless the `replace` row is a compaction. `summary` is the data of the last summary event. */
export function createCompactionMessage(
  row: JsonObject,
  summary: JsonObject | undefined,
): Message | undefined {
  const { source, content } = toObject(row.data);
  const { kind, plugin, compactionId } = toObject(source);
  if (kind !== 'compact-checkpoint' && !(kind === 'plugin' && plugin === 'compact')) return undefined;
  const summaryContent = summary && summary.compactionId === compactionId ? summary.summary : content;
  return { kind: 'compaction', time: toTimestamp(row.time), blocks: toBlocks(summaryContent) };
}

/** Returns undefined for a turn that completed normally. */
export function createTurnEndMessage(row: JsonObject): Message | undefined {
  const reason = toObject(toObject(row.data).reason);
  if (reason.kind === 'completed') return undefined;
  const cause = toText(toObject(reason.error ?? reason.failure ?? reason).message);
  return {
    kind: 'turn-end',
    time: toTimestamp(row.time),
    outcome: toName(reason.kind),
    blocks: createTextBlocks(cause),
  };
}

const toUsage = (usage: JsonObject): Usage => ({
  inputTokens: toCount(usage.inputTokens) + toCount(usage.cacheReadTokens) + toCount(usage.cacheWriteTokens),
  outputTokens: toCount(usage.outputTokens),
});

export const toBlocks = (content: unknown): Block[] =>
  Array.isArray(content) ? content.map(toBlock) : createTextBlocks(toText(content));

function toBlock(value: unknown): Block {
  const block = toObject(value);
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return { type: block.type, text: toText(block.text) };
    case 'tool-call':
      return {
        type: 'tool-call',
        callId: toName(block.id),
        name: toName(block.name),
        text: toText(block.arguments),
      };
    case 'image':
    case 'file': {
      const { mediaType, name } = toObject(block.attachment);
      return { type: 'attachment', mediaType: toName(mediaType) || block.type, text: toName(name) };
    }
    default:
      return { type: 'other', name: toName(block.type), text: JSON.stringify(value) };
  }
}
