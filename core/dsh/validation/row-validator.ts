import { isCount, isObject, type JsonObject } from '../../base/bytes/json.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';
import { DeltaRow } from '../format/delta-row.ts';
import {
  ENVELOPE_KEYS,
  type LogEvent,
  PACKED_LISTS,
  countPackedFragments,
  STREAM_EVENTS,
} from '../format/events.ts';
import type { StreamSummary } from '../format/stream-records.ts';
import { EnvelopeScanner } from './envelope-scanner.ts';
import { findPayloadProblem } from './payload-validator.ts';
import { Surface } from './surface.ts';
import { maskUnknown } from '../format/unknown-content.ts';
import type { FormatDefinition } from '../format/definition.ts';
import { createProblem, createViolation, type Problem, type Violation } from './violation.ts';

export interface RowValidatorOptions {
  /** Accept what `maskUnknown` masks. Only for callers that copy such rows without interpreting them. */
  readonly allowUnknown?: boolean;
  /**
   * From v2 on, ignore the surface, and parse only the rows that `EnvelopeScanner` does not accept. Only for callers
   * that change nothing but stream records, and prove that by a hash.
   */
  readonly skipPayloads?: boolean;
}

/**
 * Checks the rows after the header, in order, against the requirements common to all DSH releases. After a
 * violation it continues from that row's seq, so each defect is reported once. It accepts unknown event
 * types: a plugin's event is valid for the DSH installation that wrote it.
 */
export class RowValidator {
  readonly #format: FormatDefinition;
  readonly #allowUnknown: boolean;
  readonly #envelopeScanner: EnvelopeScanner | undefined;
  readonly surface: Surface;
  /** The delta row just passed to `checkLine`, when `event` is undefined and there was no violation. */
  readonly delta = new DeltaRow();
  nextSeq = 0;
  /** The number of fragments inside streams, which DSH loads in addition to the events. */
  streamFragments = 0;
  /** The event last checked; undefined for a row that was not parsed, or an invalid envelope. `checkLine` decodes it as latin1. */
  event: LogEvent | undefined;

  constructor(format: FormatDefinition, { allowUnknown = false, skipPayloads }: RowValidatorOptions = {}) {
    this.#allowUnknown = allowUnknown;
    this.#format = format;
    if (skipPayloads && format.fragments === 'streams') this.#envelopeScanner = new EnvelopeScanner();
    this.surface = new Surface(format);
  }

  /** `end` is just past the line's newline. `stream` is that of this line, if the caller has already scanned it. */
  checkLine(bytes: Buffer, start: number, end: number, stream?: StreamSummary): Violation | undefined {
    this.event = undefined;
    if (this.#format.fragments === 'events' && this.delta.scanRow(bytes, start)) {
      return this.#advanceSeq(this.delta.seq, this.delta.fragments.count);
    }
    const scanner = this.#envelopeScanner;
    if (scanner?.scanRow(bytes, start, stream)) {
      this.streamFragments += scanner.streamFragments;
      return this.#advanceSeq(scanner.seq, 1);
    }
    const row = parseRow(bytes, start, end, 'latin1');
    return row ? this.checkRow(row) : createViolation(createProblem('invalid-json', 'is not a JSON object'));
  }

  checkRow(storedRow: JsonObject): Violation | undefined {
    const row = this.#allowUnknown ? maskUnknown(storedRow, this.#format).row : storedRow;
    this.event = undefined;
    if (this.#format.fragments === 'events' && PACKED_LISTS.has(row.type)) {
      const count = countPackedRowFragments(row);
      return count
        ? this.#advanceSeq(row.seq0 as number, count)
        : createViolation(createProblem('invalid-packed-row', 'is a malformed packed row'));
    }
    if (!isEvent(row))
      return createViolation(createProblem('invalid-envelope', 'is not a well-formed event'));
    this.event = storedRow as typeof row;
    // These three update state, so they all run before the first problem is chosen.
    const seqViolation = this.#advanceSeq(row.seq, 1);
    const surfaceProblem = this.#envelopeScanner ? undefined : this.surface.apply(row);
    const streamProblem = this.#checkStream(row);
    if (seqViolation) return seqViolation;
    const problem = findPayloadProblem(row, this.#format) ?? surfaceProblem ?? streamProblem;
    return problem && createViolation(problem, row.type);
  }

  #advanceSeq(seq: number, count: number): Violation | undefined {
    const expectedSeq = this.nextSeq;
    this.nextSeq = seq + count;
    if (seq === expectedSeq) return undefined;
    return createViolation(createProblem('unexpected-seq', `has seq ${seq}, expected ${expectedSeq}`));
  }

  #checkStream({ type, data }: LogEvent): Problem | undefined {
    if (this.#format.fragments !== 'streams' || !STREAM_EVENTS.has(type)) return undefined;
    if (!Array.isArray(data.stream)) return createProblem('invalid-stream', 'has no stream');
    for (const record of data.stream as unknown[]) {
      const count =
        isObject(record) && (record.type === 'chunk' ? 1 : countPackedFragments(record.type, record));
      if (!count) return createProblem('invalid-stream', 'has a malformed stream record');
      this.streamFragments += count;
    }
    return undefined;
  }
}

function isEvent(row: JsonObject): row is JsonObject & LogEvent {
  for (const key in row) if (!ENVELOPE_KEYS.has(key)) return false;
  return (
    typeof row.type === 'string' &&
    isCount(row.seq) &&
    Number.isSafeInteger(row.time) &&
    row.data !== undefined &&
    row.data !== null &&
    (row.ignorable === undefined || row.ignorable === true)
  );
}

function countPackedRowFragments(row: JsonObject): number | undefined {
  const { type, seq0, time0, data } = row;
  if (Object.keys(row).length !== 4 || !isCount(seq0) || !Number.isSafeInteger(time0) || !isObject(data)) {
    return undefined;
  }
  const callKeys = type !== 'tool-call-chunks' ? [] : 'name' in data ? ['id', 'name'] : ['id'];
  const isValid =
    Object.keys(data).length === 5 + callKeys.length &&
    isCount(data.turn) &&
    isCount(data.step) &&
    callKeys.every((key) => typeof data[key] === 'string');
  return isValid ? countPackedFragments(type, data) : undefined;
}
