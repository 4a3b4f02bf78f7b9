import type { SettingIssue } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { formatFieldValue, type NumberKey, UNITS } from './fields.ts';

const isNumberKey = (key: string): key is NumberKey => Object.hasOwn(UNITS, key);

/** Returns the value with the unit that the field of `key` shows, such as "5 minutes". */
export function formatWithUnit({ t }: Formatters, key: NumberKey, stored: number): string {
  const unit = UNITS[key].name;
  return formatFieldValue(key, stored) + (unit ? ` ${t(`settings.unit.${unit}`)}` : '');
}

/** Describes why the value typed into a field was rejected, with limits in the field's unit. */
export function describeFieldIssue(formatters: Formatters, { key, code, range }: SettingIssue): string {
  const { t } = formatters;
  if (!range || !isNumberKey(key)) return t(`settings.issue.${code}`);
  const { min, max = Number.MAX_SAFE_INTEGER } = range;
  const { size } = UNITS[key];
  return t('settings.range', {
    min: formatFieldValue(key, min),
    max: formatWithUnit(formatters, key, Math.floor(max / size) * size),
  });
}

/** Describes the rejected values of a file. Keys and limits are those of the file, since the user edits it. */
export function describeFileIssues(
  { t, joinSentences }: Formatters,
  issues: readonly SettingIssue[],
): string {
  return joinSentences(
    issues.flatMap(({ key, code, range }) => [
      t('settings.fileIssue', { key, issue: t(`settings.issue.${code}`) }),
      range?.max !== undefined && t('settings.range', { min: range.min, max: range.max }),
    ]),
  );
}
