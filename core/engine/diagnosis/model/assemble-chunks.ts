import { isDeepStrictEqual } from 'node:util';
import { filterObjects, isName, type JsonObject, toObject, toText } from '../../../base/bytes/json.ts';
import { getFragmentText, type LogEvent, PACKED_LISTS } from '../../../dsh/format/events.ts';
import { CHUNK, createEventRow, getEventMessage, type Row, splitIntoEventRows } from './row.ts';

const getChunk = ({ event }: Row): JsonObject => toObject(event?.data.chunk);

/** Returns the chunk of a stream record. The fragments of a packed record are joined into one delta. */
export function toChunk(record: JsonObject): unknown {
  const { type, index, id, name } = record;
  if (!PACKED_LISTS.has(type)) return record.chunk;
  const text = getFragmentText(type, record);
  const payload =
    type === 'tool-call-chunks'
      ? { id: toText(id), ...(isName(name) && { name }), argumentsDelta: text }
      : { text };
  return { type: String(type).replace('chunks', 'delta'), index, ...payload };
}

/** Converts the `data.stream` of a v2+ event to one chunk row per record. */
export const toChunkRows = (stream: unknown): Row[] =>
  filterObjects(stream).map((record) =>
    createEventRow({ type: CHUNK, seq: 0, time: 0, data: { chunk: toChunk(record) } }, 0),
  );

export const assembleContent = (chunkRows: readonly Row[], message: LogEvent): unknown =>
  assembleReply(chunkRows, message).content;

/** Whether the chunks of one attempt assemble into `message`. DSH checks this before it publishes a migration. */
export function doChunksMatchMessage(chunkRows: readonly Row[], message: LogEvent): boolean {
  const { content, source } = getEventMessage(message);
  const stored = { content, usage: message.data.usage, replayState: toObject(source).replayState };
  return isDeepStrictEqual(assembleReply(chunkRows, message), stored);
}

function assembleReply(chunkRows: readonly Row[], message: LogEvent): JsonObject {
  const rowsByBlock = new Map<unknown, Row[]>();
  let usage: unknown;
  let finish: JsonObject = {};
  for (const row of chunkRows) {
    const chunk = row.event && getChunk(row);
    const index = chunk ? chunk.index : row.blockIndex;
    if (chunk?.type === 'usage') usage = chunk.usage;
    else if (chunk?.type === 'finish') finish = chunk;
    else rowsByBlock.getOrInsertComputed(index, () => []).push(row);
  }
  const blocks = [...rowsByBlock].map(([index, rows]) => assembleBlock(index, rows));
  const isRetained = ({ type }: JsonObject): boolean =>
    type !== 'tool-call' || toObject(finish.reason).kind !== 'max-tokens';
  const isShown = ({ type, text }: JsonObject): boolean =>
    (type === 'text' || type === 'reasoning') && /\S/.test(String(text));
  return {
    content: blocks.filter(message.data.interrupted === true ? isShown : isRetained),
    usage,
    replayState: filterReplayState(finish.replayState, blocks.map(isRetained)),
  };
}

/** A `block-end` chunk contains the whole block, so the deltas are parsed only if it is missing. */
function assembleBlock(index: unknown, rows: readonly Row[]): JsonObject {
  const end = rows.find((row) => row.event && getChunk(row).type === 'block-end');
  if (end) return toObject(getChunk(end).block);
  const chunks = rows.flatMap(splitIntoEventRows).map(getChunk);
  const type = chunks[0]?.blockType ?? String(chunks[0]?.type).replace('-delta', '');
  const text = chunks.map((chunk) => getFragmentText(chunk.type, chunk)).join('');
  if (type !== 'tool-call') return { type, text };
  const id = chunks.findLast((chunk) => 'id' in chunk)?.id ?? `call-${String(index)}`;
  return {
    type,
    id,
    name: chunks.findLast((chunk) => chunk.name)?.name ?? '',
    arguments: text,
  };
}

function filterReplayState(state: unknown, isBlockRetained: readonly boolean[]): unknown {
  const { response, blocks } = toObject(state);
  if (!Array.isArray(blocks)) return state;
  if (blocks.length !== isBlockRetained.length) return undefined;
  return isBlockRetained.every(Boolean)
    ? state
    : { response, blocks: blocks.filter((_, index) => isBlockRetained[index]) };
}
