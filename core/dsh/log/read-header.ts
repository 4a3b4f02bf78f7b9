import { NEWLINE } from '../../base/bytes/ascii.ts';
import { type Header, interpretHeader } from '../format/header.ts';
import { LogError } from '../../base/errors/failure.ts';
import { FRAME_FAULT_MESSAGES, FrameWalker } from './frames.ts';
import { MAX_HEADER_BYTES } from '../../base/bytes/limits.ts';
import { readLineBlocks } from './line-blocks.ts';
import type { LogFile } from './log-file.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';

export interface HeaderLine {
  readonly header: Header;
  /** The line as stored, newline included. */
  readonly line: Buffer;
  /** The file offset where the events start. */
  readonly end: number;
}

/** Reads the header as DSH does: in a zstd log it must be alone in the first frame. */
export function readHeader(file: LogFile): HeaderLine {
  if (file.size === 0) throw new LogError('empty', 'the file is empty');
  const to = file.encoding === 'zstd' ? findFirstFrameEnd(file) : Math.min(file.size, MAX_HEADER_BYTES);
  using blocks = readLineBlocks(file, { to });
  const block = blocks.next().value ?? Buffer.alloc(0);
  const line = Buffer.from(block.subarray(0, block.indexOf(NEWLINE) + 1));
  const header = parseHeader(line);
  if (file.encoding === 'plain') return { header, line, end: line.length };
  if (block.length > line.length || !blocks.next().done)
    throw new LogError(
      'not-a-log',
      `the first frame holds more than the header line of ${line.length} bytes`,
    );
  return { header, line, end: to };
}

export function parseHeader(line: Buffer): Header {
  const row = parseRow(line, 0, line.length);
  if (row?.type === 'session') return interpretHeader(row);
  const cause =
    line.toString('utf8', 0, 3) === '\ufeff' ? 'starts with a byte order mark' : 'is not a session header';
  throw new LogError('not-a-log', `the first line ${cause}`);
}

function findFirstFrameEnd(file: LogFile): number {
  const end = new FrameWalker(file, 4096).findFrameEnd(0);
  if (typeof end === 'number') return end;
  const reason = end === 'window-too-large' ? 'over-limit' : 'not-a-log';
  throw new LogError(reason, `the first frame ${FRAME_FAULT_MESSAGES[end]}`);
}
