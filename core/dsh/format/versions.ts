import { LogError } from '../../base/errors/failure.ts';
import type { FormatDefinition } from './definition.ts';
import { FORMAT_DEFINITIONS } from './index.ts';

export type Encoding = 'zstd' | 'plain';

export const NEWEST_VERSION = FORMAT_DEFINITIONS.length - 1;

/** Throws a `future-version` error if `version` is above `NEWEST_VERSION`. */
export function getFormat(version: number): FormatDefinition {
  const format = FORMAT_DEFINITIONS[version];
  if (!format) throw createFutureVersionError(version);
  return format;
}

/** One of a session's log files. A migration writes a new generation and leaves the previous one on disk. */
export interface Generation {
  readonly version: number;
  readonly encoding: Encoding;
}

export function parseGenerationName(name: string): Generation | undefined {
  const match = /^session(?:\.v([1-9]\d*))?\.jsonl(\.zstd)?$/.exec(name);
  return match ? { version: Number(match[1] ?? 0), encoding: match[2] ? 'zstd' : 'plain' } : undefined;
}

export function formatGenerationName({ version, encoding }: Generation): string {
  return `session${version > 0 ? `.v${version}` : ''}.jsonl${encoding === 'zstd' ? '.zstd' : ''}`;
}

export const createFutureVersionError = (version: number): LogError =>
  new LogError(
    'future-version',
    `format v${version} is newer than v${NEWEST_VERSION}, the newest this release knows`,
  );
