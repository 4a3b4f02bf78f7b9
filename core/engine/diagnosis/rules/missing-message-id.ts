import { createHash } from 'node:crypto';
import { defineFinding } from '../model/finding-definitions.ts';
import type { EventFix, Rule } from '../model/rule.ts';
import { findMessage } from '../model/event-shape.ts';

const MISSING_MESSAGE_ID = defineFinding({
  kind: 'missing-message-id',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A message has no id',
  description: { en: 'A message has no id.', 'zh-CN': '有一条消息缺少 ID。' },
});

const addMessageId: EventFix = {
  finding: MISSING_MESSAGE_ID,
  apply(event, format) {
    const message = findMessage(event, format);
    if (!message || (typeof message.id === 'string' && message.id !== '')) return false;
    // The id is derived from the content, so that duplicates of one row stay equal.
    message.id = `repaired-${createHash('sha256').update(JSON.stringify(event)).digest('hex').slice(0, 32)}`;
    return true;
  },
};

export const missingMessageIdRule = {
  findings: [MISSING_MESSAGE_ID],
  eventFixes: [addMessageId],
} satisfies Rule;
