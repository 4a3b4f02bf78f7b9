/** Invalid zstd frames. Detected in `salvage/readable-ranges.ts`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const ZERO_TAIL = defineFinding({
  kind: 'zero-tail',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Zero bytes follow the last frame',
  description: {
    en: 'Zeros follow the last entry, as after a power cut.',
    'zh-CN': '最后一条记录之后多出一段零，常见于断电之后。',
  },
});

export const ZEROED_END = defineFinding({
  kind: 'zeroed-end',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'The end of the file is overwritten with zero bytes',
  description: { en: 'The end of the log was overwritten with zeros.', 'zh-CN': '日志末尾被零覆盖了。' },
});

export const BAD_FRAME = defineFinding({
  kind: 'bad-frame',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A compressed frame is damaged',
  description: { en: 'Part of the file is corrupt.', 'zh-CN': '文件有一部分已损坏。' },
});

export const TORN_TAIL = defineFinding({
  kind: 'torn-tail',
  severity: 'note',
  defectClass: undefined,
  remedy: 'trim',
  loss: 'nothing',
  message: 'The last write is incomplete; DSH discards it when it resumes the session',
  description: {
    en: 'The last write is incomplete. DSH repairs this when it opens the session.',
    'zh-CN': '最后一次写入被中断。DSH 打开该会话时会自行修好。',
  },
});

export const framesRule = { findings: [ZERO_TAIL, ZEROED_END, BAD_FRAME, TORN_TAIL] } satisfies Rule;
