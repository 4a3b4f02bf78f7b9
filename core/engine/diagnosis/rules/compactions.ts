/** A compaction starts, summarises once and ends, all inside one turn or outside any. */
import { isDeepStrictEqual } from 'node:util';
import { isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { type EventRow, FIRST_ADDED_SEQ, isEventRow, type Row, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const LOST_SUMMARY = 'The rest of this compaction is missing from the session log.';

const getOwner = ({ compactionId, sourceCommandId }: JsonObject): JsonObject => ({
  compactionId,
  sourceCommandId,
});

const createStage: StageFactory = (context, next) => {
  let turn: number | null = null;
  let pendingCut = context.header.seedLength ?? Infinity;
  let open: { owner: JsonObject; isSummarised: boolean } | undefined;

  /** The turn boundary that ended the open compaction. DSH accepts it only if a `session/end-seed` follows. */
  let crossing: Row | undefined;
  // Early releases wrote no `compactionId`.
  const isLegacyOwner = ({ compactionId }: JsonObject): boolean =>
    compactionId === undefined && context.format.fragments === 'events';

  const isOpen = (data: JsonObject): boolean =>
    open !== undefined && (isLegacyOwner(data) || isDeepStrictEqual(getOwner(data), open.owner));

  /** Sets the owner fields of `holder`, which is the row's data or its message source. */
  const assignOwner = (row: EventRow, holder: JsonObject, owner: JsonObject): void => {
    if (isLegacyOwner(holder) || isDeepStrictEqual(getOwner(holder), owner)) return;
    context.reportIrregularity(row, `${row.type} has an invalid compactionId or sourceCommandId`);
    Object.assign(holder, owner);
    row.changed = true;
  };

  const createOwner = (row: Row, data: JsonObject): JsonObject => ({
    ...getOwner(data),
    ...(!isName(data.compactionId) &&
      !isLegacyOwner(data) && { compactionId: `repaired-compaction-${row.seq}` }),
  });

  /** After a gap, another id means another compaction, not a wrong field. */
  const hasGaps = (): boolean => context.collector.gaps.length > 0;

  const reportCrossing = (): void => {
    if (crossing) context.reportIrregularity(crossing, 'a compaction is never ended');
    crossing = undefined;
  };

  const closeCompaction = (neighbor: Row): void => {
    if (open)
      next(
        context.createEvent(neighbor, 'compaction/end', {
          ...open.owner,
          turn,
          ...(!open.isSummarised && { error: LOST_SUMMARY }),
        }),
      );
    open = undefined;
  };

  const openCompaction = (row: Row, data: JsonObject): void => {
    context.reportIrregularity(row, `${row.type} is outside its compaction`);
    closeCompaction(row);
    open = { owner: createOwner(row, data), isSummarised: false };
    next(context.createEvent(row, 'compaction/start', { ...open.owner, turn }));
  };

  /** Assigns the row to the open compaction if `canJoin`, and otherwise opens one for it. */
  const joinCompaction = (row: EventRow, holder: JsonObject, canJoin: boolean): void => {
    if (!open || !canJoin) openCompaction(row, holder);
    if (open) assignOwner(row, holder, open.owner);
  };

  const assignTurn = (row: EventRow): void => {
    if (row.event.data.turn !== turn) context.reportIrregularity(row, `${row.type} names another turn`);
    updateEventData(row, { turn });
  };

  const acceptEvent = (row: EventRow): boolean => {
    const { data, surfaceOp } = row.event;
    switch (row.type) {
      case 'turn/start':
      case 'turn/end':
        if (open) crossing ??= row;
        closeCompaction(row);
        turn = row.type === 'turn/start' ? (row.turn ?? null) : null;
        break;
      case 'session/end-seed':
        open = crossing = undefined;
        break;
      case 'compaction/start':
        if (open) crossing ??= row;
        reportCrossing();
        closeCompaction(row);
        assignTurn(row);
        open = { owner: createOwner(row, data), isSummarised: false };
        assignOwner(row, data, open.owner);
        break;
      case 'compaction/summary':
        joinCompaction(row, data, !open?.isSummarised && (isOpen(data) || !hasGaps()));
        if (open) open.isSummarised = true;
        break;
      case 'compaction/end':
        if (!open || (!isOpen(data) && hasGaps())) return false;
        assignOwner(row, data, open.owner);
        assignTurn(row);
        if (!open.isSummarised && data.error === undefined) {
          context.reportIrregularity(row, 'a compaction has no summary');
          updateEventData(row, { error: LOST_SUMMARY });
        }
        open = undefined;
        break;
      case 'user/message': {
        const source = toObject(data.source);
        const kind = source.kind === 'plugin' ? source.plugin : source.kind;
        const isCheckpoint =
          isObject(surfaceOp) && kind === (source.kind === 'plugin' ? 'compact' : 'compact-checkpoint');
        if (isCheckpoint) joinCompaction(row, source, isOpen(source) || !hasGaps());
      }
    }
    return true;
  };

  return {
    push(row) {
      // A migration inserts a `session/end-seed` at the cut of a v0 or v1 fork.
      if (row.seq >= pendingCut && row.seq < FIRST_ADDED_SEQ) {
        open = crossing = undefined;
        pendingCut = Infinity;
      }
      if (!isEventRow(row) || acceptEvent(row)) next(row);
      else context.collector.reportDiscardedRow(row);
    },
    end: reportCrossing,
  };
};

export const compactionsRule = {
  findings: [],
  phase: 'references',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
