/** The finding kinds that several rules report. Every other kind is defined by its rule. */
import { defineFinding } from './finding-definitions.ts';

export const SEQ_GAP = defineFinding({
  kind: 'seq-gap',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Events are missing',
  description: { en: 'Entries are missing from the middle of the log.', 'zh-CN': '日志中间缺少了一些记录。' },
});

export const BAD_EVENT = defineFinding({
  kind: 'bad-event',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'An event is malformed',
  description: {
    en: 'An entry breaks the rules DSH checks when it opens a session.',
    'zh-CN': '有一条记录不符合 DSH 打开会话时的检查规则。',
  },
});

export const EXTRA_MEMBER = defineFinding({
  kind: 'extra-member',
  severity: 'compat',
  defectClass: 'migration-violation',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'A row has a field that DSH does not know',
  description: {
    en: 'An entry has a field that DSH does not expect.',
    'zh-CN': '有一条记录带有 DSH 不认识的字段。',
  },
});

export const IRREGULAR_TURNS = defineFinding({
  kind: 'irregular-turns',
  severity: 'compat',
  defectClass: 'migration-violation',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Events are not nested or paired as DSH requires',
  description: {
    en: 'Its turns are not in the strict order that later releases expect.',
    'zh-CN': '对话轮次的顺序不符合新版本的严格要求。',
  },
});

export const INVALID_FIELD = defineFinding({
  kind: 'invalid-field',
  severity: 'compat',
  defectClass: 'relationship-violation',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'An event has a field value that DSH refuses',
  description: {
    en: 'An entry has a value that DSH does not accept.',
    'zh-CN': '有一条记录带有 DSH 不接受的取值。',
  },
});

export const STREAM_MISMATCH = defineFinding({
  kind: 'stream-mismatch',
  severity: 'compat',
  defectClass: 'migration-violation',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'The fragments of a reply do not add up to its message',
  description: {
    en: 'The streamed fragments of a reply disagree with its final text.',
    'zh-CN': '某条回复的流式碎片与最终文字不一致。',
  },
});

export const MIGRATION_REFUSED = defineFinding({
  kind: 'migration-refused',
  severity: 'compat',
  defectClass: 'migration-violation',
  remedy: 'none',
  loss: 'nothing',
  message: 'An event cannot be migrated to the newer format',
  description: {
    en: 'A later release cannot convert it to its own format.',
    'zh-CN': '新版本无法将它转换为新格式。',
  },
});

export const COMMON_FINDINGS = [
  SEQ_GAP,
  BAD_EVENT,
  EXTRA_MEMBER,
  IRREGULAR_TURNS,
  INVALID_FIELD,
  STREAM_MISMATCH,
  MIGRATION_REFUSED,
];
