import {
  encodeAscii,
  CLOSE_BRACKET,
  COMMA,
  NEWLINE,
  OPEN_BRACKET,
  QUOTE,
  CARRIAGE_RETURN,
} from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { scanRowType, scanTime, SEQ_KEY } from '../../dsh/format/envelope.ts';
import { type Citation, type LogEvent, PACKED_LISTS } from '../../dsh/format/events.ts';
import { toSafeIdentifier } from '../../dsh/format/identifier.ts';
import { mapReferences } from '../../dsh/format/references.ts';
import type { FormatDefinition } from '../../dsh/format/definition.ts';
import { isCount, type JsonObject } from '../../base/bytes/json.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';
import { NotRenumberableError, LogError } from '../../base/errors/failure.ts';
import { skipConsecutiveSeqs, writeSeqs } from './seq-list.ts';
import { createFragmentReferenceError, type SeqMap } from './seq-map.ts';

const SEQ0 = encodeAscii(',"seq0":');
const CITATIONS = encodeAscii(',"sourceEventSeqs":[');
const APPENDED = encodeAscii(',"surfaceOp":"append"}');

/**
 * Copies v0 and v1 rows with their seq and references mapped. It serves both directions, and every
 * mapping it makes can be inverted. Common rows are edited as bytes; the rest are parsed.
 */
export class Renumberer {
  readonly #format: FormatDefinition;
  readonly #map: SeqMap;
  readonly #cursor = new JsonCursor();
  /** The seq, before mapping, of the row last copied. */
  seq = -1;

  constructor(format: FormatDefinition, map: SeqMap) {
    this.#format = format;
    this.#map = map;
  }

  copyRow(output: ByteWriter, bytes: Buffer, start: number, end: number): void {
    const initialLength = output.length;
    if (this.#spliceRow(output, bytes, start, end)) return;
    output.length = initialLength;
    editRow(output, bytes.subarray(start, end), (row) => this.#mapParsedRow(row));
  }

  #spliceRow(output: ByteWriter, bytes: Buffer, start: number, end: number): boolean {
    const cursor = this.#cursor.moveTo(bytes, start);
    const type = scanRowType(cursor);
    if (type === undefined || this.#format.referenceFields.has(type) || type.includes('\\')) return false;
    if (!cursor.matchLiteral(PACKED_LISTS.has(type) ? SEQ0 : SEQ_KEY)) return false;
    output.writeBytes(bytes, start, cursor.offset);
    if (!cursor.readCount() || bytes[cursor.offset] !== COMMA) return false;
    this.seq = cursor.value;
    output.writeDecimal(this.seq + this.#map.shift);

    let copiedEnd = cursor.offset;
    if (this.#format.surfaceRoles.has(type)) {
      if (!scanTime(cursor)) return false;
      const suffixOffset = findContentEnd(bytes, end) - APPENDED.length;
      if (!cursor.moveTo(bytes, suffixOffset).matchLiteral(APPENDED)) return false;
      if (bytes[suffixOffset - 1] === CLOSE_BRACKET) {
        const keyOffset = bytes.lastIndexOf(QUOTE, suffixOffset) + 3 - CITATIONS.length;
        if (!cursor.moveTo(bytes, keyOffset).matchLiteral(CITATIONS)) return false;
        output.writeBytes(bytes, copiedEnd, cursor.offset);
        copiedEnd = suffixOffset - 1;
        if (!this.#mapCitations(output, cursor, copiedEnd, type)) return false;
      }
    }
    output.writeBytes(bytes, copiedEnd, end);
    return true;
  }

  #mapParsedRow(row: JsonObject): void {
    const key = PACKED_LISTS.has(row.type) ? 'seq0' : 'seq';
    const seq = row[key];
    if (!isCount(seq)) throw new LogError('bad-row', `the row after seq ${this.seq} has no valid ${key}`);
    this.seq = seq;
    row[key] = seq + this.#map.shift;
    mapReferences(row as unknown as LogEvent, this.#format, {
      mapSeq: (reference) => this.#mapRange(reference, reference, false)[0],
      mapCitations: (citations, { type }) => {
        const list = Buffer.from(JSON.stringify(citations));
        const mapped = new ByteWriter();
        if (!this.#mapCitations(mapped, this.#cursor.moveTo(list, 1), list.length - 1, type)) {
          throw new LogError('bad-row', `event ${seq} has malformed sourceEventSeqs`);
        }
        return JSON.parse(`[${mapped.getView().toString()}]`) as Citation[];
      },
    });
  }

  /** Flat entries stay flat and pairs stay pairs, because DSH 0.1.0 refuses pairs. */
  #mapCitations(output: ByteWriter, cursor: JsonCursor, listEnd: number, type: string): boolean {
    if (cursor.offset === listEnd) return true;
    const mayCiteFragments = type === 'assistant/message';
    do {
      const isPair = cursor.matchByte(OPEN_BRACKET);
      if (!cursor.readCount()) return false;
      const first = cursor.value;
      if (isPair) {
        if (!cursor.matchByte(COMMA) || !cursor.readCount() || !cursor.matchByte(CLOSE_BRACKET)) return false;
        output.writeText(`[${this.#mapRange(first, cursor.value, mayCiteFragments).join()}],`);
      } else {
        writeSeqs(
          output,
          ...this.#mapRange(first, skipConsecutiveSeqs(cursor, first, listEnd), mayCiteFragments),
        );
      }
    } while (cursor.matchByte(COMMA));
    output.length--;
    return cursor.offset === listEnd;
  }

  #mapRange(first: number, last: number, mayCiteFragments: boolean): [first: number, last: number] {
    if (last >= this.seq || last < first) {
      throw new NotRenumberableError(
        'unmappable-reference',
        `event ${this.seq} refers to seqs ${first} to ${last}, which are not an earlier range`,
      );
    }
    const newFirst = this.#map.mapBoundary(first);
    const newLast = this.#map.mapBoundary(last + 1) - 1;
    if (!mayCiteFragments && newLast - newFirst !== last - first) throw createFragmentReferenceError(first);
    return [newFirst, newLast];
  }
}

/** Returns the offset of the line ending (LF or CRLF) of the line that ends at `end`. */
function findContentEnd(bytes: Buffer, end: number): number {
  if (bytes[end - 1] !== NEWLINE) return end;
  return bytes[end - 2] === CARRIAGE_RETURN ? end - 2 : end - 1;
}

/** Writes `line` as changed by `edit`. Only a line that `JSON.stringify` reproduces can be changed back. */
export function editRow(output: ByteWriter, line: Buffer, edit: (row: JsonObject) => void): void {
  const end = findContentEnd(line, line.length);
  const row = parseRow(line, 0, end);
  if (!row) throw new LogError('bad-row', `a line of ${end} bytes is not a JSON object`);
  if (!Buffer.from(JSON.stringify(row)).equals(line.subarray(0, end))) {
    throw new NotRenumberableError(
      'unusual-row',
      `a row of type ${toSafeIdentifier(row.type) ?? '?'} is not serialized as DSH serializes it`,
    );
  }
  edit(row);
  output.writeText(JSON.stringify(row));
  output.writeBytes(line, end);
}
