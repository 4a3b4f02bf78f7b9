import type { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import { type BlockFormat, createDamagedRecordError } from '../../store/history/undo-record.ts';
import { LogError } from '../../base/errors/failure.ts';
import { preservesFirstTokenTimes } from './groups.ts';
import { ColumnReader } from './column-reader.ts';
import { type GroupDecoder, PredictiveGroupDecoder, VarintGroupDecoder } from './group-codec.ts';
import { decodeBlock } from './undo-block.ts';

export const createLogMismatchError = (detail = 'another program has rewritten it'): LogError =>
  new LogError('log-differs', `the log no longer matches its undo record: ${detail}`);

/** Replays what `UndoWriter` collected, in step with the rows, or stream records, of the joined log. */
export class UndoReader {
  readonly #readNextBlock: () => Buffer | undefined;
  readonly #shapes = new ColumnReader();
  readonly #readers = { shapes: this.#shapes, lengths: new ColumnReader(), gaps: new ColumnReader() };
  readonly #decoder: GroupDecoder;
  #passedCount = 0;
  #unjoinedCount: number | undefined;
  /** The number of fragments that the splits so far have added. */
  added = 0;

  /** During verification, `readNextBlock` may return undefined and then a block on a later call. */
  constructor(readNextBlock: () => Buffer | undefined, blockFormat: BlockFormat) {
    this.#readNextBlock = readNextBlock;
    this.#decoder =
      blockFormat === 1 ? new VarintGroupDecoder(this.#readers) : new PredictiveGroupDecoder(this.#readers);
  }

  /** Call for each row or record. Returns the number of groups of the run that starts at it, else 0. */
  readGroupCount(): number {
    if (!this.hasRun() || this.#passedCount !== this.#unjoinedCount) {
      this.#passedCount++;
      return 0;
    }
    this.#passedCount = 0;
    this.#unjoinedCount = undefined;
    const groupCount = this.#shapes.readVarint();
    if (groupCount === 0) throw createDamagedRecordError('a run has 0 groups');
    return groupCount;
  }

  hasRun(): boolean {
    if (this.#unjoinedCount !== undefined) return true;
    if (this.#shapes.remaining === 0) {
      const block = this.#readNextBlock();
      if (!block) return false;
      decodeBlock(block, this.#readers);
    }
    this.#unjoinedCount = this.#shapes.readVarint();
    return true;
  }

  /** Splits `joined`, which has one fragment per group, into `fragments`. Returns the groups' bounds and the row shapes. */
  splitRun(joined: FragmentBuffer, fragments: FragmentBuffer): { bounds: number[]; rowShapes: number[] } {
    fragments.clear();
    fragments.text.writeBytes(joined.text.buffer, 0, joined.text.length);
    const bounds = [0];
    for (let group = 0, first = 0; group < joined.count; group++) {
      const elapsedMs = fragments.getElapsedMs(first, fragments.count - 1);
      first = fragments.count;
      this.#splitGroup(fragments, joined.getStartOffset(group + 1));
      fragments.gaps[first] = (joined.gaps[group] as number) - elapsedMs;
      bounds.push(fragments.count);
    }
    const rowShapes: number[] = [];
    for (let rows = this.#shapes.readVarint(); rows > 0; rows--) rowShapes.push(this.#shapes.readVarint());
    if (!isValidSplit(fragments, bounds))
      throw createLogMismatchError('a recorded split would change a first-token time');
    this.added += fragments.count - joined.count;
    return { bounds, rowShapes };
  }

  /** Appends the fragments of the next group, whose text ends at offset `groupEnd`. */
  #splitGroup(fragments: FragmentBuffer, groupEnd: number): void {
    const size = this.#shapes.readVarint();
    const maxSize = this.#readers.lengths.remaining + 1;
    if (size === 0 || size > maxSize)
      throw createDamagedRecordError(`a group has ${size} fragments, expected 1 to ${maxSize}`);
    const first = fragments.count;
    const last = first + size - 1;
    fragments.reserve(last + 1);
    const start = fragments.getStartOffset(first);
    const end = this.#decoder.decodeGroup(fragments, first, last);
    if (end > groupEnd)
      throw createLogMismatchError(
        `the recorded fragments take ${end - start} bytes of a ${groupEnd - start}-byte delta`,
      );
    fragments.ends[last] = groupEnd;
    fragments.count += size;
  }
}

function isValidSplit(fragments: FragmentBuffer, bounds: readonly number[]): boolean {
  try {
    return preservesFirstTokenTimes(fragments, bounds);
  } catch {
    // A recorded length splits a JSON escape sequence.
    return false;
  }
}
