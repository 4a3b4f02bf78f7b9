/** Chains the stages of the rules, and numbers and validates the rows that leave the last stage. */
import { toSafeIdentifier } from '../../dsh/format/identifier.ts';
import { BAD_EVENT } from './model/common-findings.ts';
import type { DiagnosisContext } from './model/context.ts';
import {
  PHASES,
  type PushRow,
  type RepairOptions,
  type RowConsumer,
  type Stage,
  type StageRule,
} from './model/rule.ts';
import { RULES } from './rules/index.ts';
import { isTolerated } from './salvage/row-problem.ts';

const STAGE_RULES: readonly StageRule[] = RULES.filter((rule) => 'createStage' in rule).toSorted(
  (a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase),
);

export function createPipeline(
  context: DiagnosisContext,
  options: RepairOptions,
  onRow?: RowConsumer,
): Required<Stage> {
  const enabledRules = STAGE_RULES.filter(
    ({ requires, isMigrationOnly }) =>
      (!requires || options[requires]) && (!isMigrationOnly || context.isMigrated),
  );
  const stages: Stage[] = [];
  const push = enabledRules.reduceRight(
    (next, { createStage }) => {
      const stage = createStage(context, next, options);
      stages.unshift(stage);
      return stage.push;
    },
    createOutputStage(context, onRow),
  );
  return { push, end: () => stages.forEach((stage) => stage.end?.()) };
}

function createOutputStage({ collector, output }: DiagnosisContext, onRow: RowConsumer | undefined): PushRow {
  return (row) => {
    const seq = output.assignSeq(row);
    const { event } = row;
    if (event) {
      event.seq = seq;
      const violation = output.validator.checkRow(event as never);
      if (violation && !isTolerated(violation, event)) {
        const detail = `${toSafeIdentifier(row.type) ?? 'the event'} violates the ${violation.rule} rule (${violation.code}) and cannot be repaired`;
        collector.hasUnexplainedFault = true;
        collector.addFindingAt(row, BAD_EVENT, { detail, remedy: 'quarantine', loss: 'file' });
      }
    }
    output.validator.nextSeq = seq + row.count;
    onRow?.(row, seq);
  };
}
