/** Parses the rows of a log into user-visible messages. Paging, search, export and the summary all use it. */
import { NEWLINE, OPEN_BRACE, SPACE } from '../../base/bytes/ascii.ts';
import { type JsonObject, toObject, toText } from '../../base/bytes/json.ts';
import { findLineEnd } from '../../base/bytes/lines.ts';
import { getSessionTitle } from '../../dsh/format/session-summary.ts';
import { PACKED_LISTS } from '../../dsh/format/events.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';
import { RowBudget } from '../../dsh/log/row-budget.ts';
import {
  type CallInfo,
  createCommandMessage,
  createCommandResultMessage,
  createDeliverablesMessage,
  createSubCallMessage,
  createSubResultMessage,
  toCallInfo,
} from './event-messages.ts';
import { countPackedEvents, createGapMessage } from './seq-gaps.ts';
import { ReplyBuffer } from './reply-buffer.ts';
import type { LineBlock } from './line-source.ts';
import {
  createCompactionMessage,
  createDamageMessage,
  convertRowToMessage,
  parseMessageLine,
  toName,
  readRow,
  createTurnEndMessage,
} from './messages.ts';
import { compareLines, type Cursor, type LineEnd, LinePart, computeCursorTag } from './position.ts';
import { DAMAGE_ROW } from './span-text.ts';
import type { Message } from './types.ts';

/** A parsed message, or its unparsed `line`, which is valid until the next entry is read. */
export type MessageEntry = { readonly cursor: Cursor } & (
  { readonly message: Message } | { readonly line: Buffer; readonly parseLine: (line: Buffer) => Message }
);

export const getEntryMessage = (entry: MessageEntry): Message =>
  'message' in entry ? entry.message : entry.parseLine(entry.line);

export interface ParserObserver {
  onTurn(position: LineEnd): void;
  onTitle(title: string, position: LineEnd): void;
}

/** Enough bytes for the `type` of a row and of its `chunk`. */
const PREFIX_BYTES = 192;
const ROW_PREFIX = /^\{"type":"([^"\\]+)",(?:"seq0?":(\d{1,15}),)?/;
const APPEND_SUFFIX = /"surfaceOp":"append"\}\r?\n$/;
const APPEND_SUFFIX_BYTES = 24;

/** After a row of one of these types, parsing does not depend on any earlier row. */
const BOUNDARY_TYPES = new Set([
  'turn/start',
  'turn/end',
  'step/start',
  'step/end',
  'assistant/message',
  'llm/retry',
  DAMAGE_ROW,
]);

/** Whether `line` can be the start of a row. No row contains control bytes, such as the zeros left by a lost write. */
const isPartialRow = (line: Buffer): boolean => line[0] === OPEN_BRACE && line.every((byte) => byte >= SPACE);

export class MessageParser {
  /** False until a parser that starts after span 0 has read a boundary row. It emits nothing until then. */
  isSynchronized: boolean;
  readonly #observer: ParserObserver | undefined;
  readonly #attempt = new ReplyBuffer((line) => this.#parseLine(line));
  readonly #pendingEntries: MessageEntry[] = [];
  readonly #rowBudget: RowBudget;
  #calls = new Map<string, CallInfo>();
  /** The seq that follows the previous row, or NaN if that is unknown. */
  #expectedSeq = NaN;
  #compactionSummary: JsonObject | undefined;
  /** The previous line's span if that line was damaged, else -1. Consecutive damage is reported once per span. */
  #damagedSpan = -1;
  #block: LineBlock = { bytes: Buffer.alloc(0), span: 0, offset: 0 };
  #start = 0;
  #end = 0;

  constructor(log: Pick<LogFile, 'size'>, firstSpan: number, observer?: ParserObserver) {
    this.#rowBudget = new RowBudget(log.size);
    this.isSynchronized = firstSpan === 0;
    this.#observer = observer;
  }

