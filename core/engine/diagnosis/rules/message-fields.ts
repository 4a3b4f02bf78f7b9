/** The sources, roles, content blocks and error flags of messages, as current DSH requires them. */
import { filterObjects, isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { type LogEvent, STREAM_EVENTS } from '../../../dsh/format/events.ts';
import { createFieldStage, type FieldFix } from '../model/field-fix.ts';
import { getResultBody, toBlocks, UNKNOWN_NAME, unwrapResults } from '../model/messages.ts';
import { getAnsweredCallId, getEventMessage } from '../model/row.ts';
import type { Rule } from '../model/rule.ts';

/** The key of the message array in each event type that has one. */
const MESSAGE_LIST_KEYS = new Map([
  ['agent/inbox/spliced', 'inserted'],
  ['session/title-llm-request', 'messages'],
]);
const MESSAGE_TYPES = [
  'user/message',
  'assistant/message',
  'developer/message',
  'system/message',
  'tool/result',
  ...MESSAGE_LIST_KEYS.keys(),
];

/** The v4 `source.kind` of those plugins whose messages DSH's loader interprets. */
const BUILT_IN_SOURCE_KINDS = new Map<unknown, string>([
  ['compact', 'compact-checkpoint'],
  ['dsh-session-title-llm', 'dsh-session-title-llm'],
]);

function listMessages(event: LogEvent): JsonObject[] {
  const key = MESSAGE_LIST_KEYS.get(event.type);
  return key ? filterObjects(event.data[key]) : [getEventMessage(event)];
}

/** Returns whether `fixMessage` changed any message of the event. */
const applyToMessages =
  (fixMessage: (message: JsonObject, event: LogEvent) => boolean) =>
  (event: LogEvent): boolean =>
    listMessages(event).filter((message) => fixMessage(message, event)).length > 0;

function fixMessageList({ type, seq, data }: LogEvent): boolean {
  const key = MESSAGE_LIST_KEYS.get(type) as string;
  const stored = data[key];
  const hasSourceKind = (message: unknown): boolean => isName(toObject(toObject(message).source).kind);
  if (Array.isArray(stored) && stored.every(hasSourceKind)) return false;
  data[key] = [stored ?? []].flat().map((value: unknown, index) => {
    if (hasSourceKind(value)) return value;
    const message = isObject(value) ? value : { content: value };
    const source = { ...toObject(message.source), kind: 'user' };
    return {
      id: `repaired-${seq}-${index}`,
      role: 'user',
      ...message,
      content: toBlocks(message.content),
      source,
    };
  });
  return true;
}

function fixPluginSource(message: JsonObject): boolean {
  const { plugin, ...source } = toObject(message.source);
  if (source.kind !== 'plugin') return false;
  const kind = BUILT_IN_SOURCE_KINDS.get(plugin) ?? `plugin:${isName(plugin) ? plugin : UNKNOWN_NAME}`;
  message.source = { ...source, kind };
  return true;
}

const isToolChange = (type: unknown): boolean => type === 'tool-addition' || type === 'tool-removal';

/** v4 has no `tool-result` block, and allows a tool change only in a developer message. */
function fixBlocks(holder: JsonObject, key: string, isDeveloper = false): boolean {
  const isAllowed = ({ type, toolName }: JsonObject): boolean =>
    type !== 'tool-result' && (!isToolChange(type) || (isDeveloper && isName(toolName)));
  if (filterObjects(holder[key]).every(isAllowed)) return false;
  holder[key] = unwrapResults(toBlocks(holder[key])).filter(isAllowed);
  return true;
}

function fixStream({ data }: LogEvent): boolean {
  const isAllowed = ({ chunk }: JsonObject): boolean => {
    const { blockType, block } = toObject(chunk);
    const type = blockType ?? toObject(block).type;
    return type !== 'tool-result' && !isToolChange(type);
  };
  const records = filterObjects(data.stream);
  if (records.every(isAllowed)) return false;
  data.stream = records.filter(isAllowed);
  return true;
}

const FIXES: readonly FieldFix[] = [
  { types: [...MESSAGE_LIST_KEYS.keys()], field: 'messages', minVersion: 3, apply: fixMessageList },
  { types: MESSAGE_TYPES, field: 'source', minVersion: 4, apply: applyToMessages(fixPluginSource) },
  {
    types: [...MESSAGE_LIST_KEYS.keys()],
    field: 'role',
    minVersion: 3,
    apply: applyToMessages((message) => {
      if (message.role !== 'developer') return false;
      message.role = 'user';
      return true;
    }),
  },
  {
    types: [...MESSAGE_TYPES, 'team/message/queued'],
    field: 'content',
    minVersion: 4,
    loss: 'metadata',
    apply: applyToMessages((message, { type }) =>
      fixBlocks(message, 'content', type === 'developer/message'),
    ),
  },
  {
    // The migration to v4 unwraps only the one `tool-result` block of a `tool/result`.
    types: MESSAGE_TYPES.filter((type) => type !== 'tool/result'),
    field: 'content',
    minVersion: 3,
    loss: 'metadata',
    apply: applyToMessages((message) => {
      if (!filterObjects(message.content).some(({ type }) => type === 'tool-result')) return false;
      message.content = unwrapResults(toBlocks(message.content));
      return true;
    }),
  },
  ...[
    ['compaction/summary', 'summary'],
    ['compaction/summary', 'rawOutput'],
    ['tool/ptc-dispatch', 'content'],
  ].map(([type = '', field = '']): FieldFix => ({
    types: [type],
    field,
    minVersion: 4,
    loss: 'metadata',
    apply: ({ data }) => fixBlocks(data, field),
  })),
  { types: [...STREAM_EVENTS], field: 'stream', minVersion: 4, loss: 'timings', apply: fixStream },
  {
    types: ['assistant/message'],
    field: 'sourceEventSeqs',
    minVersion: 2,
    isCheckedInV3: true,
    loss: 'metadata',
    apply(event) {
      if (!event.sourceEventSeqs) return false;
      event.surfaceOp = 'append';
      return delete event.sourceEventSeqs;
    },
  },
  {
    types: ['tool/result'],
    field: 'toolCallId',
    minVersion: 4,
    apply(event) {
      const message = getEventMessage(event);
      if (message.toolCallId === getAnsweredCallId(event)) return false;
      message.toolCallId = getAnsweredCallId(event);
      return true;
    },
  },
  {
    types: ['tool/result'],
    field: 'isError',
    minVersion: 0,
    isCheckedInV3: true,
    apply(event, format) {
      const body = getResultBody(event, format);
      const { error, message } = event.data;
      const isValid =
        error === undefined ? ['boolean', 'undefined'].includes(typeof body.isError) : body.isError === true;
      if (isValid || message === undefined) return false;
      if (error === null) delete event.data.error;
      body.isError = Boolean(error ?? body.isError) || event.data.error !== undefined;
      return true;
    },
  },
];

export const messageFieldsRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  createStage: createFieldStage(FIXES),
} satisfies Rule;
