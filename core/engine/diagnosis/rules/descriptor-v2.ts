import { defineFinding } from '../model/finding-definitions.ts';
import { updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const DESCRIPTOR_V2 = defineFinding({
  kind: 'descriptor-v2',
  severity: 'compat',
  defectClass: 'legacy-payload',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'The subagent descriptor has version 2',
  description: {
    en: 'It describes its subagent in an older form.',
    'zh-CN': '它的子代理描述使用的是旧格式。',
  },
});

const createStage: StageFactory = createEventStage((context) => (row) => {
  if (
    row.type === 'subagent/descriptor' &&
    row.event.data.version === 2 &&
    context.isRefused('legacy-payload')
  ) {
    context.collector.addFindingAt(row, DESCRIPTOR_V2);
    updateEventData(row, { version: 3 });
  }
  return true;
});

export const descriptorV2Rule = {
  findings: [DESCRIPTOR_V2],
  phase: 'content',
  requires: 'compat',
  isMigrationOnly: true,
  createStage,
} satisfies Rule;
