/** From v2 on, `isSeeded` is true exactly if a `session/end-seed` event has `inherited: true`. */
import { defineFinding } from '../model/finding-definitions.ts';
import { isEventRow, isForkMarker, type Row, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

export const FORK_MARKER = defineFinding({
  kind: 'fork-marker',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'The header and the events disagree on whether the session is a fork',
  description: {
    en: 'The log contradicts itself on whether it was branched from another session.',
    'zh-CN': '日志对该会话是否由其他会话分叉而来的记录前后矛盾。',
  },
});

const createStage: StageFactory = (context, next) => {
  const { collector, format, header } = context;
  if (format.seedMarker !== 'isSeeded') return { push: next };
  let hasMarker = false;
  let lastRow: Row | undefined;

  const reportMismatch = (row: Row, detail: string): void => {
    collector.hasUnexplainedFault ||= collector.gaps.length === 0;
    collector.addFindingAt(row, FORK_MARKER, { detail });
  };

  return {
    push(row) {
      lastRow = row;
      if (isEventRow(row) && isForkMarker(row)) {
        hasMarker = true;
        if (!header.isSeeded) {
          reportMismatch(row, 'isSeeded is false, but session/end-seed has inherited: true');
          updateEventData(row, { inherited: undefined });
        }
      }
      next(row);
    },
    end() {
      if (!header.isSeeded || hasMarker || !lastRow) return;
      reportMismatch(lastRow, 'isSeeded is true, but no session/end-seed has inherited: true');
      // The cut is unknown. A fork that was interrupted while it was created has only inherited events.
      next(context.createEvent(lastRow, 'session/end-seed', { inherited: true }));
    },
  };
};

export const forkMarkerRule = { findings: [FORK_MARKER], phase: 'content', createStage } satisfies Rule;
