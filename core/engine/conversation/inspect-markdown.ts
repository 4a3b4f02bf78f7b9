/**
 * Decides whether Markdown from a log can be embedded in an export unchanged. The analysis is conservative: text
 * counts as code only where CommonMark, GFM and their math extensions all agree.
 */

/**
 * - `inert`: safe at the top level of a document
 * - `needs-container`: safe in a block quote, which confines its headings and unclosed blocks
 * - `active`: may contain HTML, an image, a link definition or a link with a scheme other than `http(s)`
 */
export type MarkdownSafety = 'inert' | 'needs-container' | 'active';

const OPENING_FENCE = /^( *)((?:[-*+]|\d{1,9}[.)]) )?(`{3,}(?=[^`]*$)|~{3,})/;
const BARE_FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*$/;
/** A fence or math block at the start of a line, possibly in a list item or block quote. */
const POSSIBLE_BLOCK_OPENER = /^[\s>*+.)\d-]*(?:```|~~~|\$\$)/;
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)/;
const TOP_HEADING = /^ {0,3}#{1,2}(?:[ \t]|$)/;
const HEADING_UNDERLINE = /^ {0,3}(?:=+|-+)[ \t]*$/;
const TABLE_DELIMITER_ROW = /^(?=[^\n]*-)(?=[^\n]*[|:])[ \t>|:-]+$/m;
/** An `http(s)` URL or a relative path, without a title. */
const SAFE_DESTINATION = /\]\((?:https?:\/\/|(?!\/\/|[^/()]*[:&]))[^\s`$()<>[\]\\]*\)/g;
const SAFE_AUTOLINK = /<https?:\/\/[^\s`$<>[\]|]*>/g;
const ACTIVE_MARKUP = /<[a-z/!?]|!\[|\][(:]/i;
const CODE_SPAN = /(?<![`\\])(`{1,3})(?!`)(.{1,1000}?)(?<!`)\1(?!`)/g;
const CODE_PLACEHOLDER = '\u2063';
/** An unpaired backtick, possible inline math, or a span that starts inside a URL or link destination. */
const UNCERTAIN_SPAN = /[`$]|(?::\/\/|www\.|\]\()(?:[^\s\u2063]{0,2000}\u2063|\S{2000})/i;

const containsActiveMarkup = (text: string): boolean =>
  ACTIVE_MARKUP.test(text.replace(SAFE_DESTINATION, ']').replace(SAFE_AUTOLINK, ' '));

const isBlank = (line = ''): boolean => !/[^ \t]/.test(line);

export function inspectMarkdown(text: string): MarkdownSafety {
  const proseLines = removeCodeBlocks(text.split('\n'));
  if (!proseLines) return containsActiveMarkup(text) ? 'active' : 'needs-container';
  const prose = proseLines.join('\n');
  if (containsActiveMarkup(prose) && containsActiveMarkup(removeCodeSpans(prose))) return 'active';
  const hasTopHeading = proseLines.some(
    (line, index) =>
      TOP_HEADING.test(line) || (HEADING_UNDERLINE.test(line) && !isBlank(proseLines[index - 1])),
  );
  return hasTopHeading ? 'needs-container' : 'inert';
}

/** Returns the lines outside code blocks, or undefined if the extent of a block is uncertain. */
function removeCodeBlocks(lines: readonly string[]): string[] | undefined {
  const proseLines: string[] = [];
  let hasList = false;
  let mayBeInParagraph = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    // In a list, the same indentation can be a paragraph of an item.
    if (!hasList && !mayBeInParagraph && line.startsWith('    ')) continue;
    hasList ||= LIST_ITEM.test(line);
    const [, indent = '', marker = '', fence] = OPENING_FENCE.exec(line) ?? [];
    if (fence === undefined) {
      if (POSSIBLE_BLOCK_OPENER.test(line)) return undefined;
      proseLines.push(line);
      mayBeInParagraph = !isBlank(line);
      continue;
    }
    // A deeply indented fence, or one after a list number, may be a continuation of the preceding paragraph.
    if (mayBeInParagraph && (indent.length >= 4 || /\d/.test(marker))) return undefined;
    const closingIndex = findClosingFence(lines, index, ' '.repeat(indent.length + marker.length), fence);
    if (closingIndex === undefined) return undefined;
    proseLines.push('');
    mayBeInParagraph = false;
    index = closingIndex;
  }
  return proseLines;
}

/** Returns undefined if the block is unclosed, or if a line might end it or its list item early. */
function findClosingFence(
  lines: readonly string[],
  openingIndex: number,
  indent: string,
  fence: string,
): number | undefined {
  for (let index = openingIndex + 1; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (!isBlank(line) && !line.startsWith(indent)) return undefined;
    if (BARE_FENCE.exec(line)?.[1]?.startsWith(fence))
      return line.startsWith(indent + fence) ? index : undefined;
  }
  return undefined;
}

/** Returns `prose` unchanged if renderers might disagree on where some code span starts or ends. */
function removeCodeSpans(prose: string): string {
  const hasTable = TABLE_DELIMITER_ROW.test(prose);
  const remainder = prose.replace(CODE_SPAN, (span) =>
    hasTable && span.includes('|') ? span : CODE_PLACEHOLDER,
  );
  return UNCERTAIN_SPAN.test(remainder) ? prose : remainder;
}
