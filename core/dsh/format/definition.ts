import type { JsonObject } from '../../base/bytes/json.ts';

/** A field of an event's `data` that holds seqs of the same log. */
export interface ReferenceField {
  readonly key: string;
  /**
   * - `seq`: one seq
   * - `list`: an array of seqs
   * - `range`: `{ start, end }`, both inclusive
   * - `targets`: an array of objects, each with the `seq` of a surface event
   * - `watermark`: the last seq of a prefix of the log, such as the part already uploaded
   */
  readonly shape: 'seq' | 'list' | 'range' | 'targets' | 'watermark';
}

/** Reference fields by event type. `sourceEventSeqs` and `surfaceOp` are envelope fields and are not listed. */
export type ReferenceTable = ReadonlyMap<string, readonly ReferenceField[]>;

/** The properties that differ between versions of DSH's log format. See docs/log-format.md. */
export interface FormatDefinition {
  readonly version: number;
  /** Every key that DSH writes into the header. */
  readonly headerKeys: ReadonlySet<string>;
  /** The header key that marks a fork. With `isSeeded`, a `session/end-seed` event ends the inherited part. */
  readonly seedMarker: 'seedLength' | 'isSeeded';
  /** Every event type that DSH writes. */
  readonly eventTypes: ReadonlySet<unknown>;
  /** Whether plugins could write event types of their own without `ignorable: true`. */
  readonly allowsPluginEvents: boolean;
  /** Whether fragments are events with their own seqs, or records inside one event's `data.stream`. */
  readonly fragments: 'events' | 'streams';
  readonly referenceFields: ReferenceTable;
  /** The keys of a `surfaceOp` that replaces a range. */
  readonly replaceKeys: readonly [start: string, end: string];
  /** The event types that form the model's context, with the `role` that each one's message must have. */
  readonly surfaceRoles: ReadonlyMap<string, string>;
  /** Whether a tool result is one `tool-result` block of a user message, or the message itself. */
  readonly toolResult: 'block' | 'message';
  /** The `source` of the system prompt's message. Absent where the prompt is part of `request/header`. */
  readonly systemPromptSource?: Readonly<JsonObject>;
}

/** Splits a list of names separated by whitespace. */
export const splitNames = (names: string): string[] => names.split(/\s+/);
