/** Lines that are not exactly one JSON row. Detected in `salvage/lines.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const BOM = defineFinding({
  kind: 'bom',
  severity: 'damage',
  defectClass: 'invalid-header',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'The text has a byte order mark',
  description: {
    en: 'An editor put an invisible mark at the start of the log.',
    'zh-CN': '编辑器在日志开头加了一个不可见的标记。',
  },
});

export const NO_FINAL_NEWLINE = defineFinding({
  kind: 'no-final-newline',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A complete row lacks its newline',
  description: { en: 'The last entry lacks its line ending.', 'zh-CN': '最后一条记录缺少换行符。' },
});

export const BLANK_LINE = defineFinding({
  kind: 'blank-line',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A line is blank',
  description: { en: 'The log has an empty line.', 'zh-CN': '日志中有空行。' },
});

export const BAD_ROW = defineFinding({
  kind: 'bad-row',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A line is not valid JSON',
  description: { en: 'A line of the log is not a readable entry.', 'zh-CN': '日志中有一行无法解析。' },
});

export const linesRule = { findings: [BOM, NO_FINAL_NEWLINE, BLANK_LINE, BAD_ROW] } satisfies Rule;
