/** Every release's token meter requires steps that do not nest, and each reply inside its step. `turns` repairs them. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Row } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const BROKEN_STEPS = defineFinding({
  kind: 'broken-steps',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A step is not opened or closed where it must be',
  description: {
    en: 'A reply lies outside the step it belongs to.',
    'zh-CN': '有一条回复不在它所属的步骤之内。',
  },
});

const createStage: StageFactory = createEventStage(({ collector }) => {
  let openStep: Pick<Row, 'turn' | 'step'> | undefined;
  return (row) => {
    const { type, turn, step } = row;
    const needsOpenStep = type === 'assistant/message' || type === 'step/end';
    if (type === 'step/start' && openStep)
      collector.addUnexplainedFinding(row, BROKEN_STEPS, { detail: 'a step starts inside another' });
    if (needsOpenStep && (!openStep || openStep.turn !== turn || openStep.step !== step))
      collector.addUnexplainedFinding(row, BROKEN_STEPS, { detail: `${type} does not match the open step` });
    if (type === 'step/start') openStep = { turn, step };
    if (type === 'step/end') openStep = undefined;
    return true;
  };
});

export const brokenStepsRule = {
  findings: [BROKEN_STEPS],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
