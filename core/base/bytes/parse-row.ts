import { BACKSLASH, CLOSE_BRACE, CLOSE_BRACKET, OPEN_BRACE, OPEN_BRACKET, QUOTE } from './ascii.ts';
import { LogError } from '../errors/failure.ts';
import { isObject, type JsonObject } from './json.ts';
import { MAX_NESTING } from './limits.ts';

/**
 * Parses `bytes[start, end)` as a JSON object. Returns undefined if it is not one. `latin1` is faster and accepts
 * the same input, but corrupts non-ASCII text: use it only where string values are not needed.
 */
export function parseRow(
  bytes: Buffer,
  start: number,
  end: number,
  encoding: 'utf8' | 'latin1' = 'utf8',
): JsonObject | undefined {
  const text = bytes.toString(encoding, start, end);
  if (text.length > MAX_NESTING && hasManyOpeningBrackets(text)) assertWithinNestingLimit(text);
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A fast pre-check that lets nearly every row skip `assertWithinNestingLimit`. */
function hasManyOpeningBrackets(text: string): boolean {
  let count = 0;
  for (const opening of '{[') {
    for (let index = text.indexOf(opening); index >= 0; index = text.indexOf(opening, index + 1))
      if (++count > MAX_NESTING) return true;
  }
  return false;
}

/** Runs before parsing, because a line of opening brackets takes gigabytes to parse. */
function assertWithinNestingLimit(text: string): void {
  for (let index = 0, depth = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = findClosingQuote(text, index);
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
    else if ((code === OPEN_BRACE || code === OPEN_BRACKET) && ++depth > MAX_NESTING) {
      throw new LogError('over-limit', `a row is nested deeper than the limit of ${MAX_NESTING} levels`);
    }
  }
}

function findClosingQuote(text: string, start: number): number {
  for (let index = text.indexOf('"', start + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let backslashCount = 0;
    while (text.charCodeAt(index - 1 - backslashCount) === BACKSLASH) backslashCount++;
    if (backslashCount % 2 === 0) return index;
  }
  return text.length;
}
