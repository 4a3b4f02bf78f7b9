/** From v3 on DSH opens a log whose `turn/end` has no reason, but its chat view is reported to stay blank. */
import { isObject } from '../../../base/bytes/json.ts';
import { defineFinding } from '../model/finding-definitions.ts';
import { updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const MISSING_TURN_REASON = defineFinding({
  kind: 'missing-turn-reason',
  severity: 'damage',
  defectClass: 'migration-violation',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A turn ends without a reason, which can leave the chat view blank',
  description: {
    en: 'A turn does not say why it ended, which can leave the chat blank.',
    'zh-CN': '有一轮对话没有记录结束原因，可能导致聊天界面空白。',
  },
});

const createStage: StageFactory = createEventStage(({ collector, format }) => {
  let endsWithReply = false;
  return (row) => {
    const { type, event } = row;
    if (event.surfaceOp || type === 'turn/start') endsWithReply = type === 'assistant/message';
    if (type !== 'turn/end') return true;
    const { reason } = event.data;
    // Any other value may come from a newer DSH.
    if (((isObject(reason) ? reason.kind : reason) ?? null) !== null) return true;
    collector.addFindingAt(row, MISSING_TURN_REASON, format.version >= 3 ? { defectClass: undefined } : {});
    updateEventData(row, { reason: { kind: endsWithReply ? 'completed' : 'interrupted' } });
    return true;
  };
});

export const turnReasonsRule = {
  findings: [MISSING_TURN_REASON],
  phase: 'content',
  createStage,
} satisfies Rule;
