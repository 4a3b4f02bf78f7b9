import { SessionSummary } from '../../../dsh/format/session-summary.ts';
import { FIRST_ADDED_SEQ } from './row.ts';
import type { RowConsumer } from './rule.ts';

/** Accumulates the facts about a log's events that the header check and the session list need. */
export class EventSummary {
  readonly session = new SessionSummary();
  /** One more than the last old seq. */
  endSeq = 0;
  isSubagent = false;
  /** In v0 and v1 a resume writes the same marker as a fork. */
  hasSeedEnd = false;

  readonly addRow: RowConsumer = ({ type, event, seq, count }) => {
    if (seq < FIRST_ADDED_SEQ) this.endSeq = seq + count;
    if (!event) return;
    this.session.addEvent(event);
    this.isSubagent ||= type === 'subagent/descriptor';
    this.hasSeedEnd ||= type === 'session/end-seed';
  };
}
