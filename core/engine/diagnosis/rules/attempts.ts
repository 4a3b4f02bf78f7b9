/** In v0 and v1 a reply must cite exactly the chunks of its attempt, and they must assemble into its message. */
import { isDeepStrictEqual } from 'node:util';
import { toObject } from '../../../base/bytes/json.ts';
import type { Citation } from '../../../dsh/format/events.ts';
import { assembleContent, doChunksMatchMessage } from '../model/assemble-chunks.ts';
import { STREAM_MISMATCH } from '../model/common-findings.ts';
import { toBlocks } from '../model/messages.ts';
import { CHUNK, type EventRow, getEventMessage, isEventRow, type Row } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';
import { expandCitations } from '../model/seq-allocator.ts';

const ATTEMPT_END_TYPES = new Set(['turn/end', 'step/end', 'llm/retry', 'llm/retry-started']);

const createStage: StageFactory = (context, next) => {
  const { collector, format } = context;
  if (format.fragments === 'streams') return { push: next };
  /** All rows from the attempt's first chunk on. */
  let buffered: Row[] = [];
  let isFinished = false;

  const flushRows = (reply?: Row): void => {
    const [first] = buffered;
    const last = reply?.event?.sourceEventSeqs?.length
      ? reply
      : buffered.findLast(({ type }) => type === CHUNK);
    if (first && last && first.seq < context.seedLength && last.seq + last.count > context.seedLength) {
      context.reportIrregularity(first, 'the fork begins inside a reply');
      context.seedLength = first.seq;
    }
    for (const row of buffered) next(row);
    buffered = [];
    isFinished = false;
  };

  const reconcileCitations = (message: EventRow): void => {
    const cited = message.event.sourceEventSeqs;
    const chunks = buffered.filter(({ type }) => type === CHUNK);
    restoreContent(message, chunks);
    if (cited ? cited.length === 0 : chunks.length === 0) return;
    const citesAll = cited !== undefined && citesExactly(cited, chunks);
    if (citesAll && doChunksMatchMessage(chunks, message.event)) return;

    const firstCited = cited?.flat()[0] ?? 0;
    const ownChunks = chunks.filter(({ seq, count }) => seq + count > firstCited);
    // If an earlier attempt lost its end, its chunks are the only copy of its text. DSH could not separate the two attempts, so the reply's own chunks are dropped.
    const canRetainChunks =
      ownChunks.length === chunks.length &&
      ownChunks.length > 0 &&
      doChunksMatchMessage(ownChunks, message.event);
    collector.addUnexplainedFinding(message, STREAM_MISMATCH, {
      loss: canRetainChunks ? 'nothing' : 'timings',
    });
    for (
      let index = collector.gaps.length - 1, gap;
      (gap = collector.gaps[index]) && gap.from >= firstCited && cited;
      index--
    ) {
      gap.onlyFragments = countCited(cited, gap.from, gap.to) === gap.to - gap.from;
    }
    const dropped = new Set(canRetainChunks ? [] : ownChunks);
    buffered = buffered.filter((row) => !dropped.has(row));
    message.event.sourceEventSeqs = canRetainChunks
      ? expandCitations(ownChunks.map(({ seq, count }) => [seq, seq + count - 1]))
      : [];
    message.changed = true;
  };

  return {
    push(row) {
      if (row.type === CHUNK) {
        if (isFinished) flushRows();
        isFinished = row.event !== undefined && toObject(row.event.data.chunk).type === 'finish';
        return void buffered.push(row);
      }
      const isReply = row.type === 'assistant/message';
      if (isReply && isEventRow(row) && row.event.surfaceOp === 'append') reconcileCitations(row);
      if (isReply || ATTEMPT_END_TYPES.has(row.type)) flushRows(isReply ? row : undefined);
      // A later stage may add a reply for a stray result, and a reply would end the buffered attempt.
      const isResult = row.type === 'tool/result' && row.event?.surfaceOp === 'append';
      if (buffered.length > 0 && !isResult) buffered.push(row);
      else next(row);
    },
    end: flushRows,
  };
};

/** If a message has lost its content, the chunks that it cites are the only copy of its text. */
function restoreContent(row: EventRow, chunks: readonly Row[]): void {
  const message = getEventMessage(row.event);
  if (!row.changed || !isDeepStrictEqual(message.content, [])) return;
  if (citesExactly(row.event.sourceEventSeqs ?? [], chunks))
    message.content = toBlocks(assembleContent(chunks, row.event));
}

function citesExactly(cited: readonly Citation[], chunks: readonly Row[]): boolean {
  if (countCited(cited, 0, Infinity) !== chunks.reduce((sum, { count }) => sum + count, 0)) return false;
  const seqs = cited.some(Array.isArray) ? expandCitations(cited) : cited;
  let index = 0;
  for (const { seq, count } of chunks) {
    for (let offset = 0; offset < count; offset++) if (seqs[index++] !== seq + offset) return false;
  }
  return true;
}

function countCited(cited: readonly Citation[], from: number, to: number): number {
  let count = 0;
  for (const citation of cited) {
    if (typeof citation === 'number') count += Number(citation >= from && citation < to);
    else count += Math.max(0, Math.min(citation[1] + 1, to) - Math.max(citation[0], from));
  }
  return count;
}

export const attemptsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
