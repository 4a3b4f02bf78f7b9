/** Rejects rows whose message text cannot contain a query, without parsing them. It has no false negatives. */

/** Characters that JSON may escape or surround with whitespace, or that decoding may have replaced. */
const UNSTABLE_CHARACTERS = /["\\/:,[\]{}\p{Cc}\p{Cs}\ufffd]/u;
/** Any character may be stored as `\uXXXX`. ESC is exempt, because colored tool output is full of it. */
const UNICODE_ESCAPE = /\\u(?!001b)/;
/** Rows whose text is joined from several strings: reply fragments, and the name and arguments of a command. */
const SPLIT_TEXT_ROW = /"(?:assistant\\?\/(?:chunk|attempt)|seq0|command\\?\/run)"/;

export class Prefilter {
  /** The longest part of the query that a row stores verbatim, unless it has a `UNICODE_ESCAPE`. */
  readonly #anchor: RegExp;

  constructor(query: string) {
    const anchor = query.split(UNSTABLE_CHARACTERS).reduce((a, b) => (b.length > a.length ? b : a));
    this.#anchor = new RegExp(RegExp.escape(anchor), 'iu');
  }

  /** `line` is a row that holds a whole message. */
  mayMatchMessage(line: Buffer): boolean {
    return this.#mayContainAnchor(line.toString());
  }

  /** `lines` are rows of any type. */
  mayMatchRows(lines: Buffer): boolean {
    const text = lines.toString();
    return SPLIT_TEXT_ROW.test(text) || this.#mayContainAnchor(text);
  }

  #mayContainAnchor(text: string): boolean {
    return this.#anchor.test(text) || UNICODE_ESCAPE.test(text);
  }
}
