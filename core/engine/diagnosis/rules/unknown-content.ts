/** Fields and values that a newer DSH may have written. Detected in `salvage/rows.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const UNKNOWN_CONTENT = defineFinding({
  kind: 'unknown-content',
  severity: 'note',
  defectClass: undefined,
  remedy: 'none',
  loss: 'nothing',
  message: 'An event has a field or value that may come from a newer DSH, and is preserved',
  description: {
    en: 'An entry has a field or value that may come from a newer DSH. It is kept as it is.',
    'zh-CN': '某条记录含有可能来自更新版 DSH 的字段或取值，将原样保留。',
  },
});

export const unknownContentRule = { findings: [UNKNOWN_CONTENT] } satisfies Rule;
