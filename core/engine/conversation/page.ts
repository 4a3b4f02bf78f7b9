import { NEWLINE } from '../../base/bytes/ascii.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { UsageError } from '../../base/errors/failure.ts';
import { type MessageEntry, MessageParser, getEntryMessage } from './message-parser.ts';
import type { IndexedLog } from './frame-index.ts';
import { type LineBlock, readLinesFrom } from './line-source.ts';
import {
  comparePositions,
  type Cursor,
  END_POSITION,
  formatCursor,
  parseCursor,
  type Position,
  START_POSITION,
  computeCursorTag,
} from './position.ts';
import { takeEntriesBefore, iterateEntriesFrom, iteratePassesBackward } from './iterate-entries.ts';
import { truncateMessage } from './truncate-message.ts';
import { decodeSpanCached } from './span-cache.ts';
import type { ConversationPage, PagedMessage, PageRequest } from './types.ts';

export const DEFAULT_PAGE_MESSAGES = 50;
export const MAX_PAGE_MESSAGES = 500;
/** A page ends early when its rows exceed this size, but always has at least one message. */
const MAX_PAGE_BYTES = 4 * MiB;

/** The entries before or after a position, and whether more exist in that direction. */
interface PageHalf {
  readonly entries: readonly MessageEntry[];
  readonly hasMore: boolean;
}

const NO_ENTRIES: PageHalf = { entries: [], hasMore: false };
const NOT_READ: PageHalf = { entries: [], hasMore: true };

export function readPage(log: IndexedLog, request: PageRequest): ConversationPage {
  const { before, after, around, limit: requestedLimit = DEFAULT_PAGE_MESSAGES } = request;
  const [cursorText, ...otherCursors] = [before, after, around].filter((cursor) => cursor !== undefined);
  if (otherCursors.length > 0)
    throw new UsageError(
      `A page request takes one cursor (before, after or around), but got ${otherCursors.length + 1}.`,
    );
  if (!Number.isInteger(requestedLimit) || requestedLimit < 1)
    throw new UsageError(`The page limit must be an integer of at least 1, but got ${requestedLimit}.`);
  const limit = Math.min(requestedLimit, MAX_PAGE_MESSAGES);

  if (request.fromStart) {
    if (cursorText !== undefined) throw new UsageError('A page request with fromStart takes no cursor.');
    return createPage(NO_ENTRIES, new PageSource(log).readFrom(START_POSITION, limit), false);
  }

  const readLastPage = (restarted: boolean): ConversationPage =>
    createPage(new PageSource(log).readBefore(END_POSITION, limit), NO_ENTRIES, restarted);
  if (cursorText === undefined) return readLastPage(false);

  const cursor = parseCursor(cursorText);
  if (cursor.span >= log.spans.length) return readLastPage(true);
  const source = new PageSource(log, cursor);
  const earlierCount = before !== undefined ? limit : after !== undefined ? 0 : limit >> 1;
  const startPosition = after === undefined ? cursor : { ...cursor, part: cursor.part + 1 };
  const earlier = after === undefined ? source.readBefore(cursor, earlierCount) : NOT_READ;
  const later =
    before === undefined ? source.readFrom(startPosition, limit - earlier.entries.length) : NOT_READ;
  return source.isCursorValid ? createPage(earlier, later, false) : readLastPage(true);
}

export const toPagedMessage = (entry: MessageEntry): PagedMessage => ({
  cursor: formatCursor(entry.cursor),
  ...truncateMessage(getEntryMessage(entry)),
});

function createPage(earlier: PageHalf, later: PageHalf, restarted: boolean): ConversationPage {
  const messages = [...earlier.entries, ...later.entries].map(toPagedMessage);
  return { messages, hasEarlier: earlier.hasMore, hasLater: later.hasMore, restarted };
}

const copyEntry = (entry: MessageEntry): MessageEntry =>
  'line' in entry ? { ...entry, line: Buffer.from(entry.line) } : entry;

const measureEntry = (entry: MessageEntry): number =>
  'line' in entry ? entry.line.length : entry.message.blocks.reduce((sum, { text }) => sum + text.length, 0);

class PageSource {
  readonly #log: IndexedLog;
  readonly #cursor: Cursor | undefined;
  /** True once the cursor's line is found at its position, which shows that the log was not rewritten. */
  isCursorValid = false;

  constructor(log: IndexedLog, cursor?: Cursor) {
    this.#log = log;
    this.#cursor = cursor;
  }

  readBefore(position: Position, limit: number): PageHalf {
    let entries: MessageEntry[] = [];
    let bytes = 0;
    for (const { span, requiredLine } of iteratePassesBackward(this.#log, position)) {
      const earlier: MessageEntry[] = [];
      const exceedsLimits = (count = earlier.length + entries.length): boolean =>
        count > limit || (count > 1 && bytes > MAX_PAGE_BYTES);
      let hasMore = false;
      const end = entries[0]?.cursor ?? position;
      for (const entry of takeEntriesBefore(
        end,
        new MessageParser(this.#log, span).parseEntries(this.#readBlocksFrom(span), requiredLine),
      )) {
        earlier.push(copyEntry(entry));
        for (bytes += measureEntry(entry); exceedsLimits(); hasMore = true)
          bytes -= measureEntry(earlier.shift() as MessageEntry);
      }
      entries = [...earlier, ...entries];
      if (hasMore) return { entries, hasMore };
    }
    return { entries, hasMore: false };
  }

  readFrom(position: Position, limit: number): PageHalf {
    const entries: MessageEntry[] = [];
    let bytes = 0;
    for (const entry of iterateEntriesFrom(this.#log, position, (span) => this.#readBlocksFrom(span))) {
      if (comparePositions(entry.cursor, position) < 0) continue;
      bytes += measureEntry(entry);
      if (entries.length === limit || (entries.length > 0 && bytes > MAX_PAGE_BYTES)) {
        return { entries, hasMore: true };
      }
      entries.push(copyEntry(entry));
    }
    return { entries, hasMore: false };
  }

  *#readBlocksFrom(span: number): Generator<LineBlock, void> {
    for (const block of readLinesFrom(this.#log, span, decodeSpanCached)) {
      this.isCursorValid ||= this.#cursor !== undefined && containsCursorLine(block, this.#cursor);
      yield block;
    }
  }
}

function containsCursorLine({ bytes, span, offset }: LineBlock, cursor: Cursor): boolean {
  const end = cursor.end - offset;
  if (span !== cursor.span || end < 1 || end > bytes.length) return false;
  const start = bytes.subarray(0, end - 1).lastIndexOf(NEWLINE) + 1;
  return computeCursorTag(bytes, start, end) === cursor.tag;
}
