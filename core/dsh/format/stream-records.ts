import { encodeAscii, CLOSE_BRACE, CLOSE_BRACKET, COMMA } from '../../base/bytes/ascii.ts';
import { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { DT_KEY, INDEX_KEY, scanCall, scanPackedType, TIME0_KEY, TYPE_PREFIX } from './delta-row.ts';
import { scanSeqAndTime } from './envelope.ts';
import { STREAM_EVENTS } from './events.ts';
import { FragmentBuffer } from './fragment-buffer.ts';

const ROW_PREFIXES = [...STREAM_EVENTS].map((type) => encodeAscii(`{"type":"${type}"`));
const STREAM = encodeAscii('"stream":[');
const CHUNK_PREFIX = encodeAscii('{"type":"chunk"');

/** What iterating over all records of a row's stream has shown. */
export interface StreamSummary {
  readonly seq: number;
  /** Single chunks included. */
  readonly fragmentCount: number;
  /** Whether some record is neither packed nor a single chunk, in DSH's exact serialization. */
  readonly hasUnknownRecord: boolean;
  /** The offset after the last record. */
  readonly endOffset: number;
}

/** Iterates over the packed records in `data.stream` of a v2+ row. Skips records that lack DSH's exact serialization. */
export class StreamRecords implements StreamSummary {
  readonly #cursor = new JsonCursor();
  #hasMore = false;
  seq = 0;
  /** The current record: its fragments, the byte ranges inside its two arrays, and whether it ends the stream. */
  readonly fragments = new FragmentBuffer();
  gapsStart = 0;
  gapsEnd = 0;
  textsStart = 0;
  textsEnd = 0;
  isLast = false;
  fragmentCount = 0;
  hasUnknownRecord = false;

  get endOffset(): number {
    return this.#cursor.offset;
  }

  /** Moves to the first record of the row at offset `start`. Returns false if the row has no stream. */
  open(bytes: Buffer, start: number): boolean {
    const cursor = this.#cursor.moveTo(bytes, start);
    const seq = ROW_PREFIXES.some((prefix) => cursor.matchLiteral(prefix))
      ? scanSeqAndTime(cursor)
      : undefined;
    if (seq === undefined) return false;
    while (!cursor.matchLiteral(STREAM)) if (!cursor.skipMember() || !cursor.matchByte(COMMA)) return false;
    this.seq = seq;
    this.fragmentCount = 0;
    this.hasUnknownRecord = false;
    return (this.#hasMore = true);
  }

  readNextRecord(): boolean {
    const cursor = this.#cursor;
    while (this.#hasMore) {
      const start = cursor.offset;
      const isPacked = this.#scanPacked(cursor);
      this.#hasMore = (isPacked || this.#skipRecord(cursor, start)) && cursor.matchByte(COMMA);
      this.isLast = !this.#hasMore;
      if (!isPacked) continue;
      this.fragmentCount += this.fragments.count;
      return true;
    }
    return false;
  }

  #skipRecord(cursor: JsonCursor, start: number): boolean {
    cursor.offset = start;
    const isChunk = cursor.matchLiteral(CHUNK_PREFIX);
    cursor.offset = start;
    const isSkipped = cursor.skipValue();
    if (isChunk && isSkipped) this.fragmentCount++;
    else this.hasUnknownRecord = true;
    return isSkipped;
  }

  #scanPacked(cursor: JsonCursor): boolean {
    const kind = cursor.matchLiteral(TYPE_PREFIX) ? scanPackedType(cursor) : undefined;
    if (
      !kind ||
      !cursor.matchLiteral(TIME0_KEY) ||
      !cursor.readInteger() ||
      !cursor.matchLiteral(INDEX_KEY) ||
      !cursor.readCount()
    )
      return false;
    const hasGapsFirst = cursor.matchLiteral(DT_KEY);
    if (!hasGapsFirst && !(kind.isCall && scanCall(cursor) && cursor.matchLiteral(DT_KEY))) return false;
    this.fragments.clear();
    this.gapsStart = cursor.offset;
    if (!this.fragments.scanGaps(cursor)) return false;
    this.gapsEnd = cursor.offset - 1;
    if ((kind.isCall && hasGapsFirst && !scanCall(cursor)) || !cursor.matchLiteral(kind.list)) return false;
    this.textsStart = cursor.offset;
    if (!this.fragments.scanTexts(cursor)) return false;
    this.textsEnd = cursor.offset;
    return cursor.matchByte(CLOSE_BRACKET) && cursor.matchByte(CLOSE_BRACE);
  }
}
