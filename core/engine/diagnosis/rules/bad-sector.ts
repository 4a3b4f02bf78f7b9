/** Bytes that differ from the parity file. Detected in `analyze-with-parity.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const BAD_SECTOR = defineFinding({
  kind: 'bad-sector',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rebuild',
  loss: 'nothing',
  message: 'Bytes of the file have changed on disk, and can be rebuilt exactly from parity',
  description: {
    en: 'Part of the file has changed on disk. It can be rebuilt exactly.',
    'zh-CN': '文件有一部分在磁盘上发生了变化，可以精确重建。',
  },
});

export const badSectorRule = { findings: [BAD_SECTOR] } satisfies Rule;
