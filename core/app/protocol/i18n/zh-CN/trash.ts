import type * as en from '../en/trash.ts';
import type { Translation } from './translation.ts';

export const trash: Translation<typeof en.trash> = {
  subtitle_other: '已删除的会话和已清理的文件至少在 {{count, number}} 天内可以恢复。',
  contents: '回收站中的内容',
  empty: '回收站是空的',
  emptyBody: '你删除的会话和清理的文件会列在这里。',
  deletedSession: '已删除的会话',
  movedAt: '移入于 {{when}}',
  expiresAt: '最早于 {{when}} 过期',
  restore: '恢复',
  restoreNamed: '恢复 {{name}}',
  emptyNow: '立即清空…',
  emptyTitle_other: '要永久删除 {{count, number}} 项（{{size}}）吗？',
  irreversible: '此操作无法撤销。',
  includesSessions_other: '其中包括 {{count, number}} 个会话的对话。',
  deletePermanently: '永久删除',
  quarantine: '隔离区',
  quarantineAbout: '隔离区不会过期。其中的内容可在“健康状况”页恢复。',
  emptyQuarantine: '清空隔离区…',
  onlyCopy: '隔离区中的日志可能是其对话的唯一副本。',
  openHealth: '在“健康状况”页查看',
};

export const deletion: Translation<typeof en.deletion> = {
  delete: '删除…',
  title_other: '要将 {{count, number}} 个会话移入回收站吗？',
  confirm: '移入回收站',
  retention_other:
    '回收站在 {{count, number}} 天后（最早 {{date}}）清空，届时释放 {{size}}。在此之前可以撤销。',
  selected_other: '选中的 {{count, number}} 个会话',
  descendants_other: '{{count, number}} 个子代理或侧边会话会一并删除',
  parentStays_other: '{{count, number}} 个会话的父会话会保留，但之后无法再打开它们。',
  refused_other: '{{count, number}} 个会话保持不变',
  childrenStay_other:
    '{{count, number}} 个子代理或侧边会话会留在原处。父会话在隔离区期间，清理不会移除它们。',
  childrenOrphaned_other: '{{count, number}} 个子代理或侧边会话将失去父会话，之后清理时可能会建议移除它们。',
};

export const move: Translation<typeof en.move> = {
  move: '移动…',
  chooseTitle: '移到另一个项目目录',
  about: '适用于已重命名的项目，或来自另一台电脑的会话。',
  directory: '项目目录（绝对路径）',
  includeSiblings_other: '同时移动此项目的另外 {{count, number}} 个会话',
  preview: '预览',
  rejected: '无法将会话移到此路径。',
  title_other: '要移动 {{count, number}} 个会话吗？',
  body: '项目目录将改为 {{directory}}',
  guarantee: '继续会话前，该目录必须存在。对话内容（包括其中的路径）不变，之后可在“历史记录”页撤销。',
  descendants_other: '{{count, number}} 个子代理或侧边会话会一并移动',
  confirm: '移动',
};
