/* eslint-disable no-control-regex */

/** Terminal control characters and bidirectional overrides. Newline and tab are allowed. */
const CONTROL_CHARACTERS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

const toUnicodeEscape = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const escapeControlCharacters = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(CONTROL_CHARACTERS, toUnicodeEscape);

/** Like `JSON.stringify`, but also escapes `CONTROL_CHARACTERS`, so the result is safe to print. */
export const stringifySafeJson = (value: unknown): string =>
  JSON.stringify(value).replace(CONTROL_CHARACTERS, toUnicodeEscape);
