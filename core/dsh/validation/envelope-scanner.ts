import { CLOSE_BRACE, CLOSE_BRACKET, encodeAscii } from '../../base/bytes/ascii.ts';
import { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { scanRowType, scanSeqAndTime } from '../format/envelope.ts';
import { STREAM_EVENTS } from '../format/events.ts';
import { SUMMARY_EVENTS } from '../format/session-summary.ts';
import { StreamRecords, type StreamSummary } from '../format/stream-records.ts';

const KEYS_AFTER_DATA = ['surfaceOp', 'sourceEventSeqs'].map((key) => encodeAscii(`,"${key}":`));

/**
 * Checks a v2+ row without building its values: its envelope and stream records have DSH's exact serialization, its
 * strings are valid and its brackets are balanced. That takes a quarter of the time of parsing it.
 */
export class EnvelopeScanner {
  readonly #cursor = new JsonCursor();
  readonly #records = new StreamRecords();
  /** Of the row last accepted. */
  seq = 0;
  streamFragments = 0;

  /**
   * Returns false if the row must be parsed, either to judge it or because a summary of the log depends on it.
   * `knownStream` saves scanning the row's stream again.
   */
  scanRow(bytes: Buffer, start: number, knownStream?: StreamSummary): boolean {
    const cursor = this.#cursor;
    const stream = knownStream ?? this.#summarizeStream(bytes, start);
    this.streamFragments = stream?.fragmentCount ?? 0;
    const hasData = stream ? this.#scanStreamEnd(bytes, stream) : this.#scanEvent(bytes, start);
    if (!hasData || !cursor.skipRemainingMembers()) return false;
    while (KEYS_AFTER_DATA.some((key) => cursor.matchLiteral(key))) if (!cursor.skipValue()) return false;
    return cursor.matchByte(CLOSE_BRACE) && cursor.matchLineEnd();
  }

  #summarizeStream(bytes: Buffer, start: number): StreamSummary | undefined {
    const records = this.#records;
    if (!records.open(bytes, start)) return undefined;
    while (records.readNextRecord());
    return records;
  }

  #scanStreamEnd(bytes: Buffer, { seq, hasUnknownRecord, endOffset }: StreamSummary): boolean {
    this.seq = seq;
    return !hasUnknownRecord && this.#cursor.moveTo(bytes, endOffset).matchByte(CLOSE_BRACKET);
  }

  /** Scans up to the end of the first member of `data`. */
  #scanEvent(bytes: Buffer, start: number): boolean {
    const cursor = this.#cursor.moveTo(bytes, start);
    const type = scanRowType(cursor);
    if (type === undefined || STREAM_EVENTS.has(type) || SUMMARY_EVENTS.has(type)) return false;
    const seq = scanSeqAndTime(cursor);
    if (seq === undefined) return false;
    this.seq = seq;
    return cursor.skipMember();
  }
}
