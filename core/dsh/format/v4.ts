import { type FormatDefinition, splitNames } from './definition.ts';
import { V3 } from './v3.ts';

/** Adds the `tool` and `developer` roles. */
export const V4: FormatDefinition = {
  ...V3,
  version: 4,
  eventTypes: new Set([
    ...V3.eventTypes,
    ...splitNames(`action-cards/decision developer/message environment/change job/registered job/settled
      team/mode working-directory/change workspace-root/change`),
  ]),
  referenceFields: new Map([
    ...V3.referenceFields,
    ['developer/message', [{ key: 'headerSeq', shape: 'seq' }]],
  ]),
  surfaceRoles: new Map([...V3.surfaceRoles, ['tool/result', 'tool'], ['developer/message', 'developer']]),
  toolResult: 'message',
  systemPromptSource: { kind: 'system-prompt' },
};
