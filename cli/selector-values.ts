/** Parses the values of `--older-than` and `--larger-than`. A value with two plausible readings is an error. */
import { InvalidArgumentError } from 'commander';

const QUANTITY = /^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)$/i;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const DURATION_UNITS: readonly [pattern: RegExp, ms: number][] = [
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, HOUR_MS],
  [/^(d|days?)$/i, DAY_MS],
  [/^(w|wks?|weeks?)$/i, 7 * DAY_MS],
  [/^(mos?|months?)$/i, 30 * DAY_MS],
  [/^(y|yrs?|years?)$/i, 365 * DAY_MS],
];

const SIZE_PREFIXES = 'kmgt';
const SIZE_UNIT = /^(b|bytes?|[kmgt](b|ib?))$/i;

function parseQuantity(value: string, examples: string): [amount: number, unit: string] {
  const [, amount, unit = ''] = QUANTITY.exec(value.trim()) ?? [];
  if (amount === undefined)
    throw new InvalidArgumentError(`Expected a number without commas, and a unit, such as ${examples}.`);
  if (unit === '' && Number(amount) !== 0)
    throw new InvalidArgumentError(`A number alone is ambiguous. Add a unit, such as ${examples}.`);
  return [Number(amount), unit];
}

/** Returns milliseconds. A month is 30 days, and a year is 365. */
export function parseDuration(value: string): number {
  const [amount, unit] = parseQuantity(value, '12h, 30d, 2w or 6mo');
  if (/^m$/i.test(unit))
    throw new InvalidArgumentError(
      `"${unit}" is ambiguous. Write ${amount}min for minutes, or ${amount}mo for months.`,
    );
  const unitMs = unit === '' ? 0 : DURATION_UNITS.find(([pattern]) => pattern.test(unit))?.[1];
  if (unitMs === undefined)
    throw new InvalidArgumentError(`Unknown unit "${unit}". Expected s, min, h, d, w, mo or y.`);
  return amount * unitMs;
}

/** Returns bytes. `kB`, `MB` and so on are powers of 1000, as in the tables; `KiB` and `MiB` are powers of 1024. */
export function parseSize(value: string): number {
  const [amount, unit] = parseQuantity(value, '500kB, 10MB or 1.5GiB');
  if (unit === '') return 0;
  if (/^[kmgt]$/i.test(unit)) {
    const prefix = `${amount}${unit.toUpperCase()}`;
    throw new InvalidArgumentError(
      `"${unit}" is ambiguous. Write ${prefix}B for powers of 1000, or ${prefix}iB for powers of 1024.`,
    );
  }
  if (!SIZE_UNIT.test(unit))
    throw new InvalidArgumentError(
      `Unknown unit "${unit}". Expected B, kB, MB, GB, TB, KiB, MiB, GiB or TiB.`,
    );
  const lowercaseUnit = unit.toLowerCase();
  const exponent = SIZE_PREFIXES.indexOf(lowercaseUnit.charAt(0)) + 1;
  return amount * (lowercaseUnit.includes('i') ? 1024 : 1000) ** exponent;
}
