/** Counts the turns that DSH appended to a log after a repair. Blocking. */
import { type Digest, Digester, areDigestsEqual } from '../../../base/bytes/digest.ts';
import { forEachLine } from '../../../dsh/log/line-blocks.ts';
import { parseRow } from '../../../base/bytes/parse-row.ts';

/**
 * `blocks` is the text as it is now, and `repairedText` what it must start with. Returns undefined if it does
 * not. Opening a session adds only `session/end-seed`; any other row counts as at least one turn.
 */
export function countTurnsAfter(blocks: Iterable<Buffer>, repairedText: Digest): number | undefined {
  const prefix = new Digester();
  let remainingBytes = repairedText.bytes;
  let [turnCount, hasRows] = [0, false];
  for (const block of blocks) {
    const covered = block.subarray(0, remainingBytes);
    prefix.update(covered);
    remainingBytes -= covered.length;
    const later = block.subarray(covered.length);
    forEachLine(later, (start, end) => {
      const type = parseRow(later, start, end, 'latin1')?.type;
      hasRows ||= type !== 'session/end-seed';
      if (type === 'turn/start') turnCount++;
    });
  }
  return areDigestsEqual(prefix.digest(), repairedText) ? Math.max(turnCount, Number(hasRows)) : undefined;
}
