import { defineFinding } from '../model/finding-definitions.ts';
import type { EventFix, Rule } from '../model/rule.ts';
import { hasStream, isStreamRecord } from '../model/event-shape.ts';

const NULL_STREAM = defineFinding({
  kind: 'null-stream',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A reply has no valid stream',
  description: {
    en: 'A reply lacks the record of how it was streamed.',
    'zh-CN': '有一条回复缺少流式输出的记录。',
  },
});

const resetStream: EventFix = {
  finding: NULL_STREAM,
  loss: 'timings',
  apply(event, format) {
    const { stream } = event.data;
    if (!hasStream(event, format) || (Array.isArray(stream) && stream.every(isStreamRecord))) return false;
    // A message repeats its text in `content`, but an attempt has it only in `stream`.
    const isOnlyCopy = event.type === 'assistant/attempt' && Array.isArray(stream);
    event.data.stream = isOnlyCopy ? stream.filter(isStreamRecord) : [];
    return true;
  },
};

export const nullStreamRule = { findings: [NULL_STREAM], eventFixes: [resetStream] } satisfies Rule;
