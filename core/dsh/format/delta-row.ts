import { encodeAscii, CLOSE_BRACKET, NEWLINE, CARRIAGE_RETURN } from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { JsonCursor } from '../../base/bytes/json-cursor.ts';
import { FragmentBuffer } from './fragment-buffer.ts';

/** How a v0 or v1 row serializes its deltas. Undo records store these numbers. */
export const RowLayout = { event: 0, packed: 1, packedCallFirst: 2 } as const;
export type RowLayout = (typeof RowLayout)[keyof typeof RowLayout];

export interface DeltaKind {
  readonly isCall: boolean;
  /** The type of a packed row, such as `"text-chunks"`, including the quotes. */
  readonly packedType: Buffer;
  /** The bytes before the first fragment of a packed row. */
  readonly list: Buffer;
  /** The first bytes of the `chunk` field of a single event. */
  readonly chunk: Buffer;
  readonly payloadKey: Buffer;
}

const createDeltaKind = (name: string, list: string, payloadKey: string): DeltaKind => ({
  isCall: name === 'tool-call',
  packedType: encodeAscii(`"${name}-chunks"`),
  list: encodeAscii(`,"${list}":[`),
  chunk: encodeAscii(`,"chunk":{"type":"${name}-delta"`),
  payloadKey: encodeAscii(`,"${payloadKey}":`),
});

const TEXT = createDeltaKind('text', 'texts', 'text');
const KINDS = [
  createDeltaKind('reasoning', 'texts', 'text'),
  TEXT,
  createDeltaKind('tool-call', 'args', 'argumentsDelta'),
];

export const TYPE_PREFIX = encodeAscii('{"type":');
export const TIME0_KEY = encodeAscii(',"time0":');
export const INDEX_KEY = encodeAscii(',"index":');
export const DT_KEY = encodeAscii(',"dt":[');
const EVENT_TYPE = encodeAscii('"assistant/chunk","seq":');
const SEQ0 = encodeAscii(',"seq0":');
const TIME = encodeAscii(',"time":');
const TURN = encodeAscii(',"data":{"turn":');
const STEP = encodeAscii(',"step":');
const ID = encodeAscii(',"id":');
const NAME = encodeAscii(',"name":');
const EVENT_END = encodeAscii('}}}');
const PACKED_END = encodeAscii(']}}');

export function scanPackedType(cursor: JsonCursor): DeltaKind | undefined {
  for (const kind of KINDS) if (cursor.matchLiteral(kind.packedType)) return kind;
  return undefined;
}

function scanChunkType(cursor: JsonCursor): DeltaKind | undefined {
  for (const kind of KINDS) if (cursor.matchLiteral(kind.chunk)) return kind;
  return undefined;
}

/** Reads a tool delta's `id` and optional `name`. */
export const scanCall = (cursor: JsonCursor): boolean =>
  cursor.matchLiteral(ID) && cursor.scanString() && (!cursor.matchLiteral(NAME) || cursor.scanString());

/** The fields that must be equal for two deltas to be joined. */
export class DeltaIdentity {
  kind = TEXT;
  turn = 0;
  step = 0;
  index = 0;
  crlf = false;
  /** The serialized `id` and `name` fields of a tool delta; otherwise empty. */
  readonly call = new ByteWriter(128);

  equals(other: DeltaIdentity): boolean {
    const { call } = this;
    if (this.kind !== other.kind || this.index !== other.index || this.crlf !== other.crlf) return false;
    if (!this.isSameStep(other) || call.length !== other.call.length) return false;
    for (let offset = 0; offset < call.length; offset++)
      if (call.buffer[offset] !== other.call.buffer[offset]) return false;
    return true;
  }

  isSameStep(other: DeltaIdentity): boolean {
    return this.turn === other.turn && this.step === other.step;
  }

  assign(other: DeltaIdentity): void {
    ({ kind: this.kind, turn: this.turn, step: this.step, index: this.index, crlf: this.crlf } = other);
    this.call.length = 0;
    this.call.writeBytes(other.call.buffer, 0, other.call.length);
  }
}

/**
 * Reads a v0 or v1 row of deltas, packed or single, if it has DSH's exact serialization. Such a row
 * is valid JSON, and `writeDeltaRow` reproduces its bytes. For any other row, `scanRow` returns false.
 */
export class DeltaRow {
  readonly #cursor = new JsonCursor();
  readonly identity = new DeltaIdentity();
  readonly fragments = new FragmentBuffer();
  layout: RowLayout = RowLayout.event;
  seq = 0;
  time = 0;
  /** Whether the row last scanned is a chunk, delta or not, of `identity`'s turn and step. */
  isChunk = false;

  /** The offset after the newline of the row last scanned. */
  get end(): number {
    return this.#cursor.offset;
  }

