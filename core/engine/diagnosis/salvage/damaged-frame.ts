/** Selects the rows to keep from a frame that fails to decode or to verify. */
import { isUtf8 } from 'node:buffer';
import { NEWLINE } from '../../../base/bytes/ascii.ts';
import type { JsonObject } from '../../../base/bytes/json.ts';
import { parseRow } from '../../../base/bytes/parse-row.ts';
import { LogError } from '../../../base/errors/failure.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { findUninterpretable } from '../../../dsh/format/unknown-content.ts';
import { getFormat } from '../../../dsh/format/versions.ts';
import type { LogFile } from '../../../dsh/log/log-file.ts';
import { readHeader } from '../../../dsh/log/read-header.ts';
import { RowValidator } from '../../../dsh/validation/row-validator.ts';
import { findRowProblem } from './row-problem.ts';

/** The text of one zstd block. DSH's appends are nearly always smaller. */
const LARGE_FRAME_BYTES = 128 * 1024;

export interface Salvage {
  readonly rowCount: number;
  readonly byteCount: number;
}

/**
 * Measures the valid rows at the start of `text`, the decodable part of a damaged frame. Later rows are
 * never kept, because zstd builds them from the corrupt text. A changed character inside a string passes every
 * check, so the result is unverified. That risk is not taken for a single append of DSH, which is cheap to drop:
 * the result is undefined unless the rows include a whole step or exceed `LARGE_FRAME_BYTES`.
 */
export function measureSalvage(file: LogFile, text: Iterable<Buffer>): Salvage | undefined {
  const format = readFormat(file);
  if (!format) return undefined;
  let rowCount = 0;
  let byteCount = 0;
  let hasStepStart = false;
  let hasWholeStep = false;
  for (const { type, length } of readValidRows(text, format)) {
    rowCount++;
    byteCount += length;
    hasStepStart ||= type === 'step/start';
    hasWholeStep ||= hasStepStart && type === 'step/end';
  }
  return hasWholeStep || byteCount > LARGE_FRAME_BYTES ? { rowCount, byteCount } : undefined;
}

/** Undefined if the header is damaged too. */
function readFormat(file: LogFile): FormatDefinition | undefined {
  try {
    return getFormat(readHeader(file).header.version);
  } catch (error) {
    if (error instanceof LogError) return undefined;
    throw error;
  }
}

function* readValidRows(
  text: Iterable<Buffer>,
  format: FormatDefinition,
): Generator<{ type: unknown; length: number }> {
  const validator = new RowValidator(format);
  let expectedSeq: number | undefined;
  for (const block of text) {
    for (let start = 0, end; start < block.length; start = end) {
      end = block.indexOf(NEWLINE, start) + 1;
      const row = end > 0 && isUtf8(block.subarray(start, end)) ? parseRow(block, start, end) : undefined;
      if (!row || (expectedSeq !== undefined && (row.seq ?? row.seq0) !== expectedSeq)) return;
      if (mayHaveCorruptName(row, format) || findRowProblem(row, validator, format) !== undefined) return;
      expectedSeq = validator.nextSeq;
      yield { type: row.type, length: end - start };
    }
  }
}

/** Without a checksum an unknown name is most likely corrupt. Below v3, plugins wrote event types of their own. */
const mayHaveCorruptName = (row: JsonObject, format: FormatDefinition): boolean =>
  findUninterpretable(row, format) !== undefined ||
  (!format.allowsPluginEvents && row.ignorable !== true && !format.eventTypes.has(row.type));
