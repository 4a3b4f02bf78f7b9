/** The parts of a repair that use parity. Blocking. */
import type { Digest } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import { copyFileVerified } from '../../dsh/log/copy-file.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import { findSectorDamage, type SectorDamage } from '../parity/sector-damage.ts';
import type { ParityInput } from './analyze-with-parity.ts';

export function findDamageAgain({ log, parityPath }: Pick<ParityInput, 'log' | 'parityPath'>): SectorDamage {
  using file = openLogFile(log);
  const damage = findSectorDamage(file, parityPath);
  if (damage) return damage;
  throw new LogError('changed-meanwhile', `${parityPath} no longer rebuilds any sector of ${log.path}`);
}

/** Writes the log with the exact bytes that its parity covers, and any later bytes as they are. */
export function rebuildFromParity(input: ParityInput & { readonly target: string | undefined }): Digest {
  const { patches, isExact } = findDamageAgain(input);
  if (isExact) return copyFileVerified({ ...input.log, patches }, input.target, input.control);
  throw new LogError('proof-failed', `the bytes rebuilt from ${input.parityPath} have the wrong SHA-256`);
}