  scanRow(bytes: Buffer, start: number): boolean {
    const cursor = this.#cursor.moveTo(bytes, start);
    this.isChunk = false;
    this.identity.call.length = 0;
    this.fragments.clear();
    if (!cursor.matchLiteral(TYPE_PREFIX)) return false;
    if (!(cursor.matchLiteral(EVENT_TYPE) ? this.#scanEvent(cursor) : this.#scanPacked(cursor))) return false;
    if (!cursor.matchLineEnd()) return false;
    this.identity.crlf = cursor.value === 1;
    return true;
  }

  #scanEvent(cursor: JsonCursor): boolean {
    if (!this.#scanPosition(cursor, TIME)) return false;
    const kind = scanChunkType(cursor);
    if (!kind || !this.#scanIndex(cursor, kind)) return false;
    this.layout = RowLayout.event;
    return (
      (!kind.isCall || this.#scanCall(cursor)) &&
      cursor.matchLiteral(kind.payloadKey) &&
      this.fragments.scanTexts(cursor) &&
      cursor.matchLiteral(EVENT_END)
    );
  }

  #scanPacked(cursor: JsonCursor): boolean {
    const kind = scanPackedType(cursor);
    if (!kind || !cursor.matchLiteral(SEQ0) || !this.#scanPosition(cursor, TIME0_KEY)) return false;
    if (!this.#scanIndex(cursor, kind)) return false;
    const hasGapsFirst = cursor.matchLiteral(DT_KEY);
    if (!hasGapsFirst && !(kind.isCall && this.#scanCall(cursor) && cursor.matchLiteral(DT_KEY)))
      return false;
    this.layout = hasGapsFirst ? RowLayout.packed : RowLayout.packedCallFirst;
    return (
      this.fragments.scanGaps(cursor) &&
      (!kind.isCall || !hasGapsFirst || this.#scanCall(cursor)) &&
      cursor.matchLiteral(kind.list) &&
      this.fragments.scanTexts(cursor) &&
      cursor.matchLiteral(PACKED_END)
    );
  }

  #scanPosition(cursor: JsonCursor, timeKey: Buffer): boolean {
    if (!cursor.readCount()) return false;
    this.seq = cursor.value;
    if (!cursor.matchLiteral(timeKey) || !cursor.readInteger()) return false;
    this.time = cursor.value;
    if (!cursor.matchLiteral(TURN) || !cursor.readCount()) return false;
    this.identity.turn = cursor.value;
    if (!cursor.matchLiteral(STEP) || !cursor.readCount()) return false;
    this.identity.step = cursor.value;
    return (this.isChunk = true);
  }

  #scanIndex(cursor: JsonCursor, kind: DeltaKind): boolean {
    if (!cursor.matchLiteral(INDEX_KEY) || !cursor.readCount()) return false;
    this.identity.kind = kind;
    this.identity.index = cursor.value;
    return true;
  }

  #scanCall(cursor: JsonCursor): boolean {
    const start = cursor.offset;
    if (!scanCall(cursor)) return false;
    this.identity.call.writeBytes(cursor.bytes, start, cursor.offset);
    return true;
  }
}

export interface RowPosition {
  readonly layout: RowLayout;
  readonly seq: number;
  readonly time: number;
  /** The row holds the fragments at indexes `from` to `to - 1`. An event holds them as one string. */
  readonly from: number;
  readonly to: number;
}

export function writeDeltaRow(
  output: ByteWriter,
  identity: DeltaIdentity,
  fragments: FragmentBuffer,
  position: RowPosition,
): void {
  const { layout, from, to } = position;
  const { kind: deltaKind, call } = identity;
  const isEvent = layout === RowLayout.event;
  output.writeBytes(TYPE_PREFIX);
  if (!isEvent) output.writeBytes(deltaKind.packedType);
  writeField(output, isEvent ? EVENT_TYPE : SEQ0, position.seq);
  writeField(output, isEvent ? TIME : TIME0_KEY, position.time);
  writeField(output, TURN, identity.turn);
  writeField(output, STEP, identity.step);
  if (isEvent) output.writeBytes(deltaKind.chunk);
  writeField(output, INDEX_KEY, identity.index);
  if (layout !== RowLayout.packed) output.writeBytes(call.buffer, 0, call.length);
  if (isEvent) {
    output.writeBytes(deltaKind.payloadKey);
    fragments.writeJoined(output, from, to);
    output.writeBytes(EVENT_END);
  } else {
    output.writeBytes(DT_KEY);
    fragments.writeGaps(output, from, to);
    output.writeByte(CLOSE_BRACKET);
    if (layout === RowLayout.packed) output.writeBytes(call.buffer, 0, call.length);
    output.writeBytes(deltaKind.list);
    fragments.writeTexts(output, from, to);
    output.writeBytes(PACKED_END);
  }
  if (identity.crlf) output.writeByte(CARRIAGE_RETURN);
  output.writeByte(NEWLINE);
}

function writeField(output: ByteWriter, key: Buffer, value: number): void {
  output.writeBytes(key);
  output.writeDecimal(value);
}
