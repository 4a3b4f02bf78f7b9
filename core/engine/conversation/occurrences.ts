/** Finds a query in the text of one block, as it is stored and as it is displayed. */

export interface Occurrence {
  readonly start: number;
  readonly end: number;
}

/** Replaces each character of Markdown syntax, so that offsets are preserved. */
const MASK = '\0';

/** Each group pair is a delimiter and its content. Lengths are bounded to keep the search linear. */
const MARKUP = new RegExp(
  [
    /^[ \t]*(?<fence>```|~~~)[^]*?(?:^[ \t]*\k<fence>|(?![^]))/,
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`{1,2})(?<code>[^`\n]{1,500})\k<ticks>/,
    /(?<mark>\*{1,3}|~~)(?=[^\s*])(?<emphasized>.{1,500}?)(?<=\S)\k<mark>/,
    /(?<!\w)(?<underscores>_{1,3})(?=[^\s_])(?<underscored>.{1,500}?)(?<=\S)\k<underscores>(?!\w)/,
    /\[(?<label>[^[\]\n]{1,500})\]\([^\s()]{0,500}\)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

function maskMarkup(text: string): string {
  return text.replace(MARKUP, (match: string, ...rest: unknown[]) => {
    const groups = rest.at(-1) as Partial<Record<string, string>>;
    if (groups.fence) return match;
    const prefixLength = (groups.ticks ?? groups.mark ?? groups.underscores)?.length ?? 1;
    const content =
      groups.escaped ??
      groups.code ??
      maskMarkup(groups.emphasized ?? groups.underscored ?? groups.label ?? '');
    return (MASK.repeat(prefixLength) + content).padEnd(match.length, MASK);
  });
}

export type OccurrenceFinder = (text: string, isMarkdown: boolean) => Generator<Occurrence, void>;

/** Matches are case-insensitive and never overlap. In Markdown they may span emphasis, inline code and links. */
export function createOccurrenceFinder(query: string): OccurrenceFinder {
  const literalPattern = new RegExp(RegExp.escape(query), 'giu');
  const characters = Array.from(query.replaceAll(MASK, '\ufffd'), (character) => RegExp.escape(character));
  const maskedPattern = new RegExp(characters.join('\\x00*'), 'giu');

  return function* iterateOccurrences(text, isMarkdown) {
    const maskedText = isMarkdown ? maskMarkup(text) : text;
    let literal = findNext(literalPattern, text, 0);
    let masked = maskedText === text ? undefined : findNext(maskedPattern, maskedText, 0);
    for (;;) {
      const next = literal && (!masked || literal.start <= masked.start) ? literal : masked;
      if (!next) return;
      yield next;
      if (literal && literal.start < next.end) literal = findNext(literalPattern, text, next.end);
      if (masked && masked.start < next.end) masked = findNext(maskedPattern, maskedText, next.end);
    }
  };
}

function findNext(pattern: RegExp, text: string, offset: number): Occurrence | undefined {
  pattern.lastIndex = offset;
  const match = pattern.exec(text);
  return match ? { start: match.index, end: pattern.lastIndex } : undefined;
}
