import { crc32 } from 'node:zlib';
import { UsageError } from '../../base/errors/failure.ts';

/**
 * A line yields up to four messages, in this order: the attempt that it ends, the gap before its seq, its own
 * message, and the attempt still open at the end of the log.
 */
export const LinePart = { endedAttempt: 0, gap: 1, own: 2, openAttempt: 3 } as const;

/** The end of a line: a span index, and an offset in that span's decoded text. */
export interface LineEnd {
  readonly span: number;
  readonly end: number;
}

export interface Position extends LineEnd {
  readonly part: number;
}

export interface Cursor extends Position {
  /** CRC-32 of the start of the line, to detect that the log was rewritten. */
  readonly tag: number;
}

export const START_POSITION: Position = { span: 0, end: 0, part: 0 };
export const END_POSITION: Position = { span: Infinity, end: 0, part: 0 };

/** Enough to cover a row's type, seq and time. */
const TAG_INPUT_BYTES = 96;

export const computeCursorTag = (bytes: Buffer, start: number, end: number): number =>
  crc32(bytes.subarray(start, Math.min(end, start + TAG_INPUT_BYTES)));

export const compareLines = (a: LineEnd, b: LineEnd): number => a.span - b.span || a.end - b.end;

export const comparePositions = (a: Position, b: Position): number => compareLines(a, b) || a.part - b.part;

export const formatCursor = ({ span, end, part, tag }: Cursor): string =>
  [span, end, part, tag].map((number) => number.toString(36)).join('.');

export function parseCursor(text: string): Cursor {
  if (!/^([0-9a-z]{1,9}\.){3}[0-9a-z]{1,9}$/.test(text)) throw new UsageError(`"${text}" is not a cursor.`);
  const [span = 0, end = 0, part = 0, tag = 0] = text.split('.').map((digits) => parseInt(digits, 36));
  return { span, end, part, tag };
}
