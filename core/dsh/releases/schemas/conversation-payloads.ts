/** The events of turns, requests and compactions that a migration from v0, v1 or v2 accepts. */
import * as v from 'valibot';
import { toObject } from '../../../base/bytes/json.ts';
import {
  addConstraint,
  count,
  defineFields,
  definePicklist,
  flag,
  integer,
  jsonObject,
  type Migration,
  name,
  type Schema,
  selectByField,
  text,
} from './fields.ts';
import { isErrorConsistent, type MessageSchemas } from './messages.ts';

const STEP = 'turn:count step:count';
const DISPATCH = 'rootCallId parentCallId subCallId name arguments:any';
const MAX_TIMER_MS = 2 ** 31 - 1;

const usage = defineFields(
  'inputTokens:count outputTokens:count totalTokens?:count cacheReadTokens?:count cacheWriteTokens?:count reasoningTokens?:count',
);
const failure = defineFields('message code requestId?', {
  status: v.optional(v.pipe(integer, v.minValue(100), v.maxValue(599))),
  providerRetryAfterMs: v.optional(v.pipe(v.number(), v.gtValue(0))),
});
const route = defineFields('provider model');
const seqs = v.array(count);
const shadowed = {
  shadowedRange: defineFields('start:count end:count'),
  shadowedSeqs: seqs,
  shadowedTokenCount: count,
};
const resultError = v.optional(defineFields('name code'));

/** Selects `legacy` for a v0 payload that lacks `key`, which the migration then derives. */
const selectLegacy = ({ from }: Migration, key: string, legacy: Schema, current: Schema): Schema =>
  from > 0 ? current : v.lazy((input) => (key in toObject(input) ? current : legacy));

function defineTurnEndReason(migration: Migration): Schema {
  const bare = defineFields('kind');
  const cause = selectByField(
    'kind',
    { hook: defineFields('kind reason:text') },
    defineFields('', { kind: definePicklist('legacy user parent disposed') }),
  );
  const legacyError = selectLegacy(
    migration,
    'failure',
    defineFields('kind step:count message code?'),
    defineFields('kind step:count', { failure }),
  );
  const bareKinds = [
    'completed',
    'blocked',
    'max-tokens',
    'interrupted',
    ...(migration.from === 0 ? ['disposed'] : []),
  ];
  return selectByField(
    'kind',
    {
      ...Object.fromEntries(bareKinds.map((kind) => [kind, bare])),
      aborted: selectLegacy(migration, 'reason', bare, defineFields('kind', { reason: cause })),
      error: selectLegacy(migration, 'error', legacyError, defineFields('kind', { error: failure })),
    },
    v.looseObject({ kind: name }),
  );
}

function defineRequestHeader({ from }: Migration): Schema {
  const header = defineFields('system?:text', {
    config: defineFields('provider model reasoningEffort? maxTokens?:positive', {
      temperature: v.optional(v.number()),
      stop: v.optional(v.array(text)),
    }),
    adapterDefaults: v.optional(defineFields('', { reasoningEffort: flag, maxTokens: flag })),
    tools: v.optional(v.array(defineFields('name description:text', { parameters: jsonObject }))),
    ...(from === 0 && { messagePrefix: v.optional(v.array(v.unknown())) }),
  });
  return addConstraint(
    header,
    ({ config, adapterDefaults }) =>
      Object.keys(toObject(adapterDefaults)).every((key) => key in toObject(config)),
    'adapterDefaults',
  );
}

function defineRetry(idField: string): Schema {
  const fields = `${idField} ${STEP} provider policyKey retry:positive`;
  const entries = { delayMs: v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_TIMER_MS)), failure };
  const bounded = defineFields(`${fields} maxRetries:positive`, { ...entries, mode: v.literal('normal') });
  return selectByField(
    'mode',
    { always: defineFields(`${fields} mode`, entries) },
    addConstraint(bounded, ({ retry, maxRetries }) => Number(retry) <= Number(maxRetries)),
  );
}

