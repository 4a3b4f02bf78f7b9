import { findLineEnd } from '../../base/bytes/lines.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { DeltaIdentity, DeltaRow, RowLayout, writeDeltaRow } from '../../dsh/format/delta-row.ts';
import { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import type { FormatDefinition } from '../../dsh/format/definition.ts';
import { createLogMismatchError, type UndoReader } from './undo-reader.ts';
import { forEachGroup } from './groups.ts';
import { Renumberer } from './renumber.ts';
import { identityRewriter, type RowRewriter, getRowDeltaCount, getRowLayout } from './row-rewriter.ts';
import { SeqMap } from './seq-map.ts';

/** The inverse of `EventJoiner`: splits joined deltas into their rows and restores the other rows' seqs. */
export class EventSplitter implements RowRewriter {
  readonly map = new SeqMap();
  readonly #renumberer: Renumberer;
  readonly #undo: UndoReader;
  readonly #row = new DeltaRow();

  readonly #identity = new DeltaIdentity();
  readonly #joined = new FragmentBuffer();
  readonly #fragments = new FragmentBuffer();
  #groupCount = 0;
  #firstSeq = 0;
  #firstTime = 0;
  #lastTime = 0;

  constructor(format: FormatDefinition, undo: UndoReader) {
    this.#renumberer = new Renumberer(format, this.map);
    this.#undo = undo;
  }

  rewriteRow(output: ByteWriter, bytes: Buffer, start: number): number {
    this.#groupCount ||= this.#undo.readGroupCount();
    if (this.#groupCount > 0) return this.#addGroup(output, bytes, start);
    if (this.map.shift === 0) return identityRewriter.rewriteRow(output, bytes, start);
    const end = findLineEnd(bytes, start);
    this.#renumberer.copyRow(output, bytes, start, end);
    return end;
  }

  finish(): void {
    if (this.#groupCount > 0)
      throw createLogMismatchError(`the log ends inside the run at seq ${this.#firstSeq}`);
  }

  #addGroup(output: ByteWriter, bytes: Buffer, start: number): number {
    const row = this.#row;
    const joined = this.#joined;
    if (!row.scanRow(bytes, start) || row.layout !== RowLayout.event)
      throw createLogMismatchError(
        `the row after seq ${Math.max(this.#firstSeq, this.#renumberer.seq)} is not a delta event`,
      );
    if (joined.count === 0) {
      this.#identity.assign(row.identity);
      this.#firstSeq = row.seq;
      this.#firstTime = this.#lastTime = row.time;
    }
    if (!row.identity.equals(this.#identity) || row.seq !== this.#firstSeq + joined.count)
      throw createLogMismatchError(`event ${row.seq} does not continue the run at seq ${this.#firstSeq}`);
    joined.append(row.fragments, row.time - this.#lastTime);
    this.#lastTime = row.time;
    if (joined.count === this.#groupCount) this.#writeRun(output);
    return row.end;
  }

  #writeRun(output: ByteWriter): void {
    const fragments = this.#fragments;
    const { bounds, rowShapes } = this.#undo.splitRun(this.#joined, fragments);
    const firstSeq = this.#firstSeq + this.map.shift;
    let from = 0;
    let time = this.#firstTime;
    for (const shape of rowShapes) {
      const to = from + getRowDeltaCount(shape);
      if (to === from || to > fragments.count)
        throw createLogMismatchError(`the row shapes do not fit the run at seq ${this.#firstSeq}`);
      const layout = getRowLayout(shape) as RowLayout;
      writeDeltaRow(output, this.#identity, fragments, { layout, seq: firstSeq + from, time, from, to });
      if (to < fragments.count) time += fragments.getElapsedMs(from, to);
      from = to;
    }
    let seq = this.#firstSeq;
    forEachGroup(bounds, (first, end) => this.map.replace(seq++, 1, end - first));
    this.#joined.clear();
    this.#groupCount = 0;
  }
}
