/** The fields that the migration from v3 converts. It copies all others without validating them. */
import * as v from 'valibot';
import { jsonObject, name, type Schema, selectByField, text } from './fields.ts';

const block = v.lazy((input) => (v.is(v.looseObject({ type: text }), input) ? v.unknown() : v.never()));
const content = v.array(block);
const source = selectByField(
  'kind',
  { plugin: v.looseObject({ plugin: text }) },
  v.looseObject({ kind: name }),
);
const message = v.looseObject({ content, source });
const resultMessage = v.looseObject({
  content: v.array(v.looseObject({ content, isError: v.optional(v.boolean()) })),
});
const tool = v.lazy((input) =>
  v.is(jsonObject, input) ? v.looseObject({ deferLoading: v.optional(v.never()) }) : v.unknown(),
);
const tools = v.lazy((input) => (Array.isArray(input) ? v.array(tool) : v.unknown()));

export const V3_PAYLOADS: Record<string, Schema> = {
  'agent/inbox/spliced': v.looseObject({ inserted: v.array(message) }),
  'assistant/message': v.looseObject({ message }),
  'compaction/summary': v.looseObject({ summary: content, rawOutput: v.optional(content) }),
  'request/header': v.looseObject({ header: v.looseObject({ tools: v.optional(tools) }) }),
  'session/title-llm-request': v.looseObject({ messages: v.array(message) }),
  'system/message': v.looseObject({ message }),
  'tool/ptc-dispatch': v.looseObject({ content }),
  'tool/result': v.looseObject({ message: resultMessage }),
  'user/message': message,
};
