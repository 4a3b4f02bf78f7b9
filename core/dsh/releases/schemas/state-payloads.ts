/** The events of goals, schedules, teams and other features that a migration from v0, v1 or v2 accepts. */
import * as v from 'valibot';
import { filterObjects } from '../../../base/bytes/json.ts';
import {
  addConstraint,
  defineDistinctList,
  defineFields,
  definePicklist,
  integer,
  type Migration,
  name,
  type Schema,
  selectByField,
  text,
} from './fields.ts';

const version = v.literal(1);
const delegation = v.optional(v.literal('delegation'));

const GOAL_FIELDS = 'id revision:positive objective maxGoalRounds:positive';
const goal = selectByField(
  'phase',
  { blocked: defineFields(`${GOAL_FIELDS} phase`, { blockedReason: defineFields('code message') }) },
  defineFields(GOAL_FIELDS, { phase: definePicklist('paused active complete') }),
);
const goalEnvelope = { kind: v.literal('goal/change'), version };
const goalChange = selectByField(
  'operation',
  {
    clear: defineFields('operation clearedAt:count', {
      ...goalEnvelope,
      cleared: defineFields('id revision:positive'),
    }),
  },
  defineFields('roundsStarted:count createdAt:count updatedAt:count', {
    ...goalEnvelope,
    operation: definePicklist('edit create pause resume complete block'),
    goal,
  }),
);

const instant = v.pipe(
  text,
  v.check((value) => /^(?!0000)\d{4}-/.test(value) && new Date(value).toJSON() === value),
);
const scheduleId = v.pipe(
  name,
  v.check((id) => id.trim() === id),
);
const defineSchedule = (fields: string): Schema =>
  defineFields(`kind prompt ${fields}`, { id: scheduleId, scheduledAt: instant });
const schedule = selectByField('kind', {
  after: defineSchedule('afterSeconds:positive'),
  at: defineSchedule(''),
  every: addConstraint(defineSchedule('everySeconds:positive'), (value) => Number(value.everySeconds) >= 300),
});
const scheduleChange = selectByField('operation', {
  create: defineFields('operation', { version, schedule }),
  delete: defineFields('operation', { version, id: scheduleId }),
  dispatch: defineFields('operation', { version, id: scheduleId, acceptedAt: v.optional(instant) }),
});

const defineSingleton = (item: Schema): Schema =>
  v.pipe(
    v.array(item),
    v.check((items) => items.length === 1),
  );
const searchBody = defineFields('model max_tokens:positive', {
  messages: defineSingleton(
    defineFields('', {
      role: v.literal('user'),
      content: defineSingleton(defineFields('text:text', { type: v.literal('text') })),
    }),
  ),
  tools: defineSingleton(
    defineFields('max_uses:positive', {
      type: v.literal('web_search_20250305'),
      name: v.literal('web_search'),
    }),
  ),
});

function defineDescriptor({ acceptsLegacyPayloads }: Migration): Schema {
  const defineComposition = (type: 'name' | 'text', fields: string, entries: v.ObjectEntries): Schema => {
    const names = v.optional(v.array(type === 'name' ? name : text));
    const toolFilter = addConstraint(defineFields('', { allow: names, deny: names }), (filter) =>
      Boolean(filter.allow ?? filter.deny),
    );
    return defineFields(
      `provider label:${type} agentProvider?:${type} agentModel?:${type} persona?:${type} ${fields}`,
      {
        ...entries,
        toolFilter: v.optional(toolFilter),
      },
    );
  };
  const mode = v.literal('continuable');
  const current = defineComposition('name', 'agentReasoningEffort?', { mode, version: v.literal(3) });
  const requirePair = (schema: Schema, key: string, otherKey: string): Schema =>
    addConstraint(schema, (data) => !(key in data) || otherKey in data, key);
  const paired = requirePair(
    requirePair(current, 'agentProvider', 'agentModel'),
    'agentModel',
    'agentProvider',
  );
  const oneShot = defineFields('mode provider label?:text', {
    version: v.picklist(acceptsLegacyPayloads ? [3, 2] : [3]),
  });
  const version1 = defineComposition('text', 'version:count', {});
  const version2 = defineComposition('text', 'version:count', { mode });
  return v.lazy((input) => {
    const [data] = filterObjects([input]);
    if (acceptsLegacyPayloads && data?.version === 1) return version1;
    if (data?.mode === 'one-shot') return oneShot;
    return acceptsLegacyPayloads && data?.version === 2 ? version2 : paired;
  });
}

