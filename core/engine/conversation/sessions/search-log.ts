import { createExcerpt } from '../find.ts';
import type { IndexedLog } from '../frame-index.ts';
import { iterateEntriesFrom } from '../iterate-entries.ts';
import { readLinesFrom } from '../line-source.ts';
import { getEntryMessage } from '../message-parser.ts';
import { createOccurrenceFinder } from '../occurrences.ts';
import { formatCursor } from '../position.ts';
import type { FindMatch } from '../types.ts';
import { Prefilter } from './prefilter.ts';

/** The first occurrence of the query in one message. */
export type MessageMatch = Omit<FindMatch, 'occurrenceIndex' | 'occurrenceCount'>;

export interface LogMatches {
  /** The number of messages that contain the query. */
  readonly matchCount: number;
  /** The first `maxMatches` of them, oldest first. */
  readonly matches: readonly MessageMatch[];
}

/** Returns a function that searches one log for `query`, literally and case-insensitively. */
export function createLogSearcher(query: string, maxMatches: number): (log: IndexedLog) => LogMatches {
  const prefilter = new Prefilter(query);
  const iterateOccurrences = createOccurrenceFinder(query);

  return (log) => {
    const readBlocksFrom = (span: number): ReturnType<typeof readLinesFrom> => readLinesFrom(log, span);
    const firstCandidate = readBlocksFrom(0).find(({ bytes }) => prefilter.mayMatchRows(bytes));
    const matches: MessageMatch[] = [];
    let matchCount = 0;
    if (!firstCandidate) return { matchCount, matches };

    for (const entry of iterateEntriesFrom(log, { span: firstCandidate.span, end: 0 }, readBlocksFrom)) {
      if ('line' in entry && !prefilter.mayMatchMessage(entry.line)) continue;
      const { kind, time, blocks } = getEntryMessage(entry);
      if (kind === 'damage') continue;
      for (const [block, { text }] of blocks.entries()) {
        const [occurrence] = iterateOccurrences(text, false);
        if (!occurrence) continue;
        if (matchCount++ < maxMatches) {
          // A string slice retains the whole text in memory; `structuredClone` copies only the excerpt.
          const excerpt = structuredClone(createExcerpt(text, occurrence));
          matches.push({ cursor: formatCursor(entry.cursor), kind, time, block, ...excerpt });
        }
        break;
      }
    }
    return { matchCount, matches };
  };
}
