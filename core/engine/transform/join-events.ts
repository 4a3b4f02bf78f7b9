import { findLineEnd } from '../../base/bytes/lines.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { DeltaIdentity, DeltaRow, RowLayout, writeDeltaRow } from '../../dsh/format/delta-row.ts';
import { MAX_GAP_MS, FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import type { FormatDefinition } from '../../dsh/format/definition.ts';
import { MiB } from '../../base/bytes/limits.ts';
import type { UndoWriter } from './undo-writer.ts';
import { forEachGroup, computeGroupBounds } from './groups.ts';
import { Renumberer } from './renumber.ts';
import { type Joiner, encodeRowShape, getRowLayout } from './row-rewriter.ts';
import { SeqMap } from './seq-map.ts';

/** A longer run is joined in parts, which bounds memory and the length of a line. */
const MAX_RUN_BYTES = 4 * MiB;
const MAX_RUN_FRAGMENTS = 500_000;

export interface JoinLimits {
  /** Nothing from this seq on is joined: the last turn may be unfinished. */
  readonly endSeq: number;
  /** The number of events that a fork inherited. No run crosses this boundary. */
  readonly seedLength: number | undefined;
}

/** Joins the delta events of a v0 or v1 log and renumbers the rest. */
export class EventJoiner implements Joiner {
  readonly map = new SeqMap();
  readonly #renumberer: Renumberer;
  readonly #undo: UndoWriter;
  readonly #endSeq: number;
  readonly #seedLength: number;
  readonly #row = new DeltaRow();

  readonly #identity = new DeltaIdentity();
  readonly #run = new FragmentBuffer();
  #rowShapes: number[] = [];
  #firstSeq = 0;
  #firstTime = 0;
  #lastTime = 0;

  constructor(format: FormatDefinition, limits: JoinLimits, undo: UndoWriter) {
    this.#renumberer = new Renumberer(format, this.map);
    this.#undo = undo;
    this.#endSeq = limits.endSeq;
    this.#seedLength = limits.seedLength ?? -1;
  }

  get removed(): number {
    return 0 - this.map.shift;
  }

  /** Whether every run before `seq` is in the map. */
  hasPassed(seq: number): boolean {
    return Math.max(this.#renumberer.seq, this.#firstSeq) >= seq;
  }

  rewriteRow(output: ByteWriter, bytes: Buffer, start: number): number {
    const row = this.#row;
    const isJoinable = row.scanRow(bytes, start) && this.#mayJoin(row);
    if (this.#run.count > 0 && !(isJoinable && this.#continuesRun(row))) {
      const endsAtSeed = this.#firstSeq + this.#run.count === this.#seedLength;
      this.#endRun(output, endsAtSeed || !row.isChunk || !row.identity.isSameStep(this.#identity));
    }
    if (isJoinable) {
      this.#addToRun(row);
      return row.end;
    }
    const end = findLineEnd(bytes, start);
    this.#renumberer.copyRow(output, bytes, start, end);
    this.#undo.addUnjoined(1);
    return end;
  }

  finish(output: ByteWriter): void {
    if (this.#run.count > 0) this.#endRun(output, true);
  }

  #mayJoin({ seq, fragments }: DeltaRow): boolean {
    return seq < this.#endSeq && !(seq < this.#seedLength && this.#seedLength < seq + fragments.count);
  }

  #continuesRun({ seq, time, identity }: DeltaRow): boolean {
    const { count, text } = this.#run;
    return (
      seq === this.#firstSeq + count &&
      seq !== this.#seedLength &&
      identity.equals(this.#identity) &&
      Math.abs(time - this.#lastTime) <= MAX_GAP_MS &&
      count < MAX_RUN_FRAGMENTS &&
      text.length < MAX_RUN_BYTES
    );
  }

  #addToRun({ seq, time, identity, fragments, layout }: DeltaRow): void {
    if (this.#run.count === 0) {
      this.#identity.assign(identity);
      this.#firstSeq = seq;
      this.#firstTime = this.#lastTime = time;
    }
    this.#run.append(fragments, time - this.#lastTime);
    this.#lastTime = time + fragments.getElapsedMs(0, fragments.count - 1);
    this.#rowShapes.push(encodeRowShape(fragments.count, layout));
  }

  #endRun(output: ByteWriter, endsAttempt: boolean): void {
    const run = this.#run;
    const bounds = computeGroupBounds(run, endsAttempt);
    let time = this.#firstTime;
    forEachGroup(bounds, (from, to) => {
      const seq = this.#firstSeq + from;
      writeDeltaRow(output, this.#identity, run, {
        layout: RowLayout.event,
        seq: seq + this.map.shift,
        time,
        from,
        to,
      });
      this.map.replace(seq, to - from, 1);
      if (to < run.count) time += run.getElapsedMs(from, to);
    });
    const isUnchanged =
      bounds.length > run.count && this.#rowShapes.every((shape) => getRowLayout(shape) === RowLayout.event);
    if (isUnchanged) this.#undo.addUnjoined(run.count);
    else this.#undo.addRun(run, bounds, this.#rowShapes);
    run.clear();
    this.#rowShapes = [];
  }
}
