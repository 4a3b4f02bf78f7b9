/** Gives a new id to each tool call whose id is empty or repeats one in the same reply. `tool-calls` then updates the call's events. */
import { filterObjects, isName, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { listBlockEnds, UNKNOWN_NAME } from '../model/messages.ts';
import { CHUNK, getEventMessage, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

/** Records the id of `block` in `usedIds`, after replacing it if it is invalid. Returns whether it was replaced. */
function assignCallId(block: JsonObject, usedIds: Set<unknown>, replyIndex: number): boolean {
  if (block.type !== 'tool-call') return false;
  const isValid = isName(block.id) && !usedIds.has(block.id);
  if (!isValid) block.id = `repaired_call_${replyIndex}_${usedIds.size}`;
  usedIds.add(block.id);
  return !isValid;
}

/** Gives each tool-call delta of `stream` the id in its block's `block-end` chunk. */
function copyIdsToDeltas(stream: unknown): void {
  const idsByIndex = new Map(listBlockEnds(stream).map(({ index, block }) => [index, toObject(block).id]));
  for (const record of filterObjects(stream)) {
    const delta = record.type === 'chunk' ? toObject(record.chunk) : record;
    if ('id' in delta) delta.id = idsByIndex.get(delta.index) ?? delta.id;
  }
}

const createStage: StageFactory = createEventStage((context) => {
  let replyIndex = 0;
  /** The ids in the chunk events of the current attempt. Chunks get the same new ids as their message. */
  const streamedIds = new Set<unknown>();

  const assignCallIds = (blocks: readonly JsonObject[]): boolean => {
    const usedIds = new Set<unknown>();
    return blocks.filter((block) => assignCallId(block, usedIds, replyIndex)).length > 0;
  };

  return (row) => {
    const { type, event } = row;
    if (type === CHUNK) {
      const chunk = toObject(event.data.chunk);
      if (chunk.type === 'finish') streamedIds.clear();
      if (assignCallId(toObject(chunk.block), streamedIds, replyIndex)) row.changed = true;
    } else if (type === 'step/start' || type === 'llm/retry') streamedIds.clear();
    else if (type === 'tool/call' && !isName(event.data.callId)) {
      context.reportIrregularity(row, 'tool/call has no callId');
      updateEventData(row, { callId: UNKNOWN_NAME });
    } else if (type === 'assistant/message') {
      if (assignCallIds(filterObjects(getEventMessage(event).content))) {
        context.reportIrregularity(row, 'a tool call has an empty or duplicate id');
        assignCallIds(listBlockEnds(event.data.stream).map(({ block }) => toObject(block)));
        copyIdsToDeltas(event.data.stream);
        row.changed = true;
      }
      streamedIds.clear();
      replyIndex++;
    }
    return true;
  };
});

export const callIdsRule = {
  findings: [],
  phase: 'content',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
