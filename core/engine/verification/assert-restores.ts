import { areDigestsEqual } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { ShrinkResult } from '../transform/shrink.ts';
import type { Verification } from './write-and-verify.ts';

/** The last step of verification. It is separate because the two digests may come from different threads. */
export function assertRestoresOriginal({ restored }: Verification, { textBefore }: ShrinkResult): void {
  if (areDigestsEqual(restored, textBefore)) return;
  throw new LogError(
    'proof-failed',
    `the new log and its undo record restore ${restored.bytes} bytes with SHA-256 ${restored.sha256}, expected ${textBefore.bytes} bytes with ${textBefore.sha256}`,
  );
}
