import { RELEASES } from '../../dsh/releases/index.ts';

/** The English text of each reason to reject a setting. The window translates the code. */
const DESCRIPTION_BY_CODE = {
  'not-boolean': 'must be true or false, without quotes',
  'not-integer': 'must be a whole number',
  'not-ratio': 'must be a number from 0 to 1, without quotes',
  'not-path': 'must be a path in quotes',
  'control-character': 'contains a control character; write each \\ of a path as \\\\ or /',
  'log-extension': 'must end in .jsonl or .log',
  'inside-sessions': 'must not be inside a "sessions" directory',
  'not-absolute': 'must be a full path, or start with ~',
  'not-list': 'must be a list of paths in [ ]',
  'not-schedule': 'must be an object with dayOfWeek, hour and minute',
  'not-language': 'must be one of system, en, zh-CN',
  'not-release': `must be "latest" or one of ${RELEASES.map(({ id }) => `"${id}"`).join(', ')}`,
  'unknown-key': 'is not a setting',
  'not-writable': 'cannot be written',
  'duplicate-home': 'is the same directory as another home',
  'plugin-no-logs': 'is 0, which means "no logs" in the plugin but "no cap" in DSH Vacuum',
} as const;

export type SettingIssueCode = keyof typeof DESCRIPTION_BY_CODE;

export interface IntegerRange {
  readonly min: number;
  readonly max?: number;
}

/** Why the value of one setting is rejected. Plain data, so it can cross a process boundary. */
export interface SettingIssue {
  /** A dot path, such as `minRatio`, `schedule.hour` or `homes.0`. */
  readonly key: string;
  readonly code: SettingIssueCode;
  /** For `not-integer`, in the setting's own unit. */
  readonly range?: IntegerRange;
  /** The rejected value, as JSON where possible. */
  readonly received?: string;
  /** The system's error message for `not-writable`; the other home for `duplicate-home`. */
  readonly detail?: string;
}

export function describeIssue({ key, code, range, received, detail }: SettingIssue): string {
  const rangeText =
    range?.max === undefined ? `of ${range?.min} or more` : `from ${range.min} to ${range.max}`;
  return [
    `"${key}" ${DESCRIPTION_BY_CODE[code]}`,
    range && ` ${rangeText}, without quotes`,
    detail && `: ${detail}`,
    received && ` (received ${received})`,
  ].join('');
}

export class InvalidSettingsError extends Error {
  readonly issues: readonly SettingIssue[];

  constructor(issues: readonly SettingIssue[]) {
    super(issues.map(describeIssue).join('; '));
    this.issues = issues;
  }
}

/** An update was refused because the settings file cannot be used. */
export class SettingsFileError extends Error {}
