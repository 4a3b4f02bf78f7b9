import type * as en from '../en/history.ts';
import type { Translation } from './translation.ts';

export const history: Translation<typeof en.history> = {
  subtitle: '何时运行过什么，结果如何。',
  showReadOnlyRuns: '显示扫描和检查',
  empty: '还没有做过任何更改',
  emptyBody: '每次整理、还原和修复都会列在这里。',
  operation: {
    scan: '扫描',
    vacuum: '整理',
    restore: '还原',
    doctor: '健康检查',
    repair: '修复',
    quarantine: '隔离',
    forget: '删除保留的文件',
    prune: '删除旧版副本',
    clean: '清理',
    delete: '删除会话',
    move: '移动',
    empty: '永久删除',
  },
  trigger: {
    cli: '来自命令行',
    user: '手动运行',
    schedule: '定时运行',
  },
  dryRun: '仅预演',
  unfinished: '未完成',
  nothingToUndo: '已无可撤销内容',
  checked_other: '检查了 {{count, number}} 个文件。',
  couldFree: '可释放 {{size}}。',
  restoreRun: '还原本次整理',
};
