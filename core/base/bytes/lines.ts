import { NEWLINE } from './ascii.ts';

/** Returns the offset after the first newline at or after `start`, or `bytes.length` if there is none. */
export const findLineEnd = (bytes: Buffer, start: number): number =>
  bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
