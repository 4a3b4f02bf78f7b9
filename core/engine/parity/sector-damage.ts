/** Compares a log with its parity file, and computes the sectors that have changed. Blocking. */
import { crc32 } from 'node:zlib';
import { Digester, areDigestsEqual } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { type LogFile, type Patch, openLogFile, readExactly } from '../../dsh/log/log-file.ts';
import { type ParityGroup, readGroups, readParityTrailer, SECTOR_BYTES, SectorSum } from './parity-format.ts';

export interface SectorDamage {
  /** At least one sector, as it was written. Each matches its stored checksum. */
  readonly patches: readonly Patch[];
  /** With the patches, all covered bytes have the SHA-256 that they had when they were written. */
  readonly isExact: boolean;
  /** Every changed sector is zeroed or has one flipped bit, which a program's rewrite would not produce. */
  readonly isMediaFault: boolean;
}

const READ_SECTORS = 256;

/**
 * Returns undefined if there is nothing to patch: the log is intact, the parity is damaged, or most
 * bytes differ, so that the parity describes a file that has since been replaced.
 */
export function findSectorDamage(
  log: LogFile,
  parityPath: string,
  onRead?: (offset: number) => void,
): SectorDamage | undefined {
  using parityFile = openLogFile({ file: parityPath, encoding: 'plain' });
  const covered = readParityTrailer(parityFile);
  if (!covered || covered.bytes > log.size) return undefined;
  const coveredPart = { ...log, size: covered.bytes };
  const patches: Patch[] = [];
  let changedBytes = 0;
  let isMediaFault = true;
  for (const group of readGroups(parityFile, covered.bytes)) {
    onRead?.(group.offset);
    const badOffsets = findBadSectors(coveredPart, group);
    const patch = badOffsets.length === 1 && rebuildSector(coveredPart, group, badOffsets[0] as number);
    if (patch) {
      const stored = readExactly(log, Buffer.alloc(patch.bytes.length), patch.offset);
      const differences = stored
        .map((byte, index) => byte && byte ^ (patch.bytes[index] as number))
        .filter(Boolean);
      isMediaFault &&= stored.every((byte) => byte === 0) || isOneBitApart(stored, patch.bytes);
      changedBytes += differences.length;
      patches.push(patch);
    } else {
      isMediaFault &&= badOffsets.length === 0;
      changedBytes += badOffsets.length * SECTOR_BYTES;
    }
  }
  if (patches.length === 0 || changedBytes >= covered.bytes / 2) return undefined;
  const rebuilt = new Digester();
  forEachSector({ ...coveredPart, patches }, 0, Infinity, (sector) => rebuilt.update(sector));
  return { patches, isMediaFault, isExact: areDigestsEqual(rebuilt.digest(), covered) };
}

type LocatedGroup = ParityGroup & { readonly offset: number };

function forEachSector(
  file: LogFile,
  offset: number,
  sectorCount: number,
  visit: (sector: Buffer, offset: number) => void,
): void {
  const end = Math.min(file.size, offset + sectorCount * SECTOR_BYTES);
  using lease = new BufferLease();
  const buffer = lease.acquireWriter().buffer.subarray(0, READ_SECTORS * SECTOR_BYTES);
  for (let start = offset; start < end; start += buffer.length) {
    const chunk = readExactly(file, buffer.subarray(0, end - start), start);
    for (let index = 0; index < chunk.length; index += SECTOR_BYTES)
      visit(chunk.subarray(index, index + SECTOR_BYTES), start + index);
  }
}

const matchesChecksum = (group: LocatedGroup, sector: Buffer, offset: number): boolean =>
  crc32(sector) === group.checksums[(offset - group.offset) / SECTOR_BYTES];

function findBadSectors(log: LogFile, group: LocatedGroup): number[] {
  const offsets: number[] = [];
  forEachSector(
    log,
    group.offset,
    group.checksums.length,
    (sector, offset) => matchesChecksum(group, sector, offset) || offsets.push(offset),
  );
  return offsets;
}

function rebuildSector(log: LogFile, group: LocatedGroup, badOffset: number): Patch | undefined {
  const sum = new SectorSum();
  sum.add(group.parity);
  forEachSector(
    log,
    group.offset,
    group.checksums.length,
    (sector, offset) => offset !== badOffset && sum.add(sector),
  );
  const bytes = sum.take(log.size - badOffset);
  return matchesChecksum(group, bytes, badOffset) ? { offset: badOffset, bytes } : undefined;
}

function isOneBitApart(first: Buffer, second: Buffer): boolean {
  const [difference = 0, ...others] = first
    .map((byte, index) => byte ^ (second[index] as number))
    .filter(Boolean);
  return others.length === 0 && (difference & (difference - 1)) === 0;
}
