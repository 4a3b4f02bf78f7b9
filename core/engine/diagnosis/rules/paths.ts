/** Files with a wrong name or directory. Detected in `operations/doctor/`. */
import { defineFinding } from '../model/finding-definitions.ts';
import type { Rule } from '../model/rule.ts';

export const MIXED_ENCODINGS = defineFinding({
  kind: 'mixed-encodings',
  severity: 'damage',
  defectClass: 'invalid-path',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Plain and compressed logs are mixed',
  description: {
    en: 'Compressed and uncompressed logs are mixed in this home.',
    'zh-CN': '主目录中混有压缩和未压缩的日志。',
  },
});

export const VERSION_MISMATCH = defineFinding({
  kind: 'version-mismatch',
  severity: 'damage',
  defectClass: 'version-mismatch',
  remedy: 'rename',
  loss: 'nothing',
  message: 'The name gives another format version than the header',
  description: {
    en: 'The file’s name claims another format than it holds.',
    'zh-CN': '文件名标注的格式与实际内容不符。',
  },
});

export const DUPLICATE_FOLDER = defineFinding({
  kind: 'duplicate-folder',
  severity: 'damage',
  defectClass: 'invalid-path',
  remedy: 'quarantine',
  loss: 'nothing',
  message: 'The session is in two directories',
  description: {
    en: 'The same session is in two project directories.',
    'zh-CN': '同一个会话出现在两个项目文件夹中。',
  },
});

export const MISPLACED_FOLDER = defineFinding({
  kind: 'misplaced-folder',
  severity: 'damage',
  defectClass: 'invalid-path',
  remedy: 'rename',
  loss: 'nothing',
  message: 'The session is not in the directory that its header names',
  description: {
    en: 'The session is not in the directory where DSH expects it.',
    'zh-CN': '会话不在 DSH 预期的文件夹中。',
  },
});

export const STRAY_FILE = defineFinding({
  kind: 'stray-file',
  severity: 'damage',
  defectClass: 'invalid-path',
  remedy: 'quarantine',
  loss: 'file',
  message: 'A log is directly in a project directory',
  description: {
    en: 'This file does not belong among the sessions.',
    'zh-CN': '这个文件不应放在会话文件夹中。',
  },
});

export const PLUGIN_LEFTOVERS = defineFinding({
  kind: 'plugin-leftovers',
  severity: 'note',
  defectClass: undefined,
  remedy: 'none',
  loss: 'nothing',
  message: 'The dsh-session-vacuum plugin left a file beside the log',
  description: {
    en: 'The dsh-session-vacuum plugin left files beside this log.',
    'zh-CN': 'dsh-session-vacuum 插件在此日志旁留下了文件。',
  },
});

export const NEWER_FORMAT = defineFinding({
  kind: 'newer-format',
  severity: 'compat',
  defectClass: undefined,
  remedy: 'none',
  loss: 'nothing',
  message: 'The log has a newer format than the target release reads',
  description: {
    en: 'A newer DSH wrote it. Upgrade DSH to open it.',
    'zh-CN': '它由更新版本的 DSH 写入，升级 DSH 后即可打开。',
  },
});

export const pathsRule = {
  findings: [
    NEWER_FORMAT,
    MIXED_ENCODINGS,
    VERSION_MISMATCH,
    DUPLICATE_FOLDER,
    MISPLACED_FOLDER,
    STRAY_FILE,
    PLUGIN_LEFTOVERS,
  ],
} satisfies Rule;
