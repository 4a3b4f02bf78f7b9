/** On resume DSH replays its prompt queues. It refuses an out-of-range splice and runs every remaining prompt. */
import { filterObjects, isCount } from '../../../base/bytes/json.ts';
import { type EventRow, isEventRow, isForkMarker, type Row, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const SPLICE = 'agent/inbox/spliced';
const toCountOrZero = (value: unknown): number => (isCount(value) ? value : 0);

const createStage: StageFactory = (context, next) => {
  const { collector, header } = context;
  /** For each queue, the seq at which each of its prompts was added. */
  const queues = new Map<unknown, number[]>();
  /** The releases that write v4 replay the splices before a fork's cut too. */
  const inheritsQueues = header.version >= 4;
  let lastRow: Row | undefined;

  const applySplice = (row: EventRow): void => {
    const { data } = row.event;
    const queue = queues.get(data.target) ?? [];
    const start = Math.min(toCountOrZero(data.start), queue.length);
    const removedCount = Math.min(toCountOrZero(data.removedCount), queue.length - start);
    queues.set(
      data.target,
      queue.toSpliced(start, removedCount, ...filterObjects(data.inserted).map(() => row.seq)),
    );
    const isInRange = start === data.start && removedCount === (data.removedCount ?? 0);
    if (isInRange || (!inheritsQueues && collector.gaps.length === 0)) return;
    context.reportIrregularity(row, 'a splice is outside its prompt queue');
    updateEventData(row, { start, removedCount: removedCount || undefined });
  };

  return {
    push(row) {
      lastRow = row;
      if (!inheritsQueues && isForkMarker(row)) queues.clear();
      if (row.type === SPLICE && isEventRow(row) && row.seq >= (header.seedLength ?? 0)) applySplice(row);
      next(row);
    },
    end() {
      // A prompt queued before events were lost may have run already, and must not run again.
      const lastLossSeq = collector.gaps.findLast(({ onlyFragments }) => !onlyFragments)?.from ?? -1;
      for (const [target, queue] of queues) {
        for (let start = queue.length - 1; lastRow && start >= 0; start--) {
          if ((queue[start] as number) > lastLossSeq) continue;
          next(
            context.createEvent(lastRow, SPLICE, {
              target,
              start,
              removedCount: 1,
              inserted: [],
              outcome: 'canceled',
            }),
          );
        }
      }
    },
  };
};

export const inboxRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