function defineMessagePayloads(migration: Migration, messages: MessageSchemas): Record<string, Schema> {
  const { block, blockType, content, resultContent, source, defineMessage } = messages;
  const chunk = selectByField(
    'type',
    {
      'block-start': v.looseObject({ blockType }),
      'block-end': v.looseObject({ block }),
      usage: v.looseObject({ usage }),
    },
    v.unknown(),
  );
  const stream = v.array(selectByField('type', { chunk: v.looseObject({ chunk }) }, v.unknown()));
  const reply = { usage: v.optional(usage), interrupted: flag };
  const prompt = defineMessage('user');
  const result = defineFields(`${STEP} meta?:any`, {
    message: defineMessage('user', resultContent),
    error: resultError,
  });
  return {
    'agent/inbox/spliced': defineFields('start:count removedCount?:count', {
      target: definePicklist('next-turn next-step'),
      inserted: v.array(prompt),
      outcome: v.optional(v.literal('canceled')),
    }),
    'assistant/attempt': defineFields(STEP, { stream }),
    'assistant/chunk': v.looseObject({ chunk }),
    'assistant/message': selectLegacy(
      migration,
      'message',
      defineFields(STEP, {
        ...reply,
        content,
        provenance: defineFields('provider model kind?:any replayState?:any'),
      }),
      defineFields(STEP, {
        ...reply,
        message: defineMessage('assistant'),
        ...(migration.from >= 2 && { stream }),
      }),
    ),
    'steering/message': selectLegacy(
      migration,
      'message',
      defineFields('turn:count', { content, source }),
      defineFields('turn:count', { message: prompt }),
    ),
    'tool/result': selectLegacy(
      migration,
      'message',
      defineFields(`${STEP} callId isError:boolean meta?:any`, { content, error: resultError }),
      addConstraint(result, isErrorConsistent, 'error'),
    ),
    'user/message': selectLegacy(migration, 'id', defineFields('', { content, source }), prompt),
  };
}

export function defineConversationPayloads(
  migration: Migration,
  messages: MessageSchemas,
): Record<string, Schema> {
  const { from } = migration;
  const { content, defineMessage } = messages;
  // A v0 migration supplies these ids.
  const idSuffix = from === 0 ? '?' : '';
  const compaction = `compactionId${idSuffix} sourceCommandId?`;
  const summary = defineFields(`${compaction} provider model maxTokens?:count`, {
    ...shadowed,
    summary: content,
    usage: v.optional(usage),
    rawOutput: v.optional(content),
    llmStreamCall: flag,
  });
  return {
    ...defineMessagePayloads(migration, messages),
    'command/done': defineFields('commandId text?:text sourceEventSeq?:count', {
      kind: definePicklist('error success'),
    }),
    'command/run': defineFields('commandId name args?:text', {
      source: defineFields('', { kind: v.literal('user') }),
    }),
    'compaction/end': defineFields(`${compaction} error?:text`, { turn: v.nullable(count) }),
    'compaction/prune': defineFields('', shadowed),
    'compaction/start': defineFields(compaction, { turn: v.nullable(count) }),
    'compaction/summary': addConstraint(
      summary,
      (data) => !data.llmStreamCall || 'rawOutput' in data,
      'llmStreamCall',
    ),
    'llm/retry': defineRetry(`retryId${idSuffix}`),
    'llm/retry-started': defineFields(`retryId ${STEP} retry:positive`),
    'request/context': defineFields('provider model contextWindow?:positive'),
    'request/header': defineFields('', {
      header: defineRequestHeader(migration),
      reason: definePicklist('change initial resume series'),
      startsSeries: flag,
    }),
    'session-log-deepseek/delivery-accepted': defineFields(
      `sessionId:any throughSeq:any ${from > 0 ? 'sessionFormatVersion?:count' : ''}`,
    ),
    'session/end-seed': defineFields('', from >= 2 ? { inherited: flag } : {}),
    'session/title': defineFields('title', {
      messageSeqs: seqs,
      source: selectByField(
        'kind',
        { provider: defineFields('kind provider', { model: v.optional(route) }) },
        defineFields('', { kind: definePicklist('fallback user') }),
      ),
    }),
    'session/title-llm-request': defineFields('titleProvider system:text maxTokens:positive', {
      messageSeqs: seqs,
      route,
      messages: v.array(defineMessage('user system assistant')),
    }),
    'step/end': defineFields(STEP),
    'step/start': defineFields(STEP),
    'tool/call': defineFields(`${STEP} callId name arguments:text`),
    'tool/code-dispatch': defineFields(`${DISPATCH} isError:boolean`, { content }),
    'tool/code-dispatch-start': defineFields(DISPATCH),
    'turn/end': defineFields('turn:count', { reason: defineTurnEndReason(migration) }),
    'turn/start': defineFields(
      'turn:count',
      from === 0 ? { trigger: v.optional(v.looseObject({ kind: name })) } : {},
    ),
  };
}
