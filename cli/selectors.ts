/** The options that select sessions by their properties. `Cli.resolveSelection` evaluates them. */
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import {
  FILTER_ORIGINS,
  type FilterOrigin,
  isWindowsPath,
  type SessionFilter,
} from '../core/dsh/home/session-filter.ts';
import { parseDuration, parseSize } from './selector-values.ts';

export interface SelectorOptions {
  readonly project?: string;
  readonly origin?: FilterOrigin[];
  readonly olderThan?: number;
  readonly largerThan?: number;
  readonly archived?: true;
  readonly blank?: true;
}

function parseProject(value: string, previousValue?: string): string {
  if (value === '') throw new InvalidArgumentError('Expected a directory, such as "." for the current one.');
  if (previousValue !== undefined)
    throw new InvalidArgumentError(
      `--project takes one directory, and "${previousValue}" was already given.`,
    );
  // An absolute path of another platform may be the `cwd` of a copied log, so it is not resolved.
  return isWindowsPath(value) || value.startsWith('/') ? value : resolve(value);
}

const parseOrigins = (value: string, previousOrigins: FilterOrigin[] = []): FilterOrigin[] => [
  ...previousOrigins,
  ...value.split(',').map((name) => {
    const origin = FILTER_ORIGINS.find((knownName) => knownName === name.trim());
    if (!origin) throw new InvalidArgumentError(`Expected one of ${FILTER_ORIGINS.join(', ')}.`);
    return origin;
  }),
];

export const createSelectorOptions = (): Option[] => [
  new Option('--project <dir>', 'only sessions of this project directory').argParser(parseProject),
  new Option('--origin <kind>', `only ${FILTER_ORIGINS.join(', ')}; repeatable`).argParser(parseOrigins),
  new Option('--older-than <age>', 'only sessions unused for longer: 30d, 2w, 6mo').argParser(parseDuration),
  new Option('--larger-than <size>', 'only larger sessions: 10MB, 1.5GiB').argParser(parseSize),
  new Option('--archived', 'only sessions that are archived in DSH'),
  new Option('--blank', 'only sessions without a turn or a message'),
];

/** Returns undefined if no selector is set. */
export function getSessionFilter(options: SelectorOptions): SessionFilter | undefined {
  const filter: SessionFilter = {
    project: options.project,
    origins: options.origin,
    olderThanMs: options.olderThan,
    largerThanBytes: options.largerThan,
    isArchived: options.archived,
    isBlank: options.blank,
  };
  return Object.values(filter).some((value) => value !== undefined) ? filter : undefined;
}
