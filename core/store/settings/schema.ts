import * as v from 'valibot';
import { DEFAULT_TARGET, type ReleaseId, RELEASES } from '../../dsh/releases/index.ts';
import {
  type IntegerRange,
  InvalidSettingsError,
  type SettingIssue,
  type SettingIssueCode,
} from './issues.ts';

export const LANGUAGES = ['system', 'en', 'zh-CN'] as const;

/** `latest` follows the newest release that DSH Vacuum knows. */
export const TARGETS = ['latest', ...RELEASES.map(({ id }) => id).reverse()] as const;

/** `setTimeout` fires immediately for a longer delay. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const ABSOLUTE_PATH = /^(~$|~?[/\\]|[a-z]:[/\\])/i;
const SESSIONS_DIRECTORY = /(^|[/\\])sessions[/\\]/i;

/** The settings whose range is narrower than "0 or more", by dot path. */
const INTEGER_RANGES: Readonly<Record<string, IntegerRange>> = {
  'schedule.dayOfWeek': { min: 0, max: 6 },
  'schedule.hour': { min: 0, max: 23 },
  'schedule.minute': { min: 0, max: 59 },
  startDelayMs: { min: 0, max: MAX_TIMER_MS },
  trashRetentionDays: { min: 1, max: 3650 },
};

const getIntegerRange = (key: string): IntegerRange => INTEGER_RANGES[key] ?? { min: 0 };

/** The message of every schema in this file is a `SettingIssueCode`. */
const toMessage = (code: SettingIssueCode): string => code;

const flag = v.boolean(toMessage('not-boolean'));

const integer = v.custom<number>(
  (value) => Number.isSafeInteger(value) && (value as number) >= 0,
  toMessage('not-integer'),
);

function createRangeSchema(key: string): v.GenericSchema<number> {
  const { min, max = Infinity } = getIntegerRange(key);
  return v.pipe(
    integer,
    v.check((value) => value >= min && value <= max, toMessage('not-integer')),
  );
}

const ratio = v.custom<number>(
  (value) => typeof value === 'number' && value >= 0 && value <= 1,
  toMessage('not-ratio'),
);

// In JSON, "C:\temp\new" is valid and contains a tab and a line break.
const path = v.pipe(
  v.string(toMessage('not-path')),
  v.trim(),
  v.regex(/^\P{Cc}*$/u, toMessage('control-character')),
);

/** A `.jsonl` file under sessions/ hides every session from DSH, and appending to one of DSH's files corrupts it. */
const logFile = v.pipe(
  path,
  v.regex(/\.(jsonl|log)$/i, toMessage('log-extension')),
  v.check((value) => !SESSIONS_DIRECTORY.test(value), toMessage('inside-sessions')),
);

const home = v.pipe(path, v.regex(ABSOLUTE_PATH, toMessage('not-absolute')));

/** Valibot accepts an array as an object without keys, which would parse as the defaults. */
const schedule = v.pipe(
  v.custom<object>((value) => !Array.isArray(value), toMessage('not-schedule')),
  v.object(
    {
      /** 0 is Sunday. Local time. */
      dayOfWeek: v.optional(createRangeSchema('schedule.dayOfWeek'), 0),
      hour: v.optional(createRangeSchema('schedule.hour'), 3),
      minute: v.optional(createRangeSchema('schedule.minute'), 0),
    },
    toMessage('not-schedule'),
  ),
);

export const settingsSchema = v.object({
  enabled: v.optional(flag, false),
  dryRun: v.optional(flag, true),
  schedule: v.optional(schedule, {}),
  startDelayMs: v.optional(createRangeSchema('startDelayMs'), 20_000),
  minIntervalMs: v.optional(integer, 21_600_000),
  liveWindowMs: v.optional(integer, 600_000),
  minChunkRows: v.optional(integer, 2000),
  minRatio: v.optional(ratio, 0.25),
  minSavingBytes: v.optional(integer, 262_144),
  maxFilesPerRun: v.optional(integer, 0),
  keepOriginal: v.optional(flag, false),
  trashRetentionDays: v.optional(createRangeSchema('trashRetentionDays'), 30),
  /** As typed; `getRunLogPath` resolves it. */
  logFile: v.optional(logFile, 'logs/session-vacuum.jsonl'),
  /** As typed; `getConfiguredHomes` resolves them. If empty, the app discovers the homes. */
  homes: v.optional(v.pipe(v.array(home, toMessage('not-list')), v.readonly()), []),
  language: v.optional(v.picklist(LANGUAGES, toMessage('not-language')), 'system'),
  /** The DSH release that the app's health check and repairs are for. */
  target: v.optional(v.picklist(TARGETS, toMessage('not-release')), 'latest'),
  openAtLogin: v.optional(flag, false),
});

export type Settings = Readonly<v.InferOutput<typeof settingsSchema>>;
export type WeeklySchedule = Readonly<Settings['schedule']>;
export type LanguageSetting = Settings['language'];
export type SettingsPatch = Partial<Omit<Settings, 'schedule'>> & {
  readonly schedule?: Partial<WeeklySchedule>;
};

function toSettingIssue(issue: v.BaseIssue<unknown>): SettingIssue {
  const key = v.getDotPath(issue) ?? '';
  const code = issue.message as SettingIssueCode;
  return {
    key,
    code,
    received: issue.received,
    ...(code === 'not-integer' && { range: getIntegerRange(key) }),
  };
}

/** Fills in the defaults and drops unknown keys. Throws `InvalidSettingsError` with every invalid key. */
export function parseSettings(values: object): Settings {
  const result = v.safeParse(settingsSchema, values, { abortPipeEarly: true });
  if (result.success) return result.output;
  throw new InvalidSettingsError(result.issues.map(toSettingIssue));
}

export const DEFAULT_SETTINGS: Settings = parseSettings({});

export const resolveTarget = ({ target }: Settings): ReleaseId =>
  target === 'latest' ? DEFAULT_TARGET : target;

/** Returns the keys of `values` that this release does not define, such as `keeporiginal` or `schedule.day`. */
export function findUnknownKeys(values: { readonly schedule?: unknown }): string[] {
  const listUnknownKeys = (actual: object, known: object): string[] =>
    Object.keys(actual).filter((key) => !Object.hasOwn(known, key));
  return [
    ...listUnknownKeys(values, DEFAULT_SETTINGS),
    ...listUnknownKeys(values.schedule ?? {}, DEFAULT_SETTINGS.schedule).map((key) => `schedule.${key}`),
  ];
}
