/** The content blocks and message sources that a migration from v0, v1 or v2 accepts. */
import * as v from 'valibot';
import { type JsonObject, toObject } from '../../../base/bytes/json.ts';
import {
  addConstraint,
  count,
  defineDistinctList,
  defineFields,
  definePicklist,
  flag,
  type Migration,
  type Schema,
  selectByField,
} from './fields.ts';

/** From this format on, a tool result is a message and never a block. */
const FIRST_TOOL_ROLE_FORMAT = 4;

const DIMENSIONS = 'width:positive height:positive';

const LEAF_BLOCKS: Record<string, Schema> = {
  text: defineFields('type text:text'),
  reasoning: defineFields('type text:text'),
  image: defineFields('type', {
    attachment: defineFields(`attachmentId bytes:count ${DIMENSIONS} name?:text`, {
      mediaType: v.pipe(
        v.unknown(),
        v.check((type) => /^image\/(png|jpeg|webp|gif)$/.test(typeof type === 'string' ? type : '')),
      ),
      originalDimensions: v.optional(defineFields(DIMENSIONS)),
    }),
  }),
  file: defineFields('type', { attachment: defineFields('attachmentId name:text bytes:count') }),
  'tool-call': defineFields('type id name arguments:text'),
};

const defineSource = (form: string, fields: string, entries?: v.ObjectEntries): Schema =>
  defineFields(`kind ${fields}`, { form: v.literal(form), ...entries });

const RELAY_SOURCE = defineSource('relay', 'senderSessionId');

function definePluginSource(fields: string): Schema {
  const form = v.optional(definePicklist('instructions catalog snapshot notice relay recall'));
  const sections = v.array(defineFields('name text:text'));
  return addConstraint(
    defineFields(`kind plugin sections?:any summary?:any ${fields}`, { form }),
    (source) =>
      source.form === undefined ||
      ((source.form === 'snapshot' ? v.is(sections, source.sections) : source.sections === undefined) &&
        (source.form === 'notice' ? typeof source.summary === 'string' : source.summary === undefined)),
  );
}

function defineReferenceSource({ from }: Migration): Schema {
  const reference = defineFields(
    `sessionId label:text compacted:boolean originalMessages:count retainedMessages:count omittedMessages:count
    omittedBytes:count truncated:boolean inputIndex:count`,
    {
      capturedThroughSeq: v.nullable(count),
      ...(from > 0 && { capturedFormatVersion: v.optional(v.pipe(count, v.minValue(1), v.maxValue(from))) }),
    },
  );
  const isConsistent = (item: Record<string, number>, index: number): boolean =>
    item.inputIndex === index &&
    item.originalMessages === Number(item.retainedMessages) + Number(item.omittedMessages) &&
    Boolean(item.truncated) === (item.omittedMessages !== 0 || item.omittedBytes !== 0);
  const references = defineDistinctList(reference, ({ sessionId }) => sessionId);
  return addConstraint(defineSource('recall', '', { version: v.literal(1), references }), (source) =>
    (source.references as Record<string, number>[]).every(isConsistent),
  );
}

function defineSources(migration: Migration): Record<string, Schema> {
  const goal = defineFields('kind goalId revision:positive round:positive');
  const legacyGoal = defineFields('kind goalId revision:positive change:any', { round: v.literal(0) });
  // A v0 migration supplies a missing `compactionId`.
  const compactionFields = `compactionId${migration.from === 0 ? '?' : ''} sourceCommandId?`;
  return {
    user: defineFields('kind rpcId? clientTimeZone?'),
    model: defineFields('kind provider model replayState?:any'),
    tool: defineFields('kind callId'),
    plugin: selectByField(
      'plugin',
      { compact: definePluginSource(compactionFields) },
      definePluginSource(''),
    ),
    'agent-instructions': defineSource('instructions', 'baselineIdentity?', {
      baseline: flag,
      changes: v.array(
        defineFields('scope:text path:text digest?:text', { action: definePicklist('set replace remove') }),
      ),
    }),
    'session-reference': defineReferenceSource(migration),
    'team-message': defineFields('kind teamId messageId senderId senderName:text'),
    goal: v.lazy((input) => (migration.from < 2 && 'change' in toObject(input) ? legacyGoal : goal)),
    'skill-invocation': defineSource('instructions', 'name'),
    'skill-catalog': defineSource('catalog', '', {
      update: flag,
      entries: v.array(defineFields('name description:text')),
    }),
    coordinator: RELAY_SOURCE,
    'subagent-report': RELAY_SOURCE,
    'agent-message': RELAY_SOURCE,
    'subagent-settled': defineSource('notice', 'summary:text senderSessionId'),
    webhook: defineSource('notice', 'provider source deliveryId ruleId summary:text'),
  };
}

export interface MessageSchemas {
  readonly block: Schema;
  readonly blockType: Schema;
  readonly content: Schema;
  /** The content of a `tool/result` message. */
  readonly resultContent: Schema;
  readonly source: Schema;
  readonly defineMessage: (roles: string, content?: Schema) => Schema;
}

export function defineMessageSchemas(migration: Migration): MessageSchemas {
  const content: Schema = v.array(v.lazy(() => block));
  const resultBlock = defineFields('type toolCallId isError?:boolean', { content });
  const blocks = {
    ...LEAF_BLOCKS,
    ...(migration.to < FIRST_TOOL_ROLE_FORMAT && { 'tool-result': resultBlock }),
  };
  const block = selectByField('type', blocks);
  const source = selectByField('kind', defineSources(migration));
  return {
    block,
    blockType: v.picklist(Object.keys(blocks)),
    content,
    resultContent: v.array(resultBlock),
    source,
    defineMessage: (roles, messageContent = content) =>
      defineFields('id', { role: definePicklist(roles), content: messageContent, source }),
  };
}

/** Whether a `tool/result` may have its `error`: the result is marked as one, and `TOOL_NOT_STARTED` is DSH's own. */
export function isErrorConsistent({ error, message }: JsonObject): boolean {
  if (error === undefined) return true;
  const { id, content } = message as { id: string; content: JsonObject[] };
  const { isError, toolCallId } = toObject(content[0]);
  const prefix = RegExp.escape(`interrupted-tool-result-${String(toolCallId)}-`);
  return (
    isError === true &&
    (toObject(error).code !== 'TOOL_NOT_STARTED' || new RegExp(`^${prefix}(0|[1-9]\\d*)$`).test(id))
  );
}
