/** A migration folds the chunks of a v0 or v1 log into their reply, so no other event may refer to one. */
import { findFirstRangeEndingAfter, type SeqRange } from '../model/ranges.ts';
import { CHUNK, type EventRow, isEventRow, isSkippedByDsh, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';
import { expandCitations } from '../model/seq-allocator.ts';

const createStage: StageFactory = (context, next) => {
  if (context.format.fragments === 'streams') return { push: next };
  const chunkRanges: SeqRange[] = [];

  const isChunkSeq = (seq: unknown): boolean =>
    typeof seq === 'number' && (findFirstRangeEndingAfter(chunkRanges, seq)?.from ?? Infinity) <= seq;

  const removeChunkReferences = (row: EventRow): void => {
    const { type, event } = row;
    const cited = type === 'assistant/message' ? [] : expandCitations(event.sourceEventSeqs ?? []);
    const hasChunkSource = type === 'command/done' && isChunkSeq(event.data.sourceEventSeq);
    if (!hasChunkSource && !cited.some(isChunkSeq)) return;
    context.reportIrregularity(row, `${type} refers to a fragment of a reply`);
    if (hasChunkSource) return updateEventData(row, { sourceEventSeq: undefined });
    event.sourceEventSeqs = cited.filter((seq) => !isChunkSeq(seq));
    if (event.sourceEventSeqs.length === 0) delete event.sourceEventSeqs;
    row.changed = true;
  };

  return {
    push(row) {
      const last = chunkRanges.at(-1);
      if (row.type === CHUNK && last?.to === row.seq) last.to += row.count;
      else if (row.type === CHUNK) chunkRanges.push({ from: row.seq, to: row.seq + row.count });
      else if (isEventRow(row) && !isSkippedByDsh(row)) removeChunkReferences(row);
      next(row);
    },
  };
};

export const chunkReferencesRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  isMigrationOnly: true,
  createStage,
} satisfies Rule;
