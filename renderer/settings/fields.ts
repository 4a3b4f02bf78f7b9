import type { Settings } from '../../core/app/protocol/api.ts';
import type { en } from '../../core/app/protocol/i18n/en/index.ts';

type KeysOfType<Value> = {
  [Key in keyof Settings]: Settings[Key] extends Value ? Key : never;
}[keyof Settings];
export type SwitchKey = KeysOfType<boolean>;
export type NumberKey = KeysOfType<number>;

interface Unit {
  readonly name?: keyof typeof en.settings.unit;
  /** The stored value that equals one display unit. */
  readonly size: number;
}

/** Display units for settings that are stored as milliseconds, bytes or fractions. */
export const UNITS: Record<NumberKey, Unit> = {
  startDelayMs: { name: 'seconds', size: 1000 },
  minIntervalMs: { name: 'hours', size: 3_600_000 },
  liveWindowMs: { name: 'minutes', size: 60_000 },
  minChunkRows: { size: 1 },
  minRatio: { name: 'percent', size: 0.01 },
  minSavingBytes: { name: 'kibibytes', size: 1024 },
  maxFilesPerRun: { size: 1 },
  trashRetentionDays: { name: 'days', size: 1 },
};

export const formatFieldValue = (key: NumberKey, stored: number): string =>
  String(Number((stored / UNITS[key].size).toFixed(3)));

export type ParseResult =
  { readonly value: number } | { readonly problem: 'wholeNumber' | 'number' | 'percentage' };

/** Accepts full-width digits from a Chinese keyboard. Rejects commas, because "1,500" is ambiguous. */
export function parseFieldInput(key: NumberKey, inputText: string): ParseResult {
  const text = inputText.normalize('NFKC').trim().replace('。', '.');
  const number = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  const { name, size } = UNITS[key];
  // Shifting the decimal point is exact, whereas 33.3 / 100 is 0.33299999999999996.
  if (name === 'percent') return number <= 100 ? { value: Number(`${text}e-2`) } : { problem: 'percentage' };
  if (!name) return Number.isInteger(number) ? { value: number } : { problem: 'wholeNumber' };
  return Number.isNaN(number) ? { problem: 'number' } : { value: Math.round(number * size) };
}
