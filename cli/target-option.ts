import { InvalidArgumentError, Option } from 'commander';
import { DEFAULT_TARGET, findReleaseId, type ReleaseId, RELEASES } from '../core/dsh/releases/index.ts';

export interface TargetOption {
  readonly target: ReleaseId;
}

const KNOWN_RELEASES = RELEASES.map(({ id }) => id).join(', ');

function parseTarget(version: string): ReleaseId {
  const id = findReleaseId(version);
  if (id) return id;
  throw new InvalidArgumentError(`Expected a version of a known DSH release: ${KNOWN_RELEASES}.`);
}

export const createTargetOption = (): Option =>
  new Option('--target <version>', `the DSH release that must open the sessions: ${KNOWN_RELEASES}`)
    .argParser(parseTarget)
    .default(DEFAULT_TARGET);

/** Returns the argument that a suggested command needs in order to keep `target`. */
export const formatTargetArgument = (target: ReleaseId): string =>
  target === DEFAULT_TARGET ? '' : ` --target ${target}`;
