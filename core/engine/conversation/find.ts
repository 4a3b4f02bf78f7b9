import { UsageError } from '../../base/errors/failure.ts';
import { getEntryMessage } from './message-parser.ts';
import type { IndexedLog } from './frame-index.ts';
import { formatCursor } from './position.ts';
import { iterateEntries } from './iterate-entries.ts';
import { isMarkdownBlock } from './message-traits.ts';
import { createOccurrenceFinder, type Occurrence } from './occurrences.ts';
import { splitsSurrogatePair } from './truncate-message.ts';
import type { FindMatch, FindResult } from './types.ts';

const MAX_MATCHES = 500;
const MAX_QUERY_LENGTH = 1000;
const CONTEXT_LENGTH = 60;
/** Matches in longer blocks are built at once, so that the text is not retained until the end of the search. */
const MAX_RETAINED_LENGTH = 16_000;

/** The matches of one block. Most batches are discarded, so their excerpts are built on demand. */
interface MatchBatch {
  readonly count: number;
  readonly matches: Iterable<FindMatch>;
}

/** Counts all occurrences of `query`, and lists the last `MAX_MATCHES` of those whose index is below `endIndex`. */
export function findText(log: IndexedLog, query: string, endIndex = Infinity): FindResult {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new UsageError(`The query has ${query.length} characters; the limit is ${MAX_QUERY_LENGTH}.`);
  }
  if (query.trim() === '') return { matches: [], firstIndex: 0, total: 0 };
  const iterateOccurrences = createOccurrenceFinder(query);
  const batches: MatchBatch[] = [];
  let total = 0;
  for (const entry of iterateEntries(log)) {
    const message = getEntryMessage(entry);
    const { cursor } = entry;
    const { kind, time } = message;
    if (kind === 'damage') continue;
    for (const [blockIndex, block] of message.blocks.entries()) {
      const isMarkdown = isMarkdownBlock(message, block);
      const occurrenceCount = iterateOccurrences(block.text, isMarkdown).reduce((sum) => sum + 1, 0);
      const end = Math.min(occurrenceCount, endIndex - total);
      total += occurrenceCount;
      if (end <= 0) continue;
      const start = Math.max(0, end - MAX_MATCHES);
      const location = { cursor: formatCursor(cursor), kind, time, block: blockIndex, occurrenceCount };
      const occurrences = iterateOccurrences(block.text, isMarkdown).take(end).drop(start);
      const matches = occurrences.map((occurrence, index) => ({
        ...location,
        occurrenceIndex: start + index,
        ...createExcerpt(block.text, occurrence),
      }));
      addBatch(batches, end - start, matches, block.text.length);
    }
  }
  const matches = batches.flatMap((batch) => [...batch.matches]).slice(-MAX_MATCHES);
  return { matches, firstIndex: Math.min(total, endIndex) - matches.length, total };
}

/** Appends a batch, and discards the oldest ones that the last `MAX_MATCHES` matches do not need. */
function addBatch(
  batches: MatchBatch[],
  count: number,
  matches: Iterable<FindMatch>,
  textLength: number,
): void {
  // A string slice retains the whole text in memory; `structuredClone` copies only the excerpt.
  const source = textLength > MAX_RETAINED_LENGTH ? structuredClone([...matches]) : matches;
  batches.push({ count, matches: source });
  let retainedCount = 0;
  const firstNeededIndex = batches.findLastIndex((batch) => (retainedCount += batch.count) >= MAX_MATCHES);
  batches.splice(0, firstNeededIndex);
}

export function createExcerpt(
  text: string,
  { start, end }: Occurrence,
): Pick<FindMatch, 'offset' | 'before' | 'match' | 'after'> {
  const alignToCodePoint = (offset: number): number =>
    splitsSurrogatePair(text, offset) ? offset - 1 : offset;
  return {
    offset: start,
    before: text.slice(alignToCodePoint(Math.max(0, start - CONTEXT_LENGTH)), start),
    match: text.slice(start, end),
    after: text.slice(end, alignToCodePoint(end + CONTEXT_LENGTH)),
  };
}
