import { hash } from 'node:crypto';
import type { Digest } from '../../base/bytes/digest.ts';
import type { Checkpoint } from '../../engine/verification/checkpoint.ts';
import type { Verification, WrittenVacuum } from '../../engine/verification/write-and-verify.ts';
import type { LogMetadata } from '../../dsh/validation/log-validator.ts';

/**
 * The outcome of a scan's verification. Verification is a function of the new log and its undo blocks, so it also
 * holds for a vacuum that reads the same text and writes the same bytes.
 */
export interface ScanProof {
  /** See `computeFingerprint`. */
  readonly fingerprint: string;
  readonly metadata: Omit<LogMetadata, 'header'>;
  readonly checkpoint: Checkpoint | undefined;
}

/** One SHA-256 over the digests of the original text, the new log and its undo blocks. */
const computeFingerprint = (textBefore: Digest, { fileAfter, blocks }: WrittenVacuum): string =>
  hash('sha256', textBefore.sha256 + fileAfter.sha256 + blocks.sha256, 'base64');

export function createScanProof(written: WrittenVacuum, verification: Verification): ScanProof {
  const { header: _header, ...metadata } = verification.metadata;
  const { restored, checkpoint } = verification;
  return { fingerprint: computeFingerprint(restored, written), metadata, checkpoint };
}

/** Returns the scan's verification, or undefined if the scan read or produced other bytes. */
export function applyScanProof(
  { fingerprint, metadata, checkpoint }: ScanProof,
  textBefore: Digest,
  written: WrittenVacuum,
): Verification | undefined {
  if (computeFingerprint(textBefore, written) !== fingerprint) return undefined;
  return { restored: textBefore, metadata: { ...metadata, header: written.headerBefore }, checkpoint };
}
