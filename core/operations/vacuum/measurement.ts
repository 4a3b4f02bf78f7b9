import type { LogEntry } from '../../dsh/home/logs.ts';
import { encodeTrailer, type OperationRecord } from '../../store/history/undo-record.ts';
import { type Failure, createFailure } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import {
  addFragments,
  createEventFields,
  createFileResult,
  type EventCounts,
} from '../../store/run-log/results.ts';
import type { Settings } from '../../store/settings/schema.ts';
import type { LosslessMode, RewriteResult } from './rewrite-log.ts';
import type { ScanProof } from './scan-proof.ts';

/** The effect of vacuuming one revision of a log. Cached in the catalog. */
export interface Measurement extends Partial<LosslessMode>, EventCounts {
  readonly title?: string;
  readonly cwd?: string;
  readonly bytesAfter: number;
  /** The undo record and the new parity, minus the parity that it replaces. */
  readonly recordBytes: number;
  /** The number of fragments that joining removes. */
  readonly removed: number;
  readonly mergesFrames: boolean;
  /** Present if a scan found a saving. */
  readonly proof?: ScanProof;
}

export function createMeasurement(
  { shrinkResult, written, verification, mode }: RewriteResult,
  operation: OperationRecord,
  oldParityBytes: number,
): Measurement {
  const { title, header } = verification.metadata;
  return {
    title: title ?? undefined,
    cwd: header.cwd,
    bytesAfter: written.fileAfter.bytes,
    recordBytes:
      written.blocks.bytes + encodeTrailer(operation).length + written.parityBytes - oldParityBytes,
    ...addFragments(verification.metadata, shrinkResult.removed, header.version),
    removed: shrinkResult.removed,
    mergesFrames: written.framesAfter < shrinkResult.framesBefore,
    ...mode,
  };
}

/** The measurement of the log that results from the vacuum in `measurement`: nothing is left to save. */
export function predictNextMeasurement(measurement: Measurement, version: number): Measurement {
  const counts = addFragments(measurement, -measurement.removed, version);
  return { ...measurement, ...counts, recordBytes: 0, removed: 0, mergesFrames: false };
}

/** Returns the reason to skip `log` if its saving is too small. The size of a kept original is not subtracted. */
export function checkSavingThresholds(
  log: LogEntry,
  { bytesAfter, recordBytes, events, removed, mergesFrames }: Measurement,
  thresholds: Pick<Settings, 'minChunkRows' | 'minRatio' | 'minSavingBytes'> | undefined,
): Failure | undefined {
  const saving = log.size - bytesAfter - recordBytes;
  if (removed === 0 && !mergesFrames)
    return createFailure('no-saving', 'a vacuum would remove no fragments and merge no frames');
  if (saving <= 0)
    return createFailure('no-saving', `a vacuum would remove ${removed} fragments and save 0 bytes`);
  if (!thresholds || saving >= thresholds.minSavingBytes) return undefined;
  if (removed >= thresholds.minChunkRows && removed >= events * thresholds.minRatio) return undefined;
  return createFailure(
    'too-few-fragments',
    `a vacuum would remove only ${removed} fragments and save ${saving} bytes`,
  );
}

export function createSkippedResult(
  log: LogEntry,
  measurement: Measurement,
  skipReason: Failure,
): FileResult {
  const { title, cwd, lossless, losslessDetail } = measurement;
  return createFileResult(log, {
    ...skipReason,
    title,
    cwd,
    ...createEventFields(measurement, measurement),
    lossless,
    losslessDetail,
  });
}

export function createVacuumedResult(
  log: LogEntry,
  measurement: Measurement,
  shouldApply: boolean,
  keepOriginal: boolean,
): FileResult {
  const { recordBytes, seqs, events, removed, mergesFrames, proof, ...resultFields } = measurement;
  return createFileResult(log, {
    status: shouldApply ? 'vacuumed' : 'would-vacuum',
    ...resultFields,
    keptBytes: recordBytes + (keepOriginal ? log.size : 0),
    ...createEventFields(measurement, addFragments(measurement, -removed, log.version)),
  });
}
