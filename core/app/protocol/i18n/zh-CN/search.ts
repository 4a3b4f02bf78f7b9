import type * as en from '../en/search.ts';
import type { Translation } from './translation.ts';

export const search: Translation<typeof en.search> = {
  subtitle: '在所有会话的消息中查找文字。',
  label: '搜索消息',
  submit: '搜索',
  hint: '搜索所有对话',
  hintBody: '按原文匹配，不区分大小写。DSH 无法打开的会话也会被搜索。',
  noMatch: '没有消息包含这段文字',
  searching: '正在搜索…',
  found_other: '在 {{count, number}} 个会话中找到。',
  incomplete: '可能还有更多会话匹配。',
  messages_other: '{{count, number}} 条消息',
  failed: '搜索失败',
  unreadable: '无法搜索',
};
