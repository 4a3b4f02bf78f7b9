import { isCount, isObject, type JsonObject, toText } from '../../base/bytes/json.ts';
import { FORMAT_DEFINITIONS } from './index.ts';

/** A seq, or an inclusive range of them. */
export type Citation = number | [first: number, last: number];

export interface LogEvent {
  type: string;
  seq: number;
  time: number;
  data: JsonObject;
  ignorable?: true;
  surfaceOp?: 'append' | JsonObject;
  sourceEventSeqs?: Citation[];
}

/** The only top-level keys that DSH accepts in an event. */
export const ENVELOPE_KEYS: ReadonlySet<string> = new Set(
  'type seq time data ignorable surfaceOp sourceEventSeqs'.split(' '),
);

/** Packed rows (v0, v1) and packed stream records (v2 on), with the key that lists their fragments. */
export const PACKED_LISTS: ReadonlyMap<unknown, 'texts' | 'args'> = new Map([
  ['text-chunks', 'texts'],
  ['reasoning-chunks', 'texts'],
  ['tool-call-chunks', 'args'],
]);

/** From v2 on, the events that carry `data.stream`. */
export const STREAM_EVENTS: ReadonlySet<string> = new Set(['assistant/message', 'assistant/attempt']);

/** Whether some DSH release writes `type`, in any format version. */
export const isDshEvent = (type: unknown): boolean =>
  FORMAT_DEFINITIONS.some(({ eventTypes }) => eventTypes.has(type));

/** Every `source.kind` that a released DSH writes into a v0 or v1 message. */
export const RELEASED_V0_SOURCES: ReadonlySet<unknown> = new Set(
  `user plugin model tool agent-instructions session-reference team-message goal skill-invocation skill-catalog
  coordinator subagent-report subagent-settled webhook agent-message`.split(/\s+/),
);

/** Whether an early release wrote the row without an id. DSH derives the id from `seq` while loading. */
export function isLegacyRow({ type, data }: LogEvent): boolean {
  switch (type) {
    case 'steering/message':
      return true;
    case 'user/message':
      return data.id === undefined && data.role === undefined;
    case 'assistant/message':
    case 'tool/result':
      return data.message === undefined && data.content !== undefined;
    case 'llm/retry':
      return data.retryId === undefined;
    case 'compaction/start':
      return data.compactionId === undefined;
    default:
      return type.startsWith('compact/');
  }
}

/** The message of a surface event. */
export const getSurfaceMessage = ({ type, data }: LogEvent): unknown =>
  type === 'user/message' ? data : data.message;

export const getSourceKind = (message: unknown): unknown =>
  isObject(message) && isObject(message.source) ? message.source.kind : undefined;

/** Counts the fragments in a packed row's `data` or a packed stream record. Undefined if `body` is malformed. */
export function countPackedFragments(type: unknown, body: JsonObject): number | undefined {
  const fragments = body[PACKED_LISTS.get(type) ?? ''];
  const isValid =
    Array.isArray(fragments) &&
    Array.isArray(body.dt) &&
    body.dt.length === fragments.length - 1 &&
    body.dt.every(Number.isSafeInteger) &&
    fragments.every((fragment) => typeof fragment === 'string') &&
    isCount(body.index);
  return isValid ? fragments.length : undefined;
}

/**
 * Returns the streamed text in `body`: a packed row's `data`, a chunk event's `data`, a stream record or a chunk.
 * `type` is that of the row or record. Values that are not strings are ignored.
 */
export function getFragmentText(type: unknown, body: JsonObject): string {
  const fragments = body[PACKED_LISTS.get(type) ?? ''];
  if (Array.isArray(fragments)) return fragments.map(toText).join('');
  const chunk = isObject(body.chunk) ? body.chunk : body;
  return toText(chunk.text ?? chunk.argumentsDelta);
}
