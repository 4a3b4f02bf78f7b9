/** A file with neither a header nor an event. Detected in `analyze-log.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const EMPTY_FILE = defineFinding({
  kind: 'empty-file',
  severity: 'damage',
  defectClass: 'invalid-header',
  remedy: 'quarantine',
  loss: 'nothing',
  message: 'The file is empty',
  description: { en: 'The file is empty.', 'zh-CN': '文件是空的。' },
});

export const ALL_ZERO = defineFinding({
  kind: 'all-zero',
  severity: 'damage',
  defectClass: 'unreadable-first-frame',
  remedy: 'quarantine',
  loss: 'nothing',
  message: 'The file holds only zero bytes',
  description: {
    en: 'The file holds only zeros, as after a power cut.',
    'zh-CN': '文件内容全是零，常见于断电之后。',
  },
});

export const NOT_A_LOG = defineFinding({
  kind: 'not-a-log',
  severity: 'damage',
  defectClass: 'unreadable-first-frame',
  remedy: 'quarantine',
  loss: 'file',
  message: 'Nothing in the file can be read as a session',
  description: {
    en: 'The file is named like a session log, but is not one.',
    'zh-CN': '文件名像会话日志，内容却不是。',
  },
});

export const unreadableFileRule = { findings: [EMPTY_FILE, ALL_ZERO, NOT_A_LOG] } satisfies Rule;
