import { type Digest, Digester } from '../../base/bytes/digest.ts';
import type { LogValidator, ValidatorState } from '../../dsh/validation/log-validator.ts';
import type { ReusedRows } from '../../store/history/undo-record.ts';
import { getFrameTextBytes } from '../transform/shrink.ts';
import type { FrameWriter } from './frame-writer.ts';

/** The first frames of a vacuumed log, which the next vacuum can copy without decoding them. */
export interface Checkpoint {
  /** The stored bytes. The checkpoint applies only to a log that starts with them. */
  readonly file: Digest;
  readonly rows: ReusedRows;
  /** False if a vacuum that only merged frames wrote some of them. */
  readonly isJoined: boolean;
  readonly validator: ValidatorState;
}

/**
 * Finds the last frame boundary before which a later vacuum would change nothing. Only full frames precede it, so that
 * later turns fill up the last frame.
 */
export class CheckpointFinder {
  readonly #isJoined: boolean;
  readonly #reusedRows: ReusedRows;
  /** Of the rows after `#reusedRows`. Undefined after a frame that is not full. */
  #digester: Digester | undefined = new Digester();
  #candidate: Checkpoint | undefined;
  checkpoint: Checkpoint | undefined;

  constructor(isJoined: boolean, previous: Checkpoint | undefined) {
    this.#isJoined = isJoined;
    this.#reusedRows = previous?.rows ?? [];
    this.checkpoint = previous;
  }

  /** Call after `rows` were written as the last frame of `writer`, and passed to `validator`. */
  addFrame(rows: Buffer, writer: FrameWriter, validator: LogValidator): void {
    const { header, seqs } = validator.getMetadata();
    if (rows.length < getFrameTextBytes(header.version)) this.#digester = undefined;
    if (!this.#digester) return;
    this.#digester.update(rows);
    // Joining inherited events would change the header, which is the first of the copied frames.
    if (seqs < (header.seedLength ?? 0)) return;
    this.#candidate = {
      file: writer.getDigest(),
      rows: [...this.#reusedRows, this.#digester.digest()],
      isJoined: this.#isJoined,
      validator: validator.getState(),
    };
  }

  /** Fragments after the last `turn/end` are not joined yet, so a boundary counts only once one follows it. */
  markTurnEnd(): void {
    this.checkpoint = this.#candidate ?? this.checkpoint;
  }
}
