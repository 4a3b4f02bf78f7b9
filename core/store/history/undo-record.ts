import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Digest } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import { isTimeSliceOver, yieldToEventLoop } from '../../base/workers/iterate-with-yield.ts';

export type OperationKind = 'vacuum' | 'repair' | 'rebuild' | 'restore';

/**
 * The rows directly after the header that an incremental vacuum copied, and that its undo copies too, as consecutive
 * spans of decoded text. A SHA-256 cannot be resumed, so each earlier vacuum that added frames has its own span.
 */
export type ReusedRows = readonly Digest[];

export const countReusedBytes = (spans: ReusedRows = []): number =>
  spans.reduce((sum, { bytes }) => sum + bytes, 0);

/** How undo blocks encode the fragments' lengths and gaps. */
export type BlockFormat = 1 | 2;
export const WRITTEN_BLOCK_FORMAT = 2;

/** The description of one change to one log, as stored in its undo record. See docs/undo-format.md. */
export interface OperationRecord {
  readonly run: string;
  /** ISO 8601. */
  readonly at: string;
  /** Where the log was at the time, relative to its home. */
  readonly path: string;
  readonly fileBytesBefore: number;
  /** The digest of the new file. Recovery compares it with the log to detect a completed swap. */
  readonly fileAfter: Digest;
  /** Vacuum: the decoded text that undoing it must give, without `reusedRows`. */
  readonly textBefore?: Digest;
  /** Vacuum: how much of the decoded text the record covers; the rest is later turns. */
  readonly textBytesAfter?: number;
  /** Vacuum. Defaults to 1. */
  readonly blockFormat?: BlockFormat;
  /** Incremental vacuum. The undo blocks start after these rows. */
  readonly reusedRows?: ReusedRows;
  /** Vacuum: the `seedLength` that a fork's header had. */
  readonly seedLengthBefore?: number;
  /** Repair: the SHA-256 of the replaced file, which is kept as the original. */
  readonly originalSha256?: string;
  /** Repair: the decoded text that it wrote. What follows that text is later turns. */
  readonly textAfter?: Digest;
  /** Restore: the numbers of the operations it undid. */
  readonly undone?: readonly number[];
  /** Restore: how many turns are only in the file that it replaced, and keeps. */
  readonly discardedTurns?: number;
  /** The numbers of the operations whose parity this operation makes obsolete. */
  readonly obsoleteParity?: readonly number[];
}

const MAGIC = Buffer.from('DSHVUNDO');
const NEWEST_FORMAT_VERSION = 3;
const CHECKSUM_BYTES = 8;
const FOOTER_BYTES = 4 + CHECKSUM_BYTES + 1 + MAGIC.length;
const MAX_DESCRIPTION_BYTES = 1024 * 1024;

const computeChecksum = (bytes: Buffer): Buffer =>
  createHash('sha256').update(bytes).digest().subarray(0, CHECKSUM_BYTES);

/** The lowest version that has all fields of the description, so that an older release refuses only what it would misread. */
function getFormatVersion({ blockFormat, reusedRows }: OperationRecord): number {
  if (blockFormat) return 3;
  return reusedRows ? 2 : 1;
}

/** The end of a record file. It follows the undo blocks, because only then are the digests known. */
export function encodeTrailer(operation: OperationRecord): Buffer {
  const description = Buffer.from(JSON.stringify(operation));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(description.length);
  const version = Buffer.of(getFormatVersion(operation));
  return Buffer.concat([description, length, computeChecksum(description), version, MAGIC]);
}

export const createDamagedRecordError = (cause: string): LogError =>
  new LogError('record-damaged', `the undo record is damaged: ${cause}`);

export class UnsupportedRecordVersionError extends LogError {
  constructor(path: string, version: number) {
    super(
      'record-damaged',
      `undo record ${path} has format ${version}, expected 1 to ${NEWEST_FORMAT_VERSION}: restore it with a newer DSH Vacuum`,
    );
  }
}

export interface RecordContents {
  readonly operation: OperationRecord;
  /** The length of the undo blocks, which start at offset 0. */
  readonly blockBytes: number;
  readonly recordBytes: number;
}

/** Makes blocking calls within the time slice: their round trips through the thread pool would take ten times as long. */
export async function readRecord(path: string): Promise<RecordContents> {
  if (isTimeSliceOver()) await yieldToEventLoop();
  using cleanup = new DisposableStack();
  const fd = cleanup.adopt(openSync(path, 'r'), closeSync);
  const { size } = fstatSync(fd);
  const readBefore = (end: number, length: number): Buffer => {
    if (length > end)
      throw createDamagedRecordError(`${path} is truncated: expected ${length} bytes before offset ${end}`);
    if (length > MAX_DESCRIPTION_BYTES)
      throw createDamagedRecordError(
        `${path} declares a description of ${length} bytes; the limit is ${MAX_DESCRIPTION_BYTES}`,
      );
    const bytes = Buffer.alloc(length);
    readSync(fd, bytes, 0, length, end - length);
    return bytes;
  };
  const footer = readBefore(size, FOOTER_BYTES);
  if (!footer.subarray(-MAGIC.length).equals(MAGIC))
    throw createDamagedRecordError(`${path} does not end with ${MAGIC.toString()}`);
  const version = footer.readUInt8(4 + CHECKSUM_BYTES);
  if (version < 1 || version > NEWEST_FORMAT_VERSION) throw new UnsupportedRecordVersionError(path, version);
  const description = readBefore(size - FOOTER_BYTES, footer.readUInt32LE());
  if (!computeChecksum(description).equals(footer.subarray(4, 4 + CHECKSUM_BYTES))) {
    throw createDamagedRecordError(`checksum mismatch in the description of ${path}`);
  }
  const operation = JSON.parse(description.toString()) as OperationRecord;
  return { operation, blockBytes: size - FOOTER_BYTES - description.length, recordBytes: size };
}
