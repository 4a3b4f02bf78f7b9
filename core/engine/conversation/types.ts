/** The reader's result types. They are plain JSON, and every string in them is untrusted text from a log. */
import type { Lineage } from '../../dsh/format/lineage.ts';
import type { LogRef } from '../../dsh/home/log-ref.ts';

export type Block = (
  | { readonly type: 'text' | 'reasoning' }
  /** `text` is the arguments: JSON, unless the model produced invalid output. */
  | { readonly type: 'tool-call'; readonly callId: string; readonly name: string }
  /** `text` is the file's name, if it has one. Attachments are stored outside the log and never loaded. */
  | { readonly type: 'attachment'; readonly mediaType: string }
  /** `text` is the path of a file that the model presented. The file is never loaded. */
  | { readonly type: 'file' }
  /** An unknown block type. `text` is the block's JSON. */
  | { readonly type: 'other'; readonly name: string }
) & {
  readonly text: string;
  /** Number of characters truncated from the end to limit the page size. Never set in an export. */
  readonly cut?: number;
};

export interface Usage {
  /** Sum of cached and uncached input tokens. */
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** Identifies a tool call that a `run_code` program made. */
export interface SubCallFields {
  readonly subCallId: string;
  /** The direct caller: the `run_code` call, or another sub-call. */
  readonly parentCallId: string;
  /** The `callId` of the `run_code` call. */
  readonly rootCallId: string;
  readonly name: string;
  /** Absent if the caller is not in the same step. */
  readonly parentName?: string;
  readonly parentDescription?: string;
}

/** A user-visible item of the conversation. A vacuum never changes it. */
export type Message = (
  | { readonly kind: 'user' }
  /** Sent to the model with the user role, by DSH or a plugin. */
  | { readonly kind: 'context'; readonly source: string }
  | {
      readonly kind: 'assistant';
      /** `stopped`: interrupted by the user. `unfinished`: streamed text with no final message, so far. */
      readonly state: 'complete' | 'stopped' | 'unfinished';
      readonly model?: string;
      readonly usage?: Usage;
    }
  /** Answers the `tool-call` block with this `callId`. */
  | {
      readonly kind: 'tool-result';
      readonly callId: string;
      readonly name?: string;
      readonly isError: boolean;
    }
  | ({ readonly kind: 'sub-call' } & SubCallFields)
  | ({ readonly kind: 'sub-result'; readonly isError: boolean } & SubCallFields)
  /** A slash command. `blocks` has the command line. */
  | { readonly kind: 'command'; readonly commandId: string; readonly name: string }
  | { readonly kind: 'command-result'; readonly commandId: string; readonly isError: boolean }
  /** `blocks` has one `file` block per file, followed by its description if it has one. */
  | { readonly kind: 'deliverables'; readonly callId: string }
  /** After this point, `blocks` replaces earlier messages in the model's context. */
  | { readonly kind: 'compaction' }
  /** A turn that did not complete: `aborted`, `blocked`, `error`, `max-tokens`, `interrupted` or `forked`. */
  | { readonly kind: 'turn-end'; readonly outcome: string }
  /** An unreadable range of the log, or a gap of `missingEvents` seqs. `blocks` gives the reason in English. */
  | { readonly kind: 'damage'; readonly missingEvents?: number }
) & {
  /** Milliseconds since 1970. Null for damage. */
  readonly time: number | null;
  readonly blocks: readonly Block[];
};

/** A cursor is unique in its log and survives appends, but not a vacuum, restore or repair. */
export type PagedMessage = Message & { readonly cursor: string };

/** Without a cursor, requests the last page. `before` and `after` exclude the cursor's own message. */
export interface PageRequest {
  readonly before?: string;
  readonly after?: string;
  readonly around?: string;
  /** Requests the first page. Cannot be combined with a cursor. */
  readonly fromStart?: boolean;
  /** Defaults to 50 and is capped at 500. A page of very large messages has fewer. */
  readonly limit?: number;
}

export interface ConversationPage {
  /** Oldest first. */
  readonly messages: readonly PagedMessage[];
  readonly hasEarlier: boolean;
  readonly hasLater: boolean;
  /** The cursor is stale because the log was rewritten. This is the last page; discard previously loaded pages. */
  readonly restarted: boolean;
}

export interface SessionHeader extends Lineage {
  readonly id: string;
  readonly version: number;
  readonly title?: string;
  readonly cwd?: string;
  readonly isArchived?: boolean;
  readonly createdAt: number | null;
  readonly lastActivityAt: number | null;
  /** The model of the latest reply. */
  readonly model?: string;
  readonly turns: number;
  /** Total number of messages on all pages. */
  readonly messages: number;
  /** Summed over the replies. */
  readonly usage: Usage;
  readonly damaged: boolean;
  readonly bytes: number;
  /** DSH keeps the session in its SQLite store and no longer writes this log, so the text may be out of date. */
  readonly inDatabase?: boolean;
}

/** The properties of a session that every output marks. */
export type SessionMarks = Pick<SessionHeader, 'origin' | 'parentSession' | 'isArchived' | 'inDatabase'>;

/** One occurrence of the query, with some context on each side. */
export interface FindMatch {
  readonly cursor: string;
  readonly kind: Message['kind'];
  readonly time: number | null;
  /** Index in the message's `blocks`. */
  readonly block: number;
  /** Index among the `occurrenceCount` occurrences in that block. */
  readonly occurrenceIndex: number;
  readonly occurrenceCount: number;
  /** Offset of `match` in the block's untruncated text. */
  readonly offset: number;
  readonly before: string;
  /** The stored text, including any Markdown syntax that the occurrence spans. */
  readonly match: string;
  readonly after: string;
}

export interface FindRequest {
  readonly query: string;
  /** Lists only occurrences whose index in the session is below this. */
  readonly endIndex?: number;
}

export interface FindResult {
  /** Oldest first; the last 500 before `endIndex` when there are more. */
  readonly matches: readonly FindMatch[];
  /** Index of `matches[0]` among all occurrences. */
  readonly firstIndex: number;
  /** Number of occurrences in the session. */
  readonly total: number;
}

export type ExportFormat = 'md' | 'jsonl';

export interface ExportResult {
  readonly messages: number;
  /** Number of messages of kind `damage`. */
  readonly damaged: number;
  /** As in `SessionHeader`. */
  readonly inDatabase?: boolean;
}

/** Reads in its own workers, so it responds during a vacuum. Methods reject with `LogError` for an unreadable log. */
export interface Reader {
  /** Returns the cached header, or scans the log once. The scan does not block `readPage`. */
  readHeader(log: LogRef): Promise<SessionHeader>;
  readPage(request: LogRef & PageRequest): Promise<ConversationPage>;
  /** Case-insensitive literal search. A newer search of the same log rejects this one with `CancelledError`. */
  findText(request: LogRef & FindRequest): Promise<FindResult>;
  /** Caches the header and last page of the first few `logs`, replacing any queued ones. Never rejects. */
  prefetch(logs: readonly LogRef[]): Promise<void>;
  /** Writes a new file in `directory`, named after the session's title. */
  exportLog(
    request: LogRef & { readonly format: ExportFormat; readonly directory: string },
  ): Promise<ExportResult & { readonly path: string }>;
  /**
   * Resolves once the earlier requests have closed the logs of `home`, which Windows requires for a rename. Until
   * the result is disposed, scans of that home wait, and interrupted ones then restart. Pages are still served,
   * because they close the log within milliseconds.
   */
  releaseLogs(home: string): Promise<Disposable>;
  /** Cancels running scans and waits for them to end. */
  close(): Promise<void>;
}
