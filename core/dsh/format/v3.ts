import { type FormatDefinition, splitNames } from './definition.ts';
import { V2 } from './v2.ts';

/** Makes the system prompt a surface event, and requires `ignorable: true` on a plugin's events. */
export const V3: FormatDefinition = {
  ...V2,
  version: 3,
  eventTypes: new Set([
    ...V2.eventTypes.difference(new Set(['tool/code-dispatch', 'tool/code-dispatch-start'])),
    ...splitNames(`deliverables/presented image/offload subagent/catalog system/message tool/ptc-dispatch
      tool/ptc-dispatch-start workspace/changes`),
  ]),
  allowsPluginEvents: false,
  referenceFields: new Map([
    ...V2.referenceFields,
    ['image/offload', [{ key: 'targets', shape: 'targets' }]],
  ]),
  replaceKeys: ['startSeq', 'endSeq'],
  surfaceRoles: new Map([...V2.surfaceRoles, ['system/message', 'system']]),
  systemPromptSource: { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' },
};
