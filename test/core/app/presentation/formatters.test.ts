import { expect, test } from 'vitest';
import { createNotificationContent } from '../../../../core/app/presentation/notifications.ts';
import { getFormatters } from '../../../../core/app/protocol/i18n/formatters.ts';
import type { AppState } from '../../../../core/app/protocol/api.ts';
import { summarizeWorkload } from '../../../../core/app/schedule/workload.ts';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';

test.each([
  [0.29, '29%'],
  [0.999, '99%'],
])('formatPercent(%d) rounds down to %s', (fraction, expected) => {
  expect(getFormatters('en').formatPercent(fraction)).toBe(expected);
});

test.each([NaN, 1e20])('the time %d, which is not a valid date, is formatted as empty text', (time) => {
  const { formatDay, formatDateTime } = getFormatters('en');
  expect([formatDay(time), formatDateTime(time)]).toEqual(['', '']);
});

test.each([
  [
    'en',
    'Free 2\u00a0MB from 1 session?',
    'DSH will have 75% fewer events to load. Conversations stay the same, and you can undo it.',
  ],
  ['zh-CN', '整理 1 个会话，释放 2\u00a0MB？', 'DSH 需要加载的事件将减少 75%。对话内容不变，之后可以撤销。'],
] as const)(
  'an offer notification in %s gives the saving and the reduction in events',
  (language, title, body) => {
    const loadCounts = { loadedEventsBefore: 400, loadedEventsAfter: 100 };
    const workload = summarizeWorkload([
      { home: '/home', path: 'session.jsonl', savedBytes: 2_000_000, ...loadCounts },
    ]);
    const offer = { ...workload, id: 'offer-1', createdAt: 0, isPostponed: false, omittedCount: 0 };
    const state = { settings: DEFAULT_SETTINGS } as AppState;
    expect(createNotificationContent({ of: 'offer', offer }, state, getFormatters(language))).toMatchObject({
      title,
      body,
    });
  },
);
