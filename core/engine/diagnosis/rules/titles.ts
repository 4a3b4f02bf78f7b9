/** A title cites distinct earlier prompts. Only a title that the user set cites none. */
import { isDeepStrictEqual } from 'node:util';
import { filterObjects, isObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { getSourceKind } from '../../../dsh/format/events.ts';
import { type EventRow, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const TITLE_PRODUCER = 'dsh-session-title-llm';

/** Whether `messages` is exactly one text message from the title generator. */
function isTitleRequest(messages: unknown, { version }: FormatDefinition): boolean {
  if (!Array.isArray(messages) || messages.length !== 1) return false;
  const { role, source, content } = toObject(messages[0]);
  const { kind, plugin } = toObject(source);
  return (
    role === 'user' &&
    (kind === 'plugin' && version < 4 ? plugin : kind) === TITLE_PRODUCER &&
    filterObjects(content)[0]?.type === 'text' &&
    (content as unknown[]).length === 1
  );
}

const createStage: StageFactory = createEventStage((context) => {
  const promptSeqs = new Set<unknown>();

  const filterPromptSeqs = (seqs: unknown): unknown[] =>
    [...new Set(Array.isArray(seqs) ? seqs : [])].filter((seq) => promptSeqs.has(seq));

  const repairTitle = (row: EventRow): void => {
    const { messageSeqs, source } = row.event.data;
    const isFromUser = getSourceKind({ source }) === 'user';
    let seqs = isFromUser ? [] : filterPromptSeqs(messageSeqs);
    if (!isFromUser && seqs.length === 0) seqs = promptSeqs.values().take(1).toArray();
    if (isObject(source) && isFromUser === (seqs.length === 0) && isDeepStrictEqual(seqs, messageSeqs))
      return;
    context.reportIrregularity(row, 'a title does not cite the prompts it comes from');
    const validSource =
      seqs.length === 0 ? { kind: 'user' } : isObject(source) ? source : { kind: 'fallback' };
    updateEventData(row, { messageSeqs: seqs, source: validSource });
  };

  /** A request only repeats the prompts that it cites, so an invalid one is dropped. */
  const isValidRequest = ({ event: { data } }: EventRow): boolean => {
    const seqs = filterPromptSeqs(data.messageSeqs);
    return (
      seqs.length > 0 &&
      isDeepStrictEqual(seqs, data.messageSeqs) &&
      isTitleRequest(data.messages, context.format)
    );
  };

  return (row) => {
    const { type, seq, event } = row;
    if (type === 'user/message' && getSourceKind(event.data) === 'user') promptSeqs.add(seq);
    if (type === 'session/title') repairTitle(row);
    if (type !== 'session/title-llm-request' || isValidRequest(row)) return true;
    context.collector.reportDiscardedRow(row);
    return false;
  };
});

export const titlesRule = {
  findings: [],
  phase: 'content',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
