/**
 * A compaction or prune states how many tokens it replaces, and DSH 0.1.0 subtracts them from a running total.
 * If messages are lost the claim is too high, and DSH refuses a negative total.
 */
import { filterObjects, isCount, isObject, type JsonObject } from '../../../base/bytes/json.ts';
import { type EventRow, getEventMessage, isEventRow, isSkippedByDsh, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';
import { announcesSpan } from './replacements.ts';

/** DSH's estimate: four characters a token, and four tokens more for each block and each message. */
const CHARS_PER_TOKEN = 4;
const OVERHEAD = 4;

const estimateTextTokens = (text: unknown): number =>
  typeof text === 'string' ? Math.ceil(text.length / CHARS_PER_TOKEN) : 0;

const estimateContentTokens = (content: unknown): number =>
  filterObjects(content).reduce((sum, block) => sum + OVERHEAD + estimateBlockTokens(block), 0);

function estimateBlockTokens(block: JsonObject): number {
  if (block.type === 'text' || block.type === 'reasoning') return estimateTextTokens(block.text);
  if (block.type === 'tool-call') return estimateTextTokens(block.name) + estimateTextTokens(block.arguments);
  return block.type === 'tool-result'
    ? estimateContentTokens(block.content)
    : estimateTextTokens(JSON.stringify(block));
}

function estimateMessageTokens({ type, event }: EventRow): number {
  const tokens = estimateContentTokens(getEventMessage(event).content);
  return tokens === 0 && type === 'assistant/message' ? 0 : tokens + OVERHEAD;
}

/** Runs after `replacements`, so spans already hold new seqs. */
const createStage: StageFactory = ({ collector, format, output }, next) => {
  const { nodes } = output.validator.surface;
  const [startKey, endKey] = format.replaceKeys;
  /** What each node of the context adds to DSH's total, by new seq. */
  const tokensBySeq = new Map<number, number>();
  /** The claimed token count. It applies to the next event only. */
  let claim: number | undefined;

  const getSpan = (start: unknown, end: unknown): number[] =>
    nodes.slice(nodes.lastIndexOf(start as number), nodes.lastIndexOf(end as number) + 1);
  const sumTokens = (span: readonly number[]): number =>
    span.reduce((sum, seq) => sum + (tokensBySeq.get(seq) ?? 0), 0);

  const limitClaim = (row: EventRow): number | undefined => {
    const { shadowedTokenCount: stated, shadowedSeqs } = row.event.data;
    if (!isCount(stated)) return undefined;
    if (collector.gaps.length === 0) return stated;
    const shadowedTokenCount = Math.max(0, Math.min(stated, sumTokens(shadowedSeqs as number[])));
    updateEventData(row, { shadowedTokenCount });
    return shadowedTokenCount;
  };

  const countTokens = (row: EventRow): number => {
    const { surfaceOp } = row.event;
    if (!isObject(surfaceOp)) return estimateMessageTokens(row);
    const span = getSpan(surfaceOp[startKey], surfaceOp[endKey]);
    const replaced = sumTokens(span);
    for (const seq of span) tokensBySeq.delete(seq);
    // Without a claim DSH leaves its total as it is.
    return claim === undefined ? replaced : replaced - claim + estimateMessageTokens(row);
  };

  return {
    push(row) {
      if (isEventRow(row) && row.event.surfaceOp && !isSkippedByDsh(row))
        tokensBySeq.set(output.count, countTokens(row));
      claim = isEventRow(row) && announcesSpan(row) ? limitClaim(row) : undefined;
      next(row);
    },
  };
};

export const tokenClaimsRule = { findings: [], phase: 'references', createStage } satisfies Rule;
