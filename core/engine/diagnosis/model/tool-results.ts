/** Recognizes the tool results that DSH synthesizes, and creates those that a repair adds. */
import { crc32 } from 'node:zlib';
import { filterObjects, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import type { DiagnosisContext } from './context.ts';
import { getResultBody, UNKNOWN_NAME } from './messages.ts';
import { type EventRow, getAnsweredCallId, getEventMessage, type Row } from './row.ts';

const LOST_RESULT = 'The result of this tool call is missing from the session log. Its outcome is unknown.';

const NOT_STARTED =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.';

export const hasNotStartedCode = ({ type, data }: LogEvent): boolean =>
  type === 'tool/result' && toObject(data.error).code === 'TOOL_NOT_STARTED';

/** Returns the seq at the end of the message id that DSH gives a result synthesized for `cause`, if `event` has such an id. */
export function parseSyntheticId(event: LogEvent, cause: 'interrupted' | 'forked'): number | undefined {
  const id = String(getEventMessage(event).id);
  const prefix = `${cause}-tool-result-${String(getAnsweredCallId(event))}-`;
  const suffix = id.slice(prefix.length);
  return id.startsWith(prefix) && /^(0|[1-9]\d{0,14})$/.test(suffix) ? Number(suffix) : undefined;
}

/** Whether `event` is one of DSH's exact not-started results, the only ones that need no `tool/call`. */
export function isNotStartedResult(event: LogEvent, format: FormatDefinition): boolean {
  if (!hasNotStartedCode(event) || toObject(event.data.error).name !== 'ToolNotStartedError') return false;
  const { isError, content } = getResultBody(event, format);
  const [block, ...otherBlocks] = filterObjects(content);
  if (isError !== true || block?.type !== 'text' || otherBlocks.length > 0) return false;
  if (isObject(event.surfaceOp) !== (event.sourceEventSeqs !== undefined)) return false;
  if (format.version >= 3 && parseSyntheticId(event, 'forked') !== undefined) return true;
  return parseSyntheticId(event, 'interrupted') !== undefined && block.text === NOT_STARTED;
}

const sortKeys = (_: string, value: unknown): unknown =>
  isObject(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;

/** A checksum of `value` that is independent of key order. */
export const computeJsonDigest = (value: unknown): number => crc32(JSON.stringify([value], sortKeys));

/** A checksum of a result's payload without its turn and step. A pruned result may differ only in its content. */
export function computeResultDigest(event: LogEvent, includesContent = false): number {
  const { turn, step, message, ...data } = event.data;
  const { content, ...fields } = toObject(message);
  const wrappers = filterObjects(content)
    .filter(({ type }) => type === 'tool-result')
    .map((block) => ({ ...block, content: undefined }));
  return computeJsonDigest([data, fields, includesContent ? content : wrappers]);
}

/** Returns the payload of an error result for the call `callId` of `reply`. */
export function createLostResult(
  { turn, step, seq }: Row,
  callId: unknown,
  format: FormatDefinition,
): JsonObject {
  const result = { toolCallId: callId, isError: true, content: [{ type: 'text', text: LOST_RESULT }] };
  const message = {
    id: `lost-tool-result-${String(callId)}-${seq}`,
    source: { kind: 'tool', callId },
    role: format.surfaceRoles.get('tool/result'),
    ...(format.toolResult === 'message' ? result : { content: [{ type: 'tool-result', ...result }] }),
  };
  return { turn, step, message, error: { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' } };
}

/** Creates a reply whose only content is the tool call `block`, in the step of `neighbor`. */
export function createReplyForCall(context: DiagnosisContext, neighbor: Row, block: JsonObject): EventRow {
  const { turn, step, seq } = neighbor;
  const source = { kind: 'model', provider: UNKNOWN_NAME, model: UNKNOWN_NAME };
  const message = { id: `repaired-reply-${seq}`, role: 'assistant', source, content: [block] };
  const hasStream = context.format.fragments === 'streams';
  return context.createEvent(
    neighbor,
    'assistant/message',
    { turn, step, message, ...(hasStream && { stream: [] }) },
    { surfaceOp: 'append', ...(!hasStream && { sourceEventSeqs: [] }) },
  );
}
