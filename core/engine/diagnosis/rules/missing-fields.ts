/** Completes an envelope or a request header from the event's own payload and from the preceding rows. */
import { isCount, isName, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { isDshEvent } from '../../../dsh/format/events.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import type { EventFix, Rule } from '../model/rule.ts';

const TYPES_BY_SOURCE_KIND = new Map<unknown, string>([
  ['model', 'assistant/message'],
  ['tool', 'tool/result'],
]);

function inferMessageType({ role, message }: JsonObject): string | undefined {
  if (role === 'user') return 'user/message';
  const { role: messageRole, source } = toObject(message);
  if (messageRole === 'system' || messageRole === 'developer') return `${messageRole}/message`;
  return TYPES_BY_SOURCE_KIND.get(toObject(source).kind);
}

const restoreType: EventFix = {
  finding: BAD_EVENT,
  apply(event) {
    const type = isName(event.type) ? undefined : inferMessageType(toObject(event.data));
    if (type) event.type = type;
    return type !== undefined;
  },
};

const restoreData: EventFix = {
  finding: BAD_EVENT,
  loss: 'metadata',
  needsRebuild: true,
  apply(event, format) {
    if (isObject(event.data) || !isDshEvent(event.type)) return false;
    event.data = format.surfaceRoles.has(event.type) ? { content: event.data ?? [] } : {};
    return true;
  },
};

const restoreSeq: EventFix = {
  finding: BAD_EVENT,
  apply(event, _, { nextSeq }) {
    if (isCount(event.seq) || !isDshEvent(event.type)) return false;
    event.seq = nextSeq;
    return true;
  },
};

const restoreTime: EventFix = {
  finding: BAD_EVENT,
  apply(event, _, { time }) {
    if (Number.isSafeInteger(event.time)) return false;
    event.time = Number.isFinite(event.time) ? Math.round(event.time) : time;
    return true;
  },
};

const restoreRequestHeader: EventFix = {
  finding: BAD_EVENT,
  apply({ type, data }, _, preceding) {
    if (type !== 'request/header') return false;
    const header = toObject(data.header);
    const config = toObject(header.config);
    for (const key of ['provider', 'model']) if (!isName(config[key])) config[key] = preceding.model[key];
    data.header = { ...header, config };
    if (data.reason === 'fallback') data.reason = 'change';
    return true;
  },
};

export const missingFieldsRule = {
  findings: [],
  eventFixes: [restoreType, restoreData, restoreSeq, restoreTime, restoreRequestHeader],
} satisfies Rule;
