import { isName, isObject, type JsonObject } from '../../base/bytes/json.ts';
import type { FormatDefinition } from '../format/definition.ts';
import { isLegacyRow, type LogEvent, getSurfaceMessage } from '../format/events.ts';
import { createProblem, type Problem } from './violation.ts';

const hasProviderAndModel = (value: unknown): boolean =>
  isObject(value) && isName(value.provider) && isName(value.model);

/** Returns the first problem for which DSH's loader rejects `event.data`, if any. */
export function findPayloadProblem(event: LogEvent, format: FormatDefinition): Problem | undefined {
  const { type, data } = event;
  if (type === 'request/header-delta' || type === 'mode/set')
    return createProblem('obsolete-event', 'has a type that DSH no longer reads');
  if (type === 'request/header') {
    if (data.reason === 'fallback')
      return createProblem('obsolete-event', 'has the reason "fallback", which DSH no longer reads');
    return isObject(data.header) && hasProviderAndModel(data.header.config)
      ? undefined
      : createProblem('missing-model', 'has no provider and model in header.config');
  }
  const role = format.surfaceRoles.get(type);
  if (role === undefined || (format.fragments === 'events' && isLegacyRow(event))) return undefined;

  const message = getSurfaceMessage(event);
  if (!isObject(message)) return createProblem('invalid-message', 'has no message');
  const { id, source, content } = message;
  if (!isName(id)) return createProblem('invalid-message', 'has a message with no id');
  if (message.role !== role)
    return createProblem('invalid-message', `has a message whose role is not "${role}"`);
  if (!isObject(source) || !isName(source.kind))
    return createProblem('invalid-message', 'has a message with no source.kind');
  if (!Array.isArray(content))
    return createProblem('invalid-message', 'has a message whose content is not an array');
  if (type === 'assistant/message' && !(source.kind === 'model' && hasProviderAndModel(source)))
    return createProblem('missing-model', 'has a message with no provider and model in its source');
  return type === 'tool/result' ? findToolResultProblem(source, content, format) : undefined;
}

function findToolResultProblem(
  source: JsonObject,
  content: unknown[],
  format: FormatDefinition,
): Problem | undefined {
  if (source.kind !== 'tool' || !isName(source.callId))
    return createProblem('invalid-tool-result', 'has no tool source with a callId');
  if (format.toolResult === 'message') return undefined;
  const [block] = content;
  const isValid =
    content.length === 1 &&
    isObject(block) &&
    block.type === 'tool-result' &&
    block.toolCallId === source.callId &&
    Array.isArray(block.content);
  return isValid
    ? undefined
    : createProblem('invalid-tool-result', 'does not have exactly one tool-result block for its callId');
}