export function defineStatePayloads(migration: Migration, content: Schema): Record<string, Schema> {
  const hasPresetOrigin = migration.acceptsLegacyPayloads && migration.from === 0;
  return {
    'agent-preset/selected': defineFields('agentPreset:text'),
    'approval/asked': defineFields('id toolName callId? reason?:text'),
    'approval/decided': defineFields('id', {
      outcome: definePicklist('unavailable allowed-once rejected cancelled'),
    }),
    'approval/policy': defineFields('', { policy: definePicklist('ask never'), source: delegation }),
    'feedback/message-delete': defineFields('sessionId:text messageId:text'),
    'feedback/message-put': defineFields('sessionId:text', {
      item: defineFields('messageId:text version:text createdAt:count updatedAt:count note?:text', {
        rating: definePicklist('negative positive'),
      }),
    }),
    'feedback/record': defineFields('text'),
    'goal/change': goalChange,
    'hook/invoked': defineFields('turn:count point handlerId matcher?:text', {
      dialect: definePicklist('claude-code codex'),
    }),
    'hook/result': defineFields('turn:count point handlerId decision stderrSummary?:text', {
      exitCode: v.optional(integer),
      durationMs: v.pipe(v.number(), v.minValue(0)),
    }),
    'model/selection': defineFields('provider model reasoningEffort?'),
    'permission/preset': defineFields(
      'preset',
      hasPresetOrigin ? { origin: v.optional(definePicklist('default selection inferred')) } : {},
    ),
    'plan/mode': defineFields('active:boolean'),
    'sandbox/mode': defineFields('', {
      mode: definePicklist('read-only workspace-write danger-full-access'),
      source: delegation,
    }),
    'schedule/change': scheduleChange,
    'subagent/descriptor': defineDescriptor(migration),
    'subagent/model-selection-policy': defineFields('', {
      allowedModels: defineDistinctList(defineFields('provider model'), (route) =>
        JSON.stringify([route.provider, route.model]),
      ),
    }),
    'team/member': defineFields('teamId', {
      version,
      member: defineFields('id name:text description:text provider:text error?:text', {
        context: definePicklist('fresh fork'),
        phase: definePicklist('failed provisioning active'),
      }),
    }),
    'team/message/delivered': defineFields('teamId messageId targetId', { version }),
    'team/message/queued': defineFields('teamId', {
      version,
      message: defineFields('id senderId senderName:text targetId', {
        delivery: definePicklist('quiet wakeup'),
        content,
      }),
    }),
    'team/task': defineFields('teamId', {
      version,
      task: defineFields('id revision:positive subject:text description:text ownerId?', {
        status: definePicklist('pending in_progress completed deleted'),
        blockedBy: v.array(name),
        writeScopes: v.array(text),
      }),
    }),
    'todo/write': defineFields('', {
      todos: v.array(
        defineFields('content:text', { status: definePicklist('pending in_progress completed') }),
      ),
    }),
    'tool-workflow/agent-end': defineFields('runId seq:positive', {
      outcome: definePicklist('cancelled completed failed'),
    }),
    'tool-workflow/agent-start': defineFields('runId seq:positive label:text childId phase?:text'),
    'tool-workflow/run-end': defineFields('runId', {
      stopReason: definePicklist('cancelled completed error'),
    }),
    'tool-workflow/run-start': defineFields('runId name'),
    'web/deepseek-search-llm-request': defineFields('endpoint apiVersion', { body: searchBody }),
  };
}
