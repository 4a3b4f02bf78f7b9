import { defineFinding } from '../model/finding-definitions.ts';
import { updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const PRESET_ORIGIN = defineFinding({
  kind: 'preset-origin',
  severity: 'compat',
  defectClass: 'legacy-payload',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'A permission preset records its origin',
  description: {
    en: 'Its permission preset has a field that later releases do not accept.',
    'zh-CN': '它的权限预设带有新版本不接受的字段。',
  },
});

const createStage: StageFactory = createEventStage((context) => (row) => {
  if (
    row.type === 'permission/preset' &&
    row.event.data.origin !== undefined &&
    context.isRefused('legacy-payload')
  ) {
    context.collector.addFindingAt(row, PRESET_ORIGIN);
    updateEventData(row, { origin: undefined });
  }
  return true;
});

export const presetOriginRule = {
  findings: [PRESET_ORIGIN],
  phase: 'content',
  requires: 'compat',
  isMigrationOnly: true,
  createStage,
} satisfies Rule;
