import { rmSync } from 'node:fs';
import { findLineEnd } from '../../base/bytes/lines.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { LogValidator, type LogMetadata, VACUUM_VALIDATION } from '../../dsh/validation/log-validator.ts';
import type { Encoding } from '../../dsh/format/versions.ts';
import { LogError } from '../../base/errors/failure.ts';
import { type TaskControl, throwIfStopped } from '../../base/workers/control.ts';
import { FRAME_TEXT_BYTES } from '../../base/bytes/limits.ts';
import { FrameWriter, type WrittenLog } from './frame-writer.ts';
import { VerifiedFileWriter } from '../../dsh/log/verified-file-writer.ts';
import { getStagedPath } from './staged-paths.ts';

/** Restored and repaired logs are full of fragments, which higher levels hardly shrink. */
const COMPRESSION = { compressionLevel: 1 };

export interface StageTarget {
  /** Undefined in a dry run. */
  readonly target: string | undefined;
  readonly encoding: Encoding;
  readonly control: TaskControl;
  /** Set for a file that will not replace a log, and so needs no parity. */
  readonly isExport?: boolean;
}

export interface StagedLog extends WrittenLog {
  readonly text: Digest;
  readonly metadata: LogMetadata;
}

/** Writes a restored log from its text, header first, and validates the text read back. */
export function stageText(target: StageTarget, blocks: Iterable<Buffer>): StagedLog {
  const validator = new LogValidator(undefined, VACUUM_VALIDATION);
  const digester = new Digester();
  const written = writeText(target, blocks, (text) => {
    validator.validateBlock(text);
    digester.update(text);
  });
  return { ...written, text: digester.digest(), metadata: validator.getMetadata() };
}

/** Writes text as frames, each read back and compared before `onWritten` is called. */
export function writeText(
  { target, encoding, control, isExport }: StageTarget,
  blocks: Iterable<Buffer>,
  onWritten?: (text: Buffer) => void,
): WrittenLog {
  const parityPath = target === undefined || isExport ? undefined : getStagedPath(target, 'parity');
  // A repair restarts when it finds more damage, and may have left a parity file.
  if (parityPath) rmSync(parityPath, { force: true });
  using log = new VerifiedFileWriter(target);
  using parity = new VerifiedFileWriter(parityPath);
  using lease = new BufferLease();
  const writer = new FrameWriter({ log, parity }, encoding, lease);
  for (const text of groupIntoFrames(blocks, lease.acquireWriter())) {
    throwIfStopped(control);
    writer.write(text, COMPRESSION);
    if (!writer.decodeLastFrame().equals(text))
      throw new LogError(
        'proof-failed',
        `frame ${writer.frames} of the new file reads back differently than written`,
      );
    onWritten?.(text);
  }
  return writer.finish();
}

/** Regroups blocks of whole lines into the header line, then frames of about `FRAME_TEXT_BYTES`. */
function* groupIntoFrames(blocks: Iterable<Buffer>, frame: ByteWriter): Generator<Buffer> {
  let frameBytes = 1;
  for (const block of blocks) {
    for (let start = 0; start < block.length;) {
      const end = findLineEnd(block, start + frameBytes - frame.length - 1);
      frame.writeBytes(block, start, end);
      start = end;
      if (frame.length < frameBytes) continue;
      yield frame.getView();
      frame.length = 0;
      frameBytes = FRAME_TEXT_BYTES;
    }
  }
  if (frame.length > 0) yield frame.getView();
}
