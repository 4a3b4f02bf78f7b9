const MAX_LENGTH = 64_000;
const MAX_MARKS_IN_A_PARAGRAPH = 1500;
const MAX_LIST_AND_QUOTE_MARKS = 1500;
const MAX_NESTING = 20;

const INLINE_MARK = /[*_~[\]]/g;
const LIST_OR_QUOTE_MARK = /[ \t]*(?:>|[-+*](?=\s)|\d{1,9}[.)](?=\s))/gy;

const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/**
 * Parsing time is quadratic in the inline marks per paragraph and in the items per list: 30 kB of brackets
 * would block the window for seconds. Ordinary text is far below these limits.
 */
export function isCheapToParse(text: string): boolean {
  if (text.length > MAX_LENGTH) return false;
  let inlineWork = 0;
  for (const paragraph of text.split(/\n[ \t\r]*\n/)) inlineWork += countMatches(paragraph, INLINE_MARK) ** 2;
  let blockMarks = 0;
  for (const line of text.split(/[\r\n]/)) {
    const depth = countMatches(line, LIST_OR_QUOTE_MARK);
    if (depth > MAX_NESTING) return false;
    blockMarks += depth;
  }
  return inlineWork <= MAX_MARKS_IN_A_PARAGRAPH ** 2 && blockMarks <= MAX_LIST_AND_QUOTE_MARKS;
}
