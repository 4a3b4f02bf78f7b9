/** Completes the message of a surface event, so that its text is retained. */
import { isDeepStrictEqual } from 'node:util';
import { isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { isLegacyRow, type LogEvent } from '../../../dsh/format/events.ts';
import { assembleContent, toChunkRows } from '../model/assemble-chunks.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import { toBlocks, UNKNOWN_NAME, unwrapResults } from '../model/messages.ts';
import type { EventFix, PrecedingRows, Rule } from '../model/rule.ts';
import { findMessage } from '../model/event-shape.ts';

const wrapMessage: EventFix = {
  finding: BAD_EVENT,
  apply(event, format) {
    if (!format.surfaceRoles.has(event.type) || findMessage(event, format)) return false;
    if (format.fragments === 'events' && isLegacyRow(event)) return false;
    const { content, ...data } = event.data;
    event.data = { ...data, message: { content: content ?? data.message } };
    return true;
  },
};

const restoreContent: EventFix = {
  finding: BAD_EVENT,
  needsRebuild: true,
  apply(event, format) {
    const message = findMessage(event, format);
    const stored = message?.content;
    let content = toBlocks(stored);
    if (!message || isDeepStrictEqual(content, stored)) return false;
    if (content.length === 0) content = toBlocks(assembleContent(toChunkRows(event.data.stream), event));
    message.content = content;
    return true;
  },
};

function completeSource(
  { type, data }: LogEvent,
  message: JsonObject,
  format: FormatDefinition,
  { model }: PrecedingRows,
): JsonObject {
  const source = toObject(message.source);
  const pickName = (...candidates: unknown[]): string => candidates.find(isName) ?? UNKNOWN_NAME;
  if (type === 'assistant/message') {
    const [provider, name] = ['provider', 'model'].map((key) => pickName(source[key], model[key]));
    return { ...source, kind: 'model', provider, model: name };
  }
  if (type === 'tool/result') {
    const [block] = toBlocks(message.content);
    return {
      ...source,
      kind: 'tool',
      callId: pickName(source.callId, message.toolCallId, block?.toolCallId, data.callId),
    };
  }
  if (isName(source.kind)) return source;
  if (type === 'system/message') return { ...source, ...format.systemPromptSource };
  if (isName(source.plugin)) return { ...source, kind: 'plugin' };
  if (isName(source.compactionId)) return { ...source, kind: 'compact-checkpoint' };
  return { ...source, kind: type === 'user/message' ? 'user' : UNKNOWN_NAME };
}

const restoreSource: EventFix = {
  finding: BAD_EVENT,
  needsRebuild: true,
  apply(event, format, preceding) {
    const message = findMessage(event, format);
    const source = message && completeSource(event, message, format, preceding);
    if (!message || isDeepStrictEqual(source, message.source)) return false;
    message.source = source;
    return true;
  },
};

/** Before v4, a result's content is exactly one `tool-result` block. */
const restoreResultBlock: EventFix = {
  finding: BAD_EVENT,
  needsRebuild: true,
  apply(event, format) {
    const { message } = event.data;
    if (event.type !== 'tool/result' || format.toolResult !== 'block' || !isObject(message)) return false;
    const blocks = toBlocks(message.content);
    const wrapper = blocks.find(({ type }) => type === 'tool-result');
    const toolCallId = toObject(message.source).callId;
    const content = [{ ...wrapper, type: 'tool-result', toolCallId, content: unwrapResults(blocks) }];
    if (isDeepStrictEqual(content, message.content)) return false;
    message.content = content;
    return true;
  },
};

export const malformedMessagesRule = {
  findings: [],
  eventFixes: [wrapMessage, restoreContent, restoreSource, restoreResultBlock],
} satisfies Rule;
