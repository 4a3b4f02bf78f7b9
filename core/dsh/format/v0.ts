import { type FormatDefinition, type ReferenceField, splitNames } from './definition.ts';

const COMPACTION_REFERENCES: readonly ReferenceField[] = [
  { key: 'shadowedSeqs', shape: 'list' },
  { key: 'shadowedRange', shape: 'range' },
];

export const V0: FormatDefinition = {
  version: 0,
  headerKeys: new Set(
    splitNames('type version id createdAt cwd parentSession origin delegationDepth agentPreset seedLength'),
  ),
  seedMarker: 'seedLength',
  eventTypes: new Set(
    splitNames(`agent-preset/selected agent/inbox/spliced approval/asked approval/decided approval/policy assistant/chunk
      assistant/message command/done command/run compaction/end compaction/prune compaction/start compaction/summary
      feedback/record goal/change hook/invoked hook/result llm/retry llm/retry-started model/selection
      permission/preset plan/mode request/context request/header sandbox/mode schedule/change
      session-log-deepseek/delivery-accepted session/end-seed session/title session/title-llm-request step/end
      step/start subagent/descriptor subagent/model-selection-policy team/member team/message/delivered
      team/message/queued team/task todo/write tool-workflow/agent-end tool-workflow/agent-start
      tool-workflow/run-end tool-workflow/run-start tool/call tool/code-dispatch tool/code-dispatch-start tool/result
      turn/end turn/start user/message web/deepseek-search-llm-request`),
  ),
  allowsPluginEvents: true,
  fragments: 'events',
  referenceFields: new Map<string, readonly ReferenceField[]>([
    ['compaction/summary', COMPACTION_REFERENCES],
    ['compaction/prune', COMPACTION_REFERENCES],
    ['session/title', [{ key: 'messageSeqs', shape: 'list' }]],
    ['session/title-llm-request', [{ key: 'messageSeqs', shape: 'list' }]],
    ['command/done', [{ key: 'sourceEventSeq', shape: 'seq' }]],
    ['session-log-deepseek/delivery-accepted', [{ key: 'throughSeq', shape: 'watermark' }]],
  ]),
  replaceKeys: ['start', 'end'],
  surfaceRoles: new Map([
    ['user/message', 'user'],
    ['assistant/message', 'assistant'],
    ['tool/result', 'user'],
  ]),
  toolResult: 'block',
};
