import type * as en from '../en/shell.ts';
import type { Translation } from './translation.ts';

export const common: Translation<typeof en.common> = {
  cancel: '取消',
  close: '关闭',
  dismiss: '关闭提示',
  details: '详情',
  undo: '撤销',
  retry: '重试',
  loading: '正在加载…',
  cannotShow: '无法显示此内容',
  showMore: '显示更多（还有 {{count, number}} 项）',
  sessions_other: '{{count, number}} 个会话',
  files_other: '{{count, number}} 个文件',
  loadMore: '显示更多',
  sizeMore: '多 {{size}}',
};

export const pages: Translation<typeof en.pages> = {
  sessions: '会话',
  search: '搜索',
  space: '空间',
  trash: '回收站',
  health: '健康状况',
  history: '历史记录',
  backups: '保留的文件',
  settings: '设置',
};

export const sidebar: Translation<typeof en.sidebar> = {
  pages: '页面',
  problems_other: '{{count, number}} 个问题',
  saved: '已节省空间',
  nextRun: '下次运行',
  off: '定时整理已关闭',
  paused: '已暂停',
  originalsUse: '保留的原文件占用',
  postponed: '已推迟',
  reviewOffer: '查看建议',
};

export const job: Translation<typeof en.job> = {
  label: '进度',
  working: {
    scan: '正在扫描…',
    vacuum: '正在整理…',
    restore: '正在还原…',
    doctor: '正在检查健康状况…',
    repair: '正在处理修复…',
    quarantine: '正在移入隔离区…',
    'remove-superseded': '正在处理旧版副本…',
    delete: '正在处理要删除的会话…',
    move: '正在处理要移动的会话…',
    empty: '正在处理要永久删除的项目…',
    clean: '正在处理清理…',
    forget: '正在处理保留的文件…',
  },
  stopping: '正在安全停止…',
  progress: '{{done, number}} / {{total, number}} 个文件 · {{bytesDone}} / {{bytesTotal}}',
};

export const banners: Translation<typeof en.banners> = {
  label: '提示',
  dshUnknown: '无法确定 DSH 是否在运行。',
  dshBody:
    '你可以照常扫描、阅读、整理和还原。正在 DSH 中打开的会话、格式版本 0 和 1 的日志，以及修复和清理，都需要先退出 DSH。',
  dshUnknownBody: '你可以照常扫描和阅读；为安全起见，不会改动任何日志。',
  failure: '上次操作出现问题。',
  notNow: '暂不整理',
  queued_other: '已批准整理 {{count, number}} 个会话。',
  withdraw: '撤回批准',
  pluginTitle: '要导入 dsh-session-vacuum 插件的设置吗？',
  pluginUnusable: 'dsh-session-vacuum 插件的设置中没有可导入的内容。',
  pluginImport: '导入',
  pluginDecline: '不用了',
  renamedTo: '该文件现位于 {{path}}',
  noticeAccept: '知道了',
  useDefaults: '使用默认设置',
  notice: {
    'settings-set-aside': '设置文件无法读取，已重命名。在你修正它或改用默认设置之前，不会进行整理。',
    'settings-invalid': '设置文件有问题。',
    'state-set-aside': '定时运行的记录无法读取，已重命名。',
    'login-item-failed': '无法更改“登录时启动”。',
    error: '出了点问题。',
  },
  needsDshStopped: '请先退出 DSH。',
  queuedCleanup: '已批准清理。',
  queuedBoth: '已批准整理和清理。',
  resume: '取消暂停',
  overdue: '每周运行已等待一周。',
  showAll_other: '查看全部 {{count, number}} 条提示',
  settingsAdvice: '请修正后改回原名，或删除它以使用默认设置。',
  pluginAdvice: '修正插件的 config.json 后，会再次询问是否导入。',
};

export const stopped: Translation<typeof en.stopped> = {
  title: 'DSH Vacuum 没有响应',
  body: '服务已停止，或此地址来自之前的某次启动。你的会话不受影响。请重新运行以下命令，并打开它输出的地址：',
};

export const welcome: Translation<typeof en.welcome> = {
  title: '会话更小，对话不变',
  intro:
    'DeepSeek Harness（DSH）会把流式输出的每个 token 存为单独的碎片，会话越长就越大。DSH Vacuum 负责把这些碎片合并起来。',
  same: '你看到的内容不会变',
  sameBody: '新日志会先与原日志核对，确认无误才替换。',
  undo: '每次整理都能撤销',
  undoBody: '即使之后又继续了对话，也能还原。',
  asks: '不经同意不做改动',
  asksBody: '不会改动正在 DSH 中打开的会话，数据也不会离开这台电脑。',
  homes: '会话所在位置',
  scan: '扫描我的会话',
  scanNote: '扫描只做测算，不会改动任何日志。',
};
