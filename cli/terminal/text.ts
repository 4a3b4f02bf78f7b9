import prettyBytes from 'pretty-bytes';
import { escapeControlCharacters } from '../../core/engine/conversation/escape-controls.ts';

/** Escapes control characters in untrusted `text` and joins it into one line. */
export const sanitizeTerminalText = (text: string): string =>
  escapeControlCharacters(text).replace(/[\n\t]+/g, ' ');

export const formatBytes = (bytes: number): string => prettyBytes(bytes);

/** `toLocaleString` would load ICU's locale data, which takes 20 ms. */
export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** Formats `count` with `noun`: "1 log", "2 logs". */
export const pluralize = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Formats the local date of `time` as YYYY-MM-DD, without loading ICU's locale data. */
export function formatDate(time: number): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-');
}
