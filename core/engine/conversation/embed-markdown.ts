/**
 * Embeds log text in a Markdown document without changing it. The text cannot become HTML, load an image, link to
 * an unsafe URL, imitate a message heading or extend into the next message.
 */
import { escapeControlCharacters } from './escape-controls.ts';
import { inspectMarkdown } from './inspect-markdown.ts';

/** One line that starts with a letter and that no renderer would format. */
const PLAIN_LINE = /^\p{L}(?!.*(?: {2}| $))[^\n\t\\`*_[\]<>#|~$&]*$/u;

/** Joins `text` into one line and escapes all formatting. */
export const sanitizeLine = (text: string): string =>
  escapeControlCharacters(text)
    .replace(/[\n\t]/g, ' ')
    .replace(/[\\`*_[\]#|~$&]/g, '\\$&')
    .replaceAll('<', '&lt;');

export function formatCodeBlock(text: string): string {
  let maxRunLength = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) maxRunLength = Math.max(maxRunLength, run.length);
  const fence = '`'.repeat(maxRunLength + 1);
  return `${fence}\n${escapeControlCharacters(text).replace(/\n$/, '')}\n${fence}`;
}

export const formatBlockQuote = (text: string): string => text.replace(/^/gm, '> ').replace(/^> $/gm, '>');

/** Embeds `text` so that it renders exactly as typed. */
export const embedLiteralText = (text: string): string =>
  PLAIN_LINE.test(text) ? escapeControlCharacters(text) : formatCodeBlock(text);

/** Embeds `text` with its formatting if that is safe, and as a code block otherwise. */
export function embedMarkdown(text: string): string {
  const printableText = escapeControlCharacters(text);
  const safety = inspectMarkdown(printableText);
  if (safety === 'active') return formatCodeBlock(text);
  return safety === 'inert' ? printableText : formatBlockQuote(printableText);
}
