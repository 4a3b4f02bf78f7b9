import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import type { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import { GroupEncoder } from './group-codec.ts';
import { forEachGroup } from './groups.ts';
import { createColumns, encodeBlock } from './undo-block.ts';

/** Collects what joining removes: fragment lengths, fragment times, and their packing into rows. */
export class UndoWriter {
  readonly #columns = createColumns();
  readonly #encoder = new GroupEncoder(this.#columns);
  #unjoinedCount = 0;

  get byteCount(): number {
    const { shapes, lengths, gaps } = this.#columns;
    return shapes.length + lengths.length + gaps.length;
  }

  /** Records that `count` rows, or stream records, were not joined. */
  addUnjoined(count: number): void {
    this.#unjoinedCount += count;
  }

  addRun(fragments: FragmentBuffer, bounds: readonly number[], rowShapes: readonly number[]): void {
    const { shapes } = this.#columns;
    shapes.writeVarint(this.#unjoinedCount);
    this.#unjoinedCount = 0;
    shapes.writeVarint(bounds.length - 1);
    forEachGroup(bounds, (from, to) => {
      shapes.writeVarint(to - from);
      this.#encoder.encodeGroup(fragments, from, to);
    });
    shapes.writeVarint(rowShapes.length);
    for (const shape of rowShapes) shapes.writeVarint(shape);
  }

  /** Appends what has been collected as one block; appends nothing if no run was added. */
  flush(output: ByteWriter): void {
    if (this.byteCount > 0) encodeBlock(output, this.#columns);
  }
}
