import { NEWLINE } from '../../base/bytes/ascii.ts';
import { LogError } from '../../base/errors/failure.ts';
import { FRAME_FAULT_MESSAGES, walkFrames } from './frames.ts';
import { readLineBlocks } from './line-blocks.ts';
import { type LogFile, readExactly } from './log-file.ts';
import { isCount } from '../../base/bytes/json.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';

const ENTRY_SPACING_BYTES = 8 * 1024;
const TURN_END = Buffer.from('"turn/end"');

export interface FrameScan {
  readonly frames: number;
  /** Ascending offsets where reading can start. */
  readonly entries: readonly number[];
}

/** Checks a log's structure without decoding it, and throws `LogError` if it is torn or damaged. */
export function scanFrames(file: LogFile): FrameScan {
  const entries = [0];
  if (file.encoding === 'plain') {
    if (readExactly(file, Buffer.alloc(1), file.size - 1)[0] !== NEWLINE) throw createTornTailError('line');
    for (let offset = ENTRY_SPACING_BYTES; offset < file.size; offset += ENTRY_SPACING_BYTES)
      entries.push(offset);
    return { frames: 0, entries };
  }
  let nextEntry = ENTRY_SPACING_BYTES;
  const { frames, end, fault } = walkFrames(file, (start) => {
    if (start < nextEntry) return;
    entries.push(start);
    nextEntry = start + ENTRY_SPACING_BYTES;
  });
  if (fault === undefined) return { frames, entries };
  if (fault === 'torn') throw createTornTailError(`frame, at byte ${end},`);
  const reason = fault === 'window-too-large' ? 'over-limit' : 'bad-frame';
  throw new LogError(reason, `frame ${frames + 1}, at byte ${end}, ${FRAME_FAULT_MESSAGES[fault]}`);
}

const createTornTailError = (part: string): LogError =>
  new LogError('torn-tail', `the last ${part} is cut short; DSH repairs that when it next opens the session`);

/**
 * Returns the seq of the last `turn/end`, or -1. Reads backwards in ranges of doubling size. A row that spans two
 * ranges is missed, which yields an earlier seq and is safe.
 */
export function findLastTurnEnd(file: LogFile, { entries }: FrameScan, onRead: () => void): number {
  for (let end = entries.length, step = 1; end > 0; end -= step, step *= 2) {
    let lastSeq = -1;
    for (const block of readLineBlocks(file, {
      from: entries[Math.max(0, end - step)],
      to: entries[end],
      onRead,
    })) {
      lastSeq = findLastTurnEndInBlock(block) ?? lastSeq;
    }
    if (lastSeq >= 0) return lastSeq;
  }
  return -1;
}

function findLastTurnEndInBlock(block: Buffer): number | undefined {
  for (let offset = block.lastIndexOf(TURN_END); offset >= 0;) {
    const start = block.lastIndexOf(NEWLINE, offset) + 1;
    const end = block.indexOf(NEWLINE, offset) + 1;
    // The first line of `block` may be partial, and so is not necessarily a row.
    const row = end > 0 && block[start + 1] === TURN_END[0] ? parseRow(block, start, end) : undefined;
    if (row?.type === 'turn/end' && isCount(row.seq)) return row.seq;
    offset = start > 0 ? block.lastIndexOf(TURN_END, start - 1) : -1;
  }
  return undefined;
}
