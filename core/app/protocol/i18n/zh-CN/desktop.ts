import type * as en from '../en/desktop.ts';
import type { Translation } from './translation.ts';

export const tray: Translation<typeof en.tray> = {
  nextRun: '下次运行：{{when}}',
  off: '定时运行已关闭',
  paused: '已暂停',
  starting: '即将开始…',
  dshProcess: '正在运行：{{label}}（进程 {{pid}}）',
  quitFromTray: '请从它的托盘图标退出，关闭窗口只会将其隐藏',
  approval: '可释放 {{size}}',
  approvalUsesMore: '整理将多占用 {{size}}',
  vacuum_other: '整理 {{count, number}} 个会话',
  failure: '上次运行出现问题',
  notice: '有事项需要你处理',
  damaged_other: '会话中发现 {{count, number}} 个问题',
  saved: '已节省空间：{{size}}',
  usesMore: '保留的原文件多占用 {{size}}',
  scan: '立即扫描',
  undoLast: '撤销上次整理',
  quit: '退出',
};

export const wait: Translation<typeof en.wait> = {
  paused: '等待取消暂停',
  'settings-invalid': '等待设置文件修正',
  'home-unavailable': '等待 DSH 主目录恢复可用',
  'dsh-running': '等待 DSH 退出',
  'dsh-unknown': '等待中：无法确定 DSH 是否在运行',
  'user-active': '等待电脑空闲',
  busy: '等待另一项操作结束',
  'start-delay': '刚刚启动，等待至 {{when}}',
  'min-interval': '距上次运行太近，等待至 {{when}}',
  'recently-written': '有会话刚刚用过，等待至 {{when}}',
  retry: '正被其他程序占用，将于 {{when}} 重试',
};

export const work: Translation<typeof en.work> = {
  offer: {
    vacuum_other: '整理 {{count, number}} 个会话，释放 {{size}}？',
    withCleanup: '要释放 {{size}} 吗？',
    usesMore_other: '要整理 {{count, number}} 个会话吗？将多占用 {{size}}。',
  },
  approveVacuum: '整理',
  approveAll: '释放空间',
  review: '查看',
  originalsKept: '由于保留原文件，在你删除它们之前，整理会多占用 {{size}}。',
  viaTrash_other: '其中 {{size}} 会移入回收站，{{count, number}} 天后清空。',
  orphanSessions_other: '包括 {{count, number}} 个父会话已不存在的子代理或侧边会话。',
  fewerEvents: 'DSH 需要加载的事件将减少 {{percent}}。',
  fewerFragments: '较新日志中的流式片段将减少 {{percent}}。',
  sameEvents: 'DSH 加载的事件不变，流式片段将减少 {{percent}}。',
  omitted_other: '未计入 {{count, number}} 个正在使用或超出上限的会话。',
  guarantee: '对话内容不变，之后可以撤销。',
  cleanupGuarantee: '除 DSH 会自行重建的缓存外，均可撤销。',
  dshProcess: '{{label}} 正在运行（进程 {{pid}}）。',
  quitFromTray: '请从它的托盘图标退出，关闭窗口只会将其隐藏。',
  sentence: '{{text}}。',
  waitWithCount_other: '{{wait}}（{{count, number}} 项）。',
  skipped_other: '已跳过 {{count, number}} 个：{{reason}}。',
};

export const notification: Translation<typeof en.notification> = {
  queued: '已批准',
  overdue: {
    title: '每周运行已等待一周',
    body: '“立即扫描”无需等待，DSH 运行时也可以使用。',
  },
  resumes: {
    'dsh-running': 'DSH 已启动，本次运行将在 DSH 退出后自动继续。',
    busy: '另一项操作正在进行，本次运行稍后会自动继续。',
    queued: '其余部分会自动开始。',
  },
  nothingToSave: {
    title: '暂时无需整理',
    body: '没有会话达到整理阈值。',
  },
  vacuumed: {
    title: '已释放 {{size}}',
    trashedTitle: '已将 {{size}} 移入回收站',
    usesMore: '已完成，保留的原文件多占用 {{size}}',
    removed_other: '已删除 {{count, number}} 项缓存或残留。',
    trashed_other: '{{count, number}} 项已移入回收站，清空后可释放 {{size}}。',
    body_other: '已整理 {{count, number}} 个会话。',
  },
  restored: {
    title: '已撤销整理',
    partly: '已撤销部分整理',
    body_other: '已还原 {{count, number}} 个会话。',
  },
  unchanged: {
    title: '未做任何更改',
    body: '打开窗口可查看原因。',
    laterVacuums_other: '之后的 {{count, number}} 次整理也会被撤销，请打开窗口确认。',
  },
  stopped: {
    title: 'DSH Vacuum 未能完成',
    'dsh-running': 'DSH 可能正在运行，请退出后重试。',
    busy: '另一项操作正在进行，请在其结束后重试。',
    error: '打开窗口可查看出错原因。',
    failed_other: '有 {{count, number}} 个会话无法处理，已保持原样。',
  },
  damage: {
    body: '未做任何更改。打开窗口可查看哪些可以修复。',
    allRebuildable: '损坏的部分可以精确重建，不会丢失任何内容。请打开窗口进行修复。',
    someRebuildable: '其中 {{count, number}} 个可以精确重建。打开窗口可查看哪些可以修复。',
  },
};

export const about: Translation<typeof en.about> = {
  title: '关于',
  license: '采用 MIT 许可证。本程序从不联网，因此不会检查更新。',
  openReleases: '打开发布页面',
  diagnostics: '诊断信息',
  diagnosticsContent: '用于报告问题的版本、设置和最近事件，不含对话、标题或路径。',
  logPath: '应用日志：{{path}}',
  copyDiagnostics: '复制诊断信息',
  copied: '已复制',
};

export const crash: Translation<typeof en.crash> = {
  launch: 'DSH Vacuum 无法启动',
  app: 'DSH Vacuum 发生内部错误，即将退出',
  logsIntact: '你的会话日志完好无损。',
  window: '窗口已停止工作',
  windowDetail: '你的会话日志完好无损，正在进行的操作会继续。',
  reopen: '重新打开',
};

export const menu: Translation<typeof en.menu> = {
  edit: '编辑',
  view: '视图',
  window: '窗口',
  hide: '隐藏',
  undo: '撤销',
  redo: '重做',
  cut: '剪切',
  copy: '复制',
  paste: '粘贴',
  selectAll: '全选',
  resetZoom: '实际大小',
  zoomIn: '放大',
  zoomOut: '缩小',
  minimize: '最小化',
  close: '关闭',
  quit: '退出',
};
