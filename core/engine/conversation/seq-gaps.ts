import { CLOSE_BRACKET, COMMA, encodeAscii } from '../../base/bytes/ascii.ts';
import type { Message } from './types.ts';

const DELAYS_KEY = encodeAscii('"dt":[');

/** Counts the events of a packed row from its `dt` list, which has one element fewer. NaN if it has no such list. */
export function countPackedEvents(bytes: Buffer, start: number, end: number): number {
  const keyOffset = bytes.subarray(start, end).indexOf(DELAYS_KEY);
  if (keyOffset < 0) return NaN;
  let offset = start + keyOffset + DELAYS_KEY.length;
  let eventCount = bytes[offset] === CLOSE_BRACKET ? 1 : 2;
  for (; offset < end && bytes[offset] !== CLOSE_BRACKET; offset++) if (bytes[offset] === COMMA) eventCount++;
  return eventCount;
}

export function createGapMessage(expectedSeq: number, actualSeq: number): Message {
  const missingEvents = actualSeq - expectedSeq;
  const subject = missingEvents === 1 ? '1 event is' : `${missingEvents} events are`;
  const text = `${subject} missing or out of order here: expected seq ${expectedSeq}, found ${actualSeq}.`;
  return { kind: 'damage', time: null, missingEvents, blocks: [{ type: 'text', text }] };
}
