/** Encodes the lengths and gaps of a group's fragments into the columns of an undo block. See docs/undo-format.md. */
import { WORD_BYTES } from '../../base/bytes/json-words.ts';
import type { FragmentBuffer } from '../../dsh/format/fragment-buffer.ts';
import { createDamagedRecordError } from '../../store/history/undo-record.ts';
import type { ColumnReader } from './column-reader.ts';
import type { Columns } from './undo-block.ts';

/** Code 0 is the predicted length, and each code below this is a length plus 1. */
const VARINT_LENGTH_CODE = 63;
/** Codes 0 and 1 are those gaps. */
const BYTE_GAP_CODE = 2;
const VARINT_GAP_CODE = 3;
const GAP_CODE_BITS = 2;
const MAX_GAP_BYTE = 255;

const HASH_BITS = 16;
const HASH_MULTIPLIER = 0x9e3779b1 | 0;

/** A model splits the same text into the same tokens, so the next four bytes predict a fragment's length. */
const hashText = (text: DataView, offset: number): number =>
  Math.imul(text.getInt32(offset, true), HASH_MULTIPLIER) >>> (32 - HASH_BITS);

/** Returns a view of the fragments' text followed by zeros, so that `hashText` is defined up to its end. */
function padText({ text }: FragmentBuffer): DataView {
  text.reserve(WORD_BYTES);
  text.dataView.setInt32(text.length, 0);
  return text.dataView;
}

/** Writes block format 2. One instance encodes all groups of a record, in order. */
export class GroupEncoder {
  readonly #columns: Columns;
  readonly #lengthsByHash = new Uint8Array(2 ** HASH_BITS);

  constructor(columns: Columns) {
    this.#columns = columns;
  }

  /** The log keeps the group's first time and total length, so neither is stored. */
  encodeGroup(fragments: FragmentBuffer, from: number, to: number): void {
    const { shapes, lengths: codeColumn, gaps: gapColumn } = this.#columns;
    const { ends, gaps } = fragments;
    const lengthsByHash = this.#lengthsByHash;
    const text = padText(fragments);
    const codes = codeColumn.reserve(to - from);
    const gapBytes = gapColumn.reserve(to - from);
    let codeCount = codeColumn.length;
    let gapByteCount = gapColumn.length;
    for (let index = from + 1, start = fragments.getStartOffset(from); index < to; index++) {
      const length = (ends[index - 1] as number) - start;
      const gap = gaps[index] as number;
      const hash = hashText(text, start);
      // Both codes are computed without branches, which would be mispredicted for one fragment in three.
      let lengthCode = (length + 1) & (-(length ^ (lengthsByHash[hash] as number)) >> 31);
      const isGapByte = (1 - gap) >>> 31;
      let gapCode = (gap & (isGapByte - 1)) | (isGapByte * BYTE_GAP_CODE);
      if (lengthCode >= VARINT_LENGTH_CODE) {
        lengthCode = VARINT_LENGTH_CODE;
        shapes.writeVarint(length);
      }
      if (gap < 0 || gap > MAX_GAP_BYTE) {
        gapCode = VARINT_GAP_CODE;
        shapes.writeVarint((gap << 1) ^ (gap >> 31));
      } else {
        gapBytes[gapByteCount] = gap;
        gapByteCount += isGapByte;
      }
      codes[codeCount++] = (lengthCode << GAP_CODE_BITS) | gapCode;
      lengthsByHash[hash] = length;
      start += length;
    }
    codeColumn.length = codeCount;
    gapColumn.length = gapByteCount;
  }
}

export interface GroupDecoder {
  /**
   * For the group of fragments `first` to `last`, sets the end of each but the last, and the gap of each but the first.
   * Returns the offset at which the last starts. If that exceeds the text, the fragments are left incomplete.
   */
  decodeGroup(fragments: FragmentBuffer, first: number, last: number): number;
}

/** Reads block format 2: the inverse of `GroupEncoder`. */
export class PredictiveGroupDecoder implements GroupDecoder {
  readonly #readers: Columns<ColumnReader>;
  readonly #lengthsByHash = new Uint8Array(2 ** HASH_BITS);

  constructor(readers: Columns<ColumnReader>) {
    this.#readers = readers;
  }

  decodeGroup(fragments: FragmentBuffer, first: number, last: number): number {
    const { shapes, lengths: codeReader, gaps: gapReader } = this.#readers;
    const { ends, gaps } = fragments;
    const lengthsByHash = this.#lengthsByHash;
    const text = padText(fragments);
    const textBytes = fragments.text.length;
    const codes = codeReader.column.buffer;
    const gapBytes = gapReader.column.reserve(last - first);
    let codeOffset = codeReader.offset;
    let gapOffset = gapReader.offset;
    let end = fragments.getStartOffset(first);
    for (let index = first; index < last && end <= textBytes; index++) {
      const code = codes[codeOffset++] as number;
      const lengthCode = code >> GAP_CODE_BITS;
      const gapCode = code & VARINT_GAP_CODE;
      const hash = hashText(text, end);
      const predictedMask = (lengthCode - 1) >> 31;
      let length = ((lengthsByHash[hash] as number) & predictedMask) | ((lengthCode - 1) & ~predictedMask);
      if (lengthCode === VARINT_LENGTH_CODE) length = Math.min(shapes.readVarint(), textBytes + 1) | 0;
      if (gapCode === VARINT_GAP_CODE) {
        gaps[index + 1] = shapes.readZigzag();
      } else {
        const isGapByte = gapCode >> 1;
        gaps[index + 1] = ((gapBytes[gapOffset] as number) & -isGapByte) | (gapCode & 1);
        gapOffset += isGapByte;
      }
      lengthsByHash[hash] = length;
      ends[index] = end += length;
    }
    codeReader.offset = codeOffset;
    gapReader.offset = gapOffset;
    if (gapReader.remaining < 0)
      throw createDamagedRecordError(`the gaps column lacks ${-gapReader.remaining} bytes`);
    return end;
  }
}

/** Reads block format 1, which has one varint for each length and each gap. */
export class VarintGroupDecoder implements GroupDecoder {
  readonly #readers: Columns<ColumnReader>;

  constructor(readers: Columns<ColumnReader>) {
    this.#readers = readers;
  }

  decodeGroup(fragments: FragmentBuffer, first: number, last: number): number {
    const { lengths, gaps } = this.#readers;
    let end = fragments.getStartOffset(first);
    for (let index = first; index < last; index++) {
      fragments.ends[index] = end += lengths.readVarint();
      fragments.gaps[index + 1] = gaps.readZigzag();
    }
    return end;
  }
}
