import { UsageError } from '../../base/errors/failure.ts';
import { type MessageEntry, MessageParser } from './message-parser.ts';
import type { IndexedLog } from './frame-index.ts';
import { readLinesFrom } from './line-source.ts';
import { toPagedMessage, readPage } from './page.ts';
import { END_POSITION, parseCursor, type Position } from './position.ts';
import { takeEntriesBefore, iteratePassesBackward, type Pass } from './iterate-entries.ts';
import type { PagedMessage } from './types.ts';

export interface LastMessages {
  /** Oldest first. Streamed, so memory use does not depend on `limit`. */
  readonly messages: Iterable<PagedMessage>;
  readonly hasEarlier: boolean;
}

/** Reads the last `limit` messages of the log, or the last `limit` before the cursor `before`. */
export function readLastMessages(log: IndexedLog, limit: number, before?: string): LastMessages {
  const page = readPage(log, { before, limit });
  if (page.restarted) {
    throw new UsageError(`Cursor "${before}" belongs to another log, or this log has been rewritten.`);
  }
  if (page.messages.length === limit || !page.hasEarlier) return page;
  return streamLastMessages(log, limit, before === undefined ? END_POSITION : parseCursor(before));
}

function streamLastMessages(log: IndexedLog, limit: number, end: Position): LastMessages {
  const parseEntries = ({ span, requiredLine }: Pass, passEnd: Position): Generator<MessageEntry, void> =>
    takeEntriesBefore(
      passEnd,
      new MessageParser(log, span).parseEntries(readLinesFrom(log, span), requiredLine),
    );
  let firstSpan = 0;
  let entryCount = 0;
  let firstCountedPosition = end;
  for (const pass of iteratePassesBackward(log, end)) {
    firstSpan = pass.span;
    let firstPosition: Position | undefined;
    for (const { cursor } of parseEntries(pass, firstCountedPosition)) {
      firstPosition ??= cursor;
      entryCount++;
    }
    firstCountedPosition = firstPosition ?? firstCountedPosition;
    if (entryCount > limit) break;
  }
  function* iterateMessages(): Generator<PagedMessage, void> {
    let skipCount = entryCount - limit;
    for (const entry of parseEntries({ span: firstSpan }, end))
      if (skipCount-- <= 0) yield toPagedMessage(entry);
  }
  return { messages: iterateMessages(), hasEarlier: entryCount > limit };
}
