import { findLineEnd } from '../../base/bytes/lines.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import type { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import type { StreamRecords, StreamSummary } from '../../dsh/format/stream-records.ts';

/** Transforms the rows after a log's header. It may buffer rows until the next one or `finish`. */
export interface RowRewriter {
  /** Consumes the row at offset `start` and returns the offset of the next row. */
  rewriteRow(output: ByteWriter, bytes: Buffer, start: number): number;
  finish(output: ByteWriter): void;
}

export interface Splitter extends RowRewriter {
  /** Of the row last consumed, if it has a stream. */
  readonly stream?: StreamSummary;
}

export interface Joiner extends RowRewriter {
  /** The number of fragments that joining removed. */
  readonly removed: number;
}

export const identityRewriter: Joiner = {
  removed: 0,
  rewriteRow(output, bytes, start) {
    const end = findLineEnd(bytes, start);
    output.writeBytes(bytes, start, end);
    return end;
  },
  finish: () => undefined,
};

/** Copies the v2+ row that `records` has opened. A record's fragments become the result of `replaceFragments`, if any. */
export function rewriteStream(
  output: ByteWriter,
  bytes: Buffer,
  start: number,
  records: StreamRecords,
  replaceFragments: () => FragmentBuffer | undefined,
): number {
  let copiedEnd = start;
  while (records.readNextRecord()) {
    const fragments = replaceFragments();
    if (!fragments) continue;
    output.writeBytes(bytes, copiedEnd, records.gapsStart);
    fragments.writeGaps(output, 0, fragments.count);
    output.writeBytes(bytes, records.gapsEnd, records.textsStart);
    fragments.writeTexts(output, 0, fragments.count);
    copiedEnd = records.textsEnd;
  }
  return identityRewriter.rewriteRow(output, bytes, copiedEnd);
}

/** A row shape describes one original v0 or v1 row in an undo record: its number of deltas and its `RowLayout`. */
export const encodeRowShape = (deltaCount: number, layout: number): number => deltaCount * 4 + layout;
export const getRowDeltaCount = (shape: number): number => Math.floor(shape / 4);
export const getRowLayout = (shape: number): number => shape % 4;
