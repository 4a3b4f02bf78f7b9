import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import type { Header } from '../../dsh/format/header.ts';
import { LogValidator, type LogMetadata, VACUUM_VALIDATION } from '../../dsh/validation/log-validator.ts';
import { assertRenumberable } from '../../dsh/format/references.ts';
import { getFormat } from '../../dsh/format/versions.ts';
import { countReusedBytes, WRITTEN_BLOCK_FORMAT } from '../../store/history/undo-record.ts';
import { type Checkpoint, CheckpointFinder } from './checkpoint.ts';
import { chooseCompression, FAST_COMPRESSION } from './compression.ts';
import { FrameWriter } from './frame-writer.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';
import { VerifiedFileWriter } from '../../dsh/log/verified-file-writer.ts';
import { getStagedPath } from './staged-paths.ts';
import { Expander } from '../transform/expand.ts';
import type { Segment } from '../transform/shrink.ts';

export interface VerificationPlan {
  /** The original log and its header. */
  readonly source: LogFile;
  readonly header: Header;
  readonly join: boolean;
  /** The path of the new log; its undo blocks and parity are written beside it. Undefined in a dry run. */
  readonly target: string | undefined;
  /** The frames to copy from `source`. The segments are then the header and the rows after those frames. */
  readonly checkpoint?: Checkpoint;
  /** A scan has verified the same output. The caller must compare the digests with that scan's. */
  readonly isVerifiedByScan?: boolean;
}

/** What decoding the written log, validating it and applying its undo blocks has shown. */
export interface Verification {
  /** The digest of the text restored from the written log and undo blocks. */
  readonly restored: Digest;
  readonly metadata: LogMetadata;
  /** For the next vacuum of the written log. */
  readonly checkpoint: Checkpoint | undefined;
}

/** Both digests are of bytes read back from disk. */
export interface WrittenVacuum {
  readonly fileAfter: Digest;
  readonly blocks: Digest;
  readonly framesAfter: number;
  readonly textBytesAfter: number;
  readonly parityBytes: number;
  readonly headerBefore: Header;
  /** Undefined with `isVerifiedByScan`. */
  readonly verification: Verification | undefined;
}

/**
 * Writes the new log and its undo blocks, and verifies only bytes read back from disk: the text is validated,
 * then restored with those blocks. The caller must finish with `assertRestoresOriginal`.
 */
export function writeAndVerify(segments: Iterable<Segment>, plan: VerificationPlan): WrittenVacuum {
  const { source, target, checkpoint } = plan;
  using log = new VerifiedFileWriter(target);
  using recordWriter = new VerifiedFileWriter(target && getStagedPath(target, 'record'));
  using parity = new VerifiedFileWriter(target && getStagedPath(target, 'parity'));
  using lease = new BufferLease();
  const writer = new FrameWriter({ log, parity }, source.encoding, lease);
  const verifier = plan.isVerifiedByScan ? undefined : new SegmentVerifier(plan, writer, lease);
  const [blockBuffer, blockDigester] = [new ByteWriter(), new Digester()];
  let textBytesAfter = countReusedBytes(checkpoint?.rows);
  if (checkpoint) writer.copyFrames(source, checkpoint.file);
  let isHeader = true;
  for (const segment of segments) {
    const { text, undo, frame } = segment;
    textBytesAfter += text.length;
    if (isHeader) {
      // With a checkpoint, the header is the first of the copied frames.
      if (!checkpoint) writer.write(text, FAST_COMPRESSION);
      verifier?.verifyHeader(checkpoint ? text : writer.decodeLastFrame());
      isHeader = false;
      continue;
    }
    if (frame) writer.writeEncoded(frame, text.length);
    else writer.write(text, chooseCompression(plan.header.version, segment));
    const block = undo.length > 0 ? recordWriter.write(undo, blockBuffer) : undefined;
    if (block) blockDigester.update(block);
    verifier?.verifyRows(writer.decodeLastFrame(), block);
  }
  const { digest: fileAfter, parityBytes } = writer.finish();
  return {
    fileAfter,
    blocks: blockDigester.digest(),
    parityBytes,
    framesAfter: writer.frames,
    textBytesAfter,
    headerBefore: plan.header,
    verification: verifier?.finish(),
  };
}

class SegmentVerifier {
  readonly #previous: Checkpoint | undefined;
  readonly #writer: FrameWriter;
  readonly #checkpointFinder: CheckpointFinder;
  readonly #validator: LogValidator;
  readonly #expander: Expander;
  readonly #blocks: Buffer[] = [];

  constructor({ header, join, checkpoint }: VerificationPlan, writer: FrameWriter, lease: BufferLease) {
    const renumbers = join && getFormat(header.version).fragments === 'events';
    this.#previous = checkpoint;
    this.#writer = writer;
    this.#checkpointFinder = new CheckpointFinder(join, checkpoint);
    this.#validator = new LogValidator((event) => {
      if (renumbers) assertRenumberable(event);
      if (event.type === 'turn/end') this.#checkpointFinder.markTurnEnd();
    }, VACUUM_VALIDATION);
    this.#expander = new Expander(
      {
        readNextBlock: () => this.#blocks.shift(),
        blockFormat: WRITTEN_BLOCK_FORMAT,
        seedLength: header.seedLength,
      },
      lease.acquireWriter(),
      (rows, start, end, stream) => this.#validator.validateLine(rows, start, end, stream),
    );
  }

  verifyHeader(line: Buffer): void {
    this.#validator.validateBlock(line);
    this.#expandText(line);
    if (this.#previous) this.#validator.setState(this.#previous.validator);
  }

  verifyRows(rows: Buffer, block: Buffer | undefined): void {
    if (block) this.#blocks.push(block);
    this.#expandText(rows);
    this.#checkpointFinder.addFrame(rows, this.#writer, this.#validator);
  }

  finish(): Verification {
    return {
      restored: this.#expander.finish().text,
      metadata: this.#validator.getMetadata(),
      checkpoint: this.#checkpointFinder.checkpoint,
    };
  }

  #expandText(text: Buffer): void {
    for (const restored of this.#expander.expand(text)) void restored;
  }
}