  /** Returns early if the parser is not synchronized when it reaches `requiredLine`. */
  *parseEntries(blocks: Iterable<LineBlock>, requiredLine?: LineEnd): Generator<MessageEntry, void> {
    let lastCursor: Cursor | undefined;
    for (const block of blocks) {
      const { bytes } = (this.#block = block);
      for (this.#end = 0; this.#end < bytes.length;) {
        this.#start = this.#end;
        this.#end = findLineEnd(bytes, this.#start);
        if (!this.isSynchronized && requiredLine && compareLines(this.#getLineEnd(), requiredLine) >= 0)
          return;
        this.#rowBudget.countRow();
        this.#readLine(bytes, this.#start, this.#end);
        if (this.#pendingEntries.length > 0) yield* this.#pendingEntries.splice(0);
      }
      lastCursor = this.#createCursor(LinePart.openAttempt);
    }
    const message = this.#attempt.takeMessage();
    if (message && lastCursor) yield { cursor: lastCursor, message };
  }

  #readLine(bytes: Buffer, start: number, end: number): void {
    const prefix = bytes.toString('latin1', start, Math.min(end, start + PREFIX_BYTES));
    const match = bytes[end - 1] === NEWLINE ? ROW_PREFIX.exec(prefix) : null;
    const type = match?.[1];
    if (type === undefined) return this.#normalizeLine(bytes.subarray(start, end));
    const seq = Number(match?.[2]);
    if (this.isSynchronized) {
      if (seq > this.#expectedSeq) this.#emitGap(seq);
      this.#readRow(type, prefix, bytes, start, end);
    } else this.isSynchronized = BOUNDARY_TYPES.has(type);
    const eventCount = PACKED_LISTS.has(type) ? countPackedEvents(bytes, start, end) : 1;
    this.#expectedSeq = type === 'session' ? 0 : seq + eventCount;
    this.#damagedSpan = type === DAMAGE_ROW ? this.#block.span : -1;
  }

  /**
   * Reserializes a row with `type` first, as DSH writes it. A truncated last line is an append in progress, not
   * damage.
   */
  #normalizeLine(line: Buffer): void {
    const text = Buffer.from(line.toString().trim());
    if (text.length === 0) return;
    const parsed = readRow(text);
    if (typeof parsed === 'string') this.#rowBudget.countInvalidRow();
    if (typeof parsed === 'string' && isPartialRow(line)) return;
    const row = typeof parsed === 'string' ? { type: DAMAGE_ROW, data: { text: parsed } } : parsed;
    const normalized = Buffer.from(`${JSON.stringify({ type: undefined, seq: undefined, ...row })}\n`);
    if (ROW_PREFIX.test(normalized.toString('latin1', 0, PREFIX_BYTES)))
      this.#readLine(normalized, 0, normalized.length);
    else this.#expectedSeq = NaN;
  }

  #readRow(type: string, prefix: string, bytes: Buffer, start: number, end: number): void {
    const attempt = this.#attempt;
    switch (type) {
      case 'assistant/chunk':
      case 'text-chunks':
      case 'reasoning-chunks':
      case 'tool-call-chunks':
        if (attempt.state !== 'streaming') this.#endAttempt();
        attempt.addFragment(bytes, start, end);
        attempt.state =
          type === 'assistant/chunk' && prefix.includes('"type":"finish"') ? 'finished' : 'streaming';
        return;
      case 'assistant/attempt':
        this.#endAttempt();
        attempt.addFragment(bytes, start, end);
        attempt.state = 'abandoned';
        return;
      case 'compaction/start':
        if (attempt.state !== 'streaming') this.#endAttempt();
        return;
      case 'llm/retry':
        attempt.clear();
        break;
      case 'assistant/message':
        if (attempt.state !== 'abandoned') attempt.clear();
        break;
    }
    if (BOUNDARY_TYPES.has(type)) {
      this.#endAttempt();
      this.#calls = new Map();
      this.#compactionSummary = undefined;
    }
    this.#readEvent(type, bytes.subarray(start, end));
  }

  #readEvent(type: string, line: Buffer): void {
    const parseData = (): JsonObject => toObject(toObject(this.#parseLine(line)).data);
    switch (type) {
      case 'user/message':
      case 'steering/message':
      case 'assistant/message':
      case 'tool/result':
        if (!APPEND_SUFFIX.test(line.toString('latin1', line.length - APPEND_SUFFIX_BYTES))) {
          return this.#emitRow(line, (row) => this.#convertSurfaceRow(row));
        }
        return this.#emitUnparsedMessage(line);
      case 'turn/end':
        return this.#emitRow(line, createTurnEndMessage);
      case 'tool/call': {
        const data = parseData();
        this.#calls.set(toName(data.callId), toCallInfo(data));
        return;
      }
      case 'tool/ptc-dispatch-start':
      case 'tool/code-dispatch-start':
        return this.#emitRow(line, (row) => {
          const { subCallId, name } = toObject(row.data);
          this.#calls.set(toName(subCallId), { name: toName(name) });
          return createSubCallMessage(row, this.#calls);
        });
      case 'tool/ptc-dispatch':
      case 'tool/code-dispatch':
        return this.#emitRow(line, (row) => createSubResultMessage(row, this.#calls));
      case 'command/run':
        return this.#emitRow(line, createCommandMessage);
      case 'command/done':
        return this.#emitRow(line, createCommandResultMessage);
      case 'deliverables/presented':
        return this.#emitRow(line, createDeliverablesMessage);
      case 'compaction/summary':
      case 'compact/summary':
        this.#compactionSummary = parseData();
        return;
      case 'turn/start':
        return this.#observer?.onTurn(this.#getLineEnd());
      case 'session/title': {
        const title = getSessionTitle({ type, data: parseData() });
        if (title !== undefined) this.#observer?.onTitle(toName(title), this.#getLineEnd());
        return;
      }
      case DAMAGE_ROW:
        if (this.#damagedSpan !== this.#block.span)
          this.#emitMessage(createDamageMessage(toText(parseData().text)), LinePart.own);
    }
  }

  /** A `replace` operation changes only the model's context, so it is shown only if it is a compaction. */
  #convertSurfaceRow(row: JsonObject): Message | undefined {
    if (toObject(row.surfaceOp).op !== 'replace') return convertRowToMessage(row, this.#calls);
    return createCompactionMessage(row, this.#compactionSummary);
  }

  #emitRow(line: Buffer, toMessage: (row: JsonObject) => Message | undefined): void {
    const row = this.#parseLine(line);
    this.#emitMessage(typeof row === 'string' ? createDamageMessage(row) : toMessage(row), LinePart.own);
  }

  #emitUnparsedMessage(line: Buffer): void {
    const calls = this.#calls;
    const parseLine = (lineCopy: Buffer): Message => {
      const message = parseMessageLine(lineCopy, calls);
      if (message.kind === 'damage') this.#rowBudget.countInvalidRow();
      return message;
    };
    this.#pendingEntries.push({ cursor: this.#createCursor(LinePart.own), line, parseLine });
  }

  #parseLine(line: Buffer): JsonObject | string {
    const row = readRow(line);
    if (typeof row === 'string') this.#rowBudget.countInvalidRow();
    return row;
  }

  /** Ends the open attempt, so that fragments from both sides of the gap are not joined. */
  #emitGap(seq: number): void {
    this.#endAttempt();
    this.#emitMessage(createGapMessage(this.#expectedSeq, seq), LinePart.gap);
  }

  #endAttempt(): void {
    this.#emitMessage(this.#attempt.takeMessage(), LinePart.endedAttempt);
  }

  #emitMessage(message: Message | undefined, part: number): void {
    if (message) this.#pendingEntries.push({ cursor: this.#createCursor(part), message });
  }

  #getLineEnd(): LineEnd {
    return { span: this.#block.span, end: this.#block.offset + this.#end };
  }

  #createCursor(part: number): Cursor {
    return { ...this.#getLineEnd(), part, tag: computeCursorTag(this.#block.bytes, this.#start, this.#end) };
  }
}
