/** Separates what a newer DSH may have added to a row from what is malformed. */
import { isCount, isObject, type JsonObject } from '../../base/bytes/json.ts';
import {
  ENVELOPE_KEYS,
  isDshEvent,
  type LogEvent,
  getSurfaceMessage,
  PACKED_LISTS,
  STREAM_EVENTS,
} from './events.ts';
import { toSafeIdentifier } from './identifier.ts';
import { type FormatDefinition, splitNames } from './definition.ts';
import { NEWEST_VERSION } from './versions.ts';

const parseNames = (names: string): ReadonlySet<unknown> => new Set(splitNames(names));

const CHUNK_TYPES = parseNames(
  'block-start block-end text-delta reasoning-delta tool-call-delta usage finish',
);
const RECORD_TYPES = new Set(['chunk', ...PACKED_LISTS.keys()]);
const BLOCK_TYPES = parseNames('text reasoning image file tool-call tool-result tool-addition tool-removal');
const ROLES = parseNames('system developer user assistant tool');
/** The `source.kind` that the loader requires, by event type. */
const SOURCE_KINDS = new Map<unknown, string>([
  ['assistant/message', 'model'],
  ['tool/result', 'tool'],
]);

const hasUnknownType = (value: unknown, types: ReadonlySet<unknown>): value is JsonObject =>
  isObject(value) && !types.has(value.type) && toSafeIdentifier(value.type) !== undefined;

export const isUnknownChunk = (chunk: unknown): chunk is JsonObject => hasUnknownType(chunk, CHUNK_TYPES);

export const isUnknownRecord = (record: unknown): boolean =>
  hasUnknownType(record, RECORD_TYPES) || (isObject(record) && isUnknownChunk(record.chunk));

/** Whether an unexpected `role` may come from a newer DSH, which can assign any role in the newest format. */
export const isUnknownRole = (role: unknown, { version }: FormatDefinition): boolean =>
  toSafeIdentifier(role) !== undefined && (version === NEWEST_VERSION || !ROLES.has(role));

/** Envelope keys that are unknown, or whose value is. */
export const listUnknownFields = (event: JsonObject | LogEvent): string[] =>
  Object.keys(event).filter((key) => !ENVELOPE_KEYS.has(key) || (key === 'ignorable' && event[key] !== true));

export interface MaskedRow {
  /** The row with its unknown content removed or replaced by known values. For validation only. */
  readonly row: JsonObject;
  /** What was unknown, as `type:path` or `type:path:value`. Undefined for a name that is not a safe identifier. */
  readonly names: readonly (string | undefined)[];
  /** Whether a loader that does not know them refuses the row. Plugins add block types, which it accepts. */
  readonly isRefused: boolean;
}

/** Masks the unknown content that a repair can copy without interpreting it. `stored` is not modified. */
export function maskUnknown(stored: JsonObject, format: FormatDefinition): MaskedRow {
  const names: (string | undefined)[] = [];
  const { type, data } = stored;
  if (PACKED_LISTS.has(type)) return { row: stored, names, isRefused: false };
  const addName = (...path: unknown[]): void => void names.push(toSafeIdentifier([type, ...path].join(':')));
  const row = { ...stored };
  for (const key of listUnknownFields(stored)) {
    addName(key);
    Reflect.deleteProperty(row, key);
  }
  if (!isObject(data)) return { row, names, isRefused: names.length > 0 };

  if (type === 'assistant/chunk' && isUnknownChunk(data.chunk)) addName('chunk', data.chunk.type);
  if (type === 'session/end-seed' && typeof (data.inherited ?? true) !== 'boolean') addName('inherited');
  const role = format.surfaceRoles.get(type as string);
  const message = role && getSurfaceMessage(stored as unknown as LogEvent);
  if (role && isObject(message)) {
    const masked = maskMessage(message, type, role, format, addName);
    row.data = message === data ? masked : { ...data, message: masked };
  }
  if (STREAM_EVENTS.has(type as string) && Array.isArray(data.stream) && data.stream.some(isUnknownRecord)) {
    for (const record of (data.stream as JsonObject[]).filter(isUnknownRecord))
      addName('stream', isUnknownChunk(record.chunk) ? record.chunk.type : record.type);
    row.data = {
      ...(row.data as JsonObject),
      stream: data.stream.filter((record) => !isUnknownRecord(record)),
    };
  }
  const isRefused = names.length > 0;
  for (const block of isObject(message) && Array.isArray(message.content) ? message.content : [])
    if (hasUnknownType(block, BLOCK_TYPES)) addName('content', block.type);
  return { row, names, isRefused };
}

function maskMessage(
  message: JsonObject,
  type: unknown,
  role: string,
  format: FormatDefinition,
  addName: (...path: unknown[]) => void,
): JsonObject {
  const masked = { ...message };
  const { source } = message;
  if (message.role !== role && isUnknownRole(message.role, format)) {
    addName('role', message.role);
    masked.role = role;
  }
  const kind = SOURCE_KINDS.get(type);
  if (kind && isObject(source) && source.kind !== kind && toSafeIdentifier(source.kind)) {
    addName('source', source.kind);
    masked.source = { provider: kind, model: kind, callId: kind, ...source, kind };
  }
  return masked;
}

/** Describes unknown content without which the log's numbering or the model's context cannot be determined. */
export function findUninterpretable(row: JsonObject, format: FormatDefinition): string | undefined {
  const { surfaceOp, sourceEventSeqs, ignorable, seq, data } = row;
  const type = toSafeIdentifier(row.type);
  if (type === undefined || type === 'steering/message' || PACKED_LISTS.has(type)) return undefined;
  if (!format.surfaceRoles.has(type)) {
    if (
      ignorable !== true &&
      !format.eventTypes.has(type) &&
      (surfaceOp !== undefined || sourceEventSeqs !== undefined)
    )
      return `surface fields on the event type "${type}"`;
    const hasEnvelope = isCount(seq) && data !== undefined && data !== null;
    return hasEnvelope || isDshEvent(type) ? undefined : `the row type "${type}"`;
  }
  if (!isObject(surfaceOp))
    return surfaceOp !== 'append' && toSafeIdentifier(surfaceOp)
      ? `the surfaceOp "${String(surfaceOp)}"`
      : undefined;
  if (surfaceOp.op !== 'replace' && toSafeIdentifier(surfaceOp.op))
    return `the surfaceOp "${String(surfaceOp.op)}"`;
  const extraKey = Object.keys(surfaceOp).find((key) => key !== 'op' && !format.replaceKeys.includes(key));
  return extraKey === undefined ? undefined : `the surfaceOp field "${toSafeIdentifier(extraKey) ?? '?'}"`;
}
