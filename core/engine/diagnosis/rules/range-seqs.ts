/** Expands ranges in a v0 `sourceEventSeqs`. Runs after `references`, which limits each range to the log. */
import { defineFinding } from '../model/finding-definitions.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';
import { expandCitations } from '../model/seq-allocator.ts';

const RANGE_SEQS = defineFinding({
  kind: 'range-seqs',
  severity: 'compat',
  defectClass: 'range-citations',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Cited events are written as ranges',
  description: {
    en: 'It refers to entries in a short form that older releases do not know.',
    'zh-CN': '它引用记录时用了旧版本不认识的简写。',
  },
});

const createStage: StageFactory = createEventStage((context) => (row) => {
  const { sourceEventSeqs } = row.event;
  if (
    context.header.version === 0 &&
    sourceEventSeqs?.some(Array.isArray) &&
    context.isRefused('range-citations')
  ) {
    context.collector.addFindingAt(row, RANGE_SEQS);
    row.event.sourceEventSeqs = expandCitations(sourceEventSeqs);
    row.changed = true;
  }
  return true;
});

export const rangeSeqsRule = {
  findings: [RANGE_SEQS],
  phase: 'references',
  requires: 'compat',
  createStage,
} satisfies Rule;
