import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { MAX_GAP_MS, FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import { StreamRecords, type StreamSummary } from '../../dsh/format/stream-records.ts';
import { createLogMismatchError, type UndoReader } from './undo-reader.ts';
import type { UndoWriter } from './undo-writer.ts';
import { forEachGroup, computeGroupBounds } from './groups.ts';
import { identityRewriter, type Joiner, rewriteStream, type Splitter } from './row-rewriter.ts';

/** Joins inside each packed record of a v2+ log. No seq changes. */
export class StreamJoiner implements Joiner {
  readonly #endSeq: number;
  readonly #undo: UndoWriter;
  readonly #records = new StreamRecords();
  readonly #joined = new FragmentBuffer();
  removed = 0;

  /** Nothing from `endSeq` on is joined: the last turn may be unfinished. */
  constructor(endSeq: number, undo: UndoWriter) {
    this.#endSeq = endSeq;
    this.#undo = undo;
  }

  rewriteRow(output: ByteWriter, bytes: Buffer, start: number): number {
    if (!this.#records.open(bytes, start)) return identityRewriter.rewriteRow(output, bytes, start);
    return rewriteStream(output, bytes, start, this.#records, () => this.#joinRecord());
  }

  finish(): void {
    // No row is buffered.
  }

  #joinRecord(): FragmentBuffer | undefined {
    const { fragments, isLast, seq } = this.#records;
    const bounds = computeGroupBounds(fragments, isLast);
    if (seq >= this.#endSeq || bounds.length > fragments.count || !this.#joinGroups(fragments, bounds)) {
      this.#undo.addUnjoined(1);
      return undefined;
    }
    this.#undo.addRun(fragments, bounds, []);
    this.removed += fragments.count - this.#joined.count;
    return this.#joined;
  }

  /** Fills `#joined` with one fragment per group. Returns false if a gap between groups exceeds `MAX_GAP_MS`. */
  #joinGroups(fragments: FragmentBuffer, bounds: readonly number[]): boolean {
    const joined = this.#joined;
    joined.clear();
    joined.text.writeBytes(fragments.text.buffer, 0, fragments.text.length);
    let previousIndex = 0;
    let areGapsValid = true;
    forEachGroup(bounds, (from, to) => {
      const gap = fragments.getElapsedMs(previousIndex, from);
      areGapsValid &&= Math.abs(gap) <= MAX_GAP_MS;
      joined.gaps[joined.count] = gap;
      joined.ends[joined.count++] = fragments.getStartOffset(to);
      previousIndex = from;
    });
    return areGapsValid;
  }
}

/** The inverse of `StreamJoiner`. */
export class StreamSplitter implements Splitter {
  readonly #undo: UndoReader;
  readonly #records = new StreamRecords();
  readonly #fragments = new FragmentBuffer();
  stream: StreamSummary | undefined;

  constructor(undo: UndoReader) {
    this.#undo = undo;
  }

  rewriteRow(output: ByteWriter, bytes: Buffer, start: number): number {
    this.stream = this.#records.open(bytes, start) ? this.#records : undefined;
    if (!this.stream) return identityRewriter.rewriteRow(output, bytes, start);
    return rewriteStream(output, bytes, start, this.#records, () => this.#splitRecord());
  }

  finish(): void {
    // No row is buffered.
  }

  #splitRecord(): FragmentBuffer | undefined {
    const groupCount = this.#undo.readGroupCount();
    if (groupCount === 0) return undefined;
    const { fragments, seq } = this.#records;
    if (groupCount !== fragments.count)
      throw createLogMismatchError(
        `event ${seq} has a record of ${fragments.count} fragments, expected ${groupCount}`,
      );
    this.#undo.splitRun(fragments, this.#fragments);
    return this.#fragments;
  }
}
