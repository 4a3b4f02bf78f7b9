import { type MessageEntry, MessageParser, type ParserObserver } from './message-parser.ts';
import type { IndexedLog } from './frame-index.ts';
import { type LineBlock, readLinesFrom } from './line-source.ts';
import { comparePositions, type LineEnd, type Position } from './position.ts';

export const iterateEntries = (log: IndexedLog): Iterable<MessageEntry> =>
  new MessageParser(log, 0).parseEntries(readLinesFrom(log, 0));

/** Yields `span`, then earlier spans at doubling distances, ending with 0. */
function* iterateWithBackoff(span: number): Generator<number, void> {
  for (let distance = 0; distance < span; distance = 2 * distance + 1) yield span - distance;
  yield 0;
}

/** A forward pass over part of a log. */
export interface Pass {
  readonly span: number;
  /** The start of the previous pass. A pass that has found no boundary row by then ends, to keep the total linear. */
  readonly requiredLine?: LineEnd;
}

/** Yields passes with successively earlier starts for a search before a position, since rows are parsed forwards. */
export function* iteratePassesBackward(log: IndexedLog, position: Position): Generator<Pass, void> {
  let requiredLine: LineEnd | undefined;
  for (const span of iterateWithBackoff(Math.min(position.span, log.spans.length - 1))) {
    yield { span, requiredLine };
    requiredLine = { span, end: 0 };
  }
}

export function* takeEntriesBefore(
  position: Position,
  entries: Iterable<MessageEntry>,
): Generator<MessageEntry, void> {
  for (const entry of entries) {
    if (comparePositions(entry.cursor, position) >= 0) return;
    yield entry;
  }
}

/** Yields every entry from `line` on, and may yield earlier ones: parsing starts at a boundary row before `line`. */
export function* iterateEntriesFrom(
  log: IndexedLog,
  line: LineEnd,
  readBlocksFrom: (span: number) => Iterable<LineBlock>,
  observer?: ParserObserver,
): Generator<MessageEntry, void> {
  for (const span of iterateWithBackoff(line.span)) {
    const parser = new MessageParser(log, span, observer);
    yield* parser.parseEntries(readBlocksFrom(span), line);
    if (parser.isSynchronized) return;
  }
}
