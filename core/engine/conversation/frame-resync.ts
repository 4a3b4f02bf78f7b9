import { findNextFrame } from '../../dsh/log/frame-search.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';

/** After this many frame candidates in total, the rest of the range is treated as damaged. */
const MAX_FRAME_CANDIDATES = 1000;

/** Returns a function that finds the first valid frame after a damaged one, or `to` if there is none. */
export function createResynchronizer(
  file: LogFile,
  to: number,
  isValid: (start: number, end: number) => boolean,
): (damagedOffset: number) => number {
  let candidateCount = 0;
  const mayTryCandidate = (): boolean => ++candidateCount <= MAX_FRAME_CANDIDATES;
  return (damagedOffset) =>
    findNextFrame(file, { from: damagedOffset + 1, to }, isValid, mayTryCandidate) ?? to;
}
