import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { getFormat } from '../../dsh/format/versions.ts';
import { MiB, FRAME_TEXT_BYTES } from '../../base/bytes/limits.ts';
import { readLineBlocks } from '../../dsh/log/line-blocks.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';
import type { HeaderLine } from '../../dsh/log/read-header.ts';
import { findLastTurnEnd, scanFrames } from '../../dsh/log/scan-frames.ts';
import { UndoWriter } from './undo-writer.ts';
import { createReadReporter, type TaskControl, throwIfStopped } from '../../base/workers/control.ts';
import { EventJoiner, type JoinLimits } from './join-events.ts';
import { editRow } from './renumber.ts';
import { identityRewriter, type Joiner } from './row-rewriter.ts';
import { StreamJoiner } from './streams.ts';

const MAX_BLOCK_BYTES = 2 * MiB;

/**
 * A frame ends at the first line end past this. From v2 on, most of the saving comes from text that repeats within a
 * frame, such as request headers, and a larger frame costs less time than a higher level.
 */
export const getFrameTextBytes = (version: number): number =>
  getFormat(version).fragments === 'streams' ? 3 * MiB : FRAME_TEXT_BYTES;

/** The text of one frame of the new log, and the undo block for the runs in it. Valid until the next segment. */
export interface Segment {
  readonly text: Buffer;
  readonly undo: Buffer;
  /** `text` as a zstd frame, if it has been compressed already. */
  readonly frame?: Buffer;
}

export interface ShrinkResult {
  readonly textBefore: Digest;
  readonly framesBefore: number;
  readonly removed: number;
}

/**
 * The vacuum's transform: one pass over a log, yielding the header and then the rows of each frame. If `resumeOffset`
 * is set, the rows before that file offset are omitted. They must include all that a fork inherited.
 */
export function* shrinkLog(
  file: LogFile,
  headerLine: HeaderLine,
  joinsFragments: boolean,
  control: TaskControl,
  resumeOffset?: number,
): Generator<Segment, ShrinkResult> {
  using lease = new BufferLease();
  const { header, line, end } = headerLine;
  const frameScan = scanFrames(file);
  const text = lease.acquireWriter();
  const block = new ByteWriter();
  const undo = new UndoWriter();
  const frameTextBytes = getFrameTextBytes(header.version);
  const isFull = (): boolean => text.length >= frameTextBytes || undo.byteCount >= MAX_BLOCK_BYTES;
  const takeSegment = (): Segment => {
    block.length = 0;
    undo.flush(block);
    const segment = { text: text.getView(), undo: block.getView() };
    text.length = 0;
    return segment;
  };

  let joiner: Joiner = identityRewriter;
  let seedLength = header.seedLength;
  if (joinsFragments) {
    const format = getFormat(header.version);
    const limits = { endSeq: findLastTurnEnd(file, frameScan, () => throwIfStopped(control)), seedLength };
    const renumbers = format.fragments === 'events';
    joiner = renumbers ? new EventJoiner(format, limits, undo) : new StreamJoiner(limits.endSeq, undo);
    if (renumbers && seedLength && resumeOffset === undefined)
      seedLength = computeJoinedSeedLength(file, headerLine, limits, text, control);
  }
  writeHeader(text, line, seedLength === header.seedLength ? undefined : seedLength);
  yield takeSegment();

  const digester = new Digester();
  digester.update(line);
  for (const rows of readLineBlocks(file, {
    from: resumeOffset ?? end,
    onRead: createReadReporter(control),
  })) {
    digester.update(rows);
    for (let offset = 0; offset < rows.length;) {
      offset = fillSegment(joiner, text, isFull, rows, offset);
      if (isFull()) yield takeSegment();
    }
  }
  joiner.finish(text);
  if (text.length > 0) yield takeSegment();
  return { textBefore: digester.digest(), framesBefore: frameScan.frames, removed: joiner.removed };
}

function fillSegment(
  joiner: Joiner,
  text: ByteWriter,
  isFull: () => boolean,
  rows: Buffer,
  start: number,
): number {
  let offset = start;
  while (offset < rows.length && !isFull()) offset = joiner.rewriteRow(text, rows, offset);
  return offset;
}

/** Writes the header `line`, replacing its `seedLength` unless that parameter is undefined. */
export function writeHeader(output: ByteWriter, line: Buffer, seedLength: number | undefined): void {
  if (seedLength === undefined) output.writeBytes(line);
  else editRow(output, line, (header) => (header.seedLength = seedLength));
}

/** A fork's header states how many events it inherited, so a preliminary pass joins them to get the new count. */
function computeJoinedSeedLength(
  file: LogFile,
  { header, end }: HeaderLine,
  limits: JoinLimits,
  scratchBuffer: ByteWriter,
  control: TaskControl,
): number {
  const seedLength = limits.seedLength ?? 0;
  const undo = new UndoWriter();
  const joiner = new EventJoiner(getFormat(header.version), limits, undo);
  for (const rows of readLineBlocks(file, { from: end, onRead: () => throwIfStopped(control) })) {
    for (let offset = 0; offset < rows.length;) offset = joiner.rewriteRow(scratchBuffer, rows, offset);
    undo.flush(scratchBuffer);
    scratchBuffer.length = 0;
    if (joiner.hasPassed(seedLength)) break;
  }
  joiner.finish(scratchBuffer);
  scratchBuffer.length = 0;
  return joiner.map.mapBoundary(seedLength);
}
