/** An upload marker of the log's own format names this session and an earlier seq. Without it, DSH only uploads again. */
import { isCount, isName } from '../../../base/bytes/json.ts';
import { type EventRow, isEarlierSeq } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const createStage: StageFactory = createEventStage((context) => {
  const { collector, header, target } = context;

  const isValidMarker = (row: EventRow): boolean => {
    const { sessionFormatVersion: version = 0, throughSeq, sessionId } = row.event.data;
    if (!isCount(version)) return false;
    // A migration refuses a marker that claims one of the formats that it produces.
    if (version !== header.version) return version < header.version || version > target.formatVersion;
    if (!isEarlierSeq(throughSeq, row) || !isName(sessionId)) return false;
    const mayInherit = header.version >= 4 || header.parentSession !== undefined;
    return sessionId === header.id || (mayInherit && context.isInherited(row));
  };

  return (row) => {
    if (row.type !== 'session-log-deepseek/delivery-accepted' || isValidMarker(row)) return true;
    collector.reportDiscardedRow(row, 'an upload marker names another session, format or a later event');
    return false;
  };
});

export const deliveryMarkersRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
