import { isCount, type JsonObject } from '../../base/bytes/json.ts';
import { createFutureVersionError, getFormat, NEWEST_VERSION } from './versions.ts';
import { LogError } from '../../base/errors/failure.ts';
import { toSafeIdentifier } from './identifier.ts';

const ORIGINS = ['subagent', 'side', 'rewind'] as const;

export interface Header {
  readonly type: 'session';
  readonly version: number;
  readonly id: string;
  readonly createdAt: number;
  readonly delegationDepth: number;
  readonly cwd?: string;
  readonly parentSession?: string;
  readonly origin?: (typeof ORIGINS)[number];
  readonly agentPreset?: string;
  /** v0 and v1: how many events a fork inherited. */
  readonly seedLength?: number;
  readonly isSeeded?: boolean;
}

type Validator = (value: unknown) => boolean;

const allowUndefined =
  (isValid: Validator): Validator =>
  (value) =>
    value === undefined || isValid(value);
const isString: Validator = (value) => typeof value === 'string';

const VALIDATORS = Object.entries<Validator>({
  version: isCount,
  id: isString,
  createdAt: isCount,
  delegationDepth: isCount,
  cwd: allowUndefined(isString),
  agentPreset: allowUndefined(isString),
  seedLength: allowUndefined(isCount),
  origin: allowUndefined((value) => ORIGINS.some((origin) => origin === value)),
});

/** Validates a row of type `session`. An invalid one may come from a newer DSH, so it is unsupported, not damaged. */
export function interpretHeader(row: JsonObject): Header {
  if (isCount(row.version) && row.version > NEWEST_VERSION) throw createFutureVersionError(row.version);
  const invalidField = VALIDATORS.find(([key, isValid]) => !isValid(row[key]));
  if (invalidField) throw createHeaderError(row, invalidField[0]);
  return row as unknown as Header;
}

export function createHeaderError(row: JsonObject, key: string): LogError {
  const name = toSafeIdentifier(key) ?? 'a field';
  const value = toSafeIdentifier(row[key]);
  const subject = key in row ? `has ${name}${value ? ` "${value}"` : ''}` : `lacks ${name}`;
  return new LogError('unknown-header', `the header ${subject}, which this release cannot interpret`);
}

export const findUnknownHeaderFields = (header: Header): string[] =>
  Object.keys(header).filter((key) => !getFormat(header.version).headerKeys.has(key));

/** An unknown key in the newest format may change the log's meaning. In an older format, a plugin added it. */
export function assertKnownHeaderFields(header: Header): void {
  const [key] = header.version === NEWEST_VERSION ? findUnknownHeaderFields(header) : [];
  if (key !== undefined) throw createHeaderError({ ...header }, key);
}
