/** A message `source` that a migration refuses and that cannot be completed. Detected in `payloads.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const UNKNOWN_SOURCE = defineFinding({
  kind: 'unknown-source',
  severity: 'compat',
  defectClass: 'migration-violation',
  remedy: 'rewrite',
  loss: 'metadata',
  message: 'A message has a source that DSH does not know',
  description: {
    en: 'A plugin added a message of a kind DSH does not know.',
    'zh-CN': '某个插件添加了 DSH 不认识的消息类型。',
  },
});

export const unknownSourceRule = { findings: [UNKNOWN_SOURCE] } satisfies Rule;
