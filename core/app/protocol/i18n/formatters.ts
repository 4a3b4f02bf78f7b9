import { createInstance, type TFunction } from 'i18next';
import prettyBytes from 'pretty-bytes';
import type { Language } from '../language.ts';
import { en } from './en/index.ts';
import { zhCN } from './zh-CN/index.ts';

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

const DAY_MS = 86_400_000;
/** Noon on an arbitrary Sunday. */
const SUNDAY_TIME = new Date(2023, 0, 1, 12).getTime();

const i18n = createInstance();
void i18n.init({
  initAsync: false,
  resources: { en: { translation: en }, 'zh-CN': { translation: zhCN } },
  // React, menus and notifications all display strings as plain text.
  interpolation: { escapeValue: false },
});

export interface Formatters {
  readonly t: TFunction;
  formatBytes(bytes: number): string;
  /** For example "1.2M". */
  formatCompactNumber(value: number): string;
  /** Rounds down, so that a saving is never overstated. */
  formatPercent(fraction: number): string;
  formatDateTime(time: number): string;
  /** A relative day such as "yesterday" within the last week, otherwise the date. */
  formatDay(time: number): string;
  /** `dayOfWeek` 0 is Sunday. */
  formatWeekday(dayOfWeek: number): string;
  formatList(items: readonly string[]): string;
  /** Skips `false` and empty entries. Chinese has no space between sentences. */
  joinSentences(sentences: readonly (string | false)[]): string;
}

const getStartOfDay = (time: number): number => new Date(time).setHours(0, 0, 0, 0);

/** A timestamp from a log can be any number, and Intl throws on one outside the range of `Date`. */
const ignoreInvalidTime = (format: (time: number) => string) => (time: number) =>
  Number.isNaN(new Date(time).getTime()) ? '' : format(time);

function createFormatters(language: Language): Formatters {
  const dateFormat = new Intl.DateTimeFormat(language, { dateStyle: 'medium' });
  const dateTimeFormat = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'short' });
  const weekdayFormat = new Intl.DateTimeFormat(language, { weekday: 'long' });
  const relativeFormat = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
  const listFormat = new Intl.ListFormat(language);
  return {
    t: i18n.getFixedT(language),
    formatBytes: (bytes) => prettyBytes(bytes, { nonBreakingSpace: true }),
    formatCompactNumber: new Intl.NumberFormat(language, { notation: 'compact' }).format,
    formatPercent: new Intl.NumberFormat(language, { style: 'percent', roundingMode: 'floor' }).format,
    formatDateTime: ignoreInvalidTime(dateTimeFormat.format),
    formatDay: ignoreInvalidTime((time) => {
      const dayOffset = Math.round((getStartOfDay(time) - getStartOfDay(Date.now())) / DAY_MS);
      return dayOffset <= 0 && dayOffset > -7
        ? relativeFormat.format(dayOffset, 'day')
        : dateFormat.format(time);
    }),
    formatWeekday: (dayOfWeek) => weekdayFormat.format(SUNDAY_TIME + dayOfWeek * DAY_MS),
    formatList: (items) => listFormat.format(items),
    joinSentences: (sentences) => sentences.filter(Boolean).join(language === 'zh-CN' ? '' : ' '),
  };
}

const formattersByLanguage = new Map<Language, Formatters>();

/** Returns the translations and formats that the tray, the notifications and the window share. */
export const getFormatters = (language: Language): Formatters =>
  formattersByLanguage.getOrInsertComputed(language, createFormatters);
