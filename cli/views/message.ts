import { escapeControlCharacters } from '../../core/engine/conversation/escape-controls.ts';
import {
  formatMessageHeading,
  formatBlockLabel,
  listSessionMarks,
} from '../../core/engine/conversation/message-labels.ts';
import { getNestingDepth } from '../../core/engine/conversation/message-traits.ts';
import { splitsSurrogatePair } from '../../core/engine/conversation/truncate-message.ts';
import type { Block, Message, SessionMarks } from '../../core/engine/conversation/types.ts';
import { sanitizeTerminalText } from '../terminal/text.ts';

const COLLAPSED_LENGTH = 100;

const COLLAPSED_KINDS: readonly Message['kind'][] = ['context', 'tool-result', 'sub-result', 'compaction'];

/** Returns an empty string for an ordinary session. */
export function formatSessionMarks(marks: SessionMarks): string {
  const lines = listSessionMarks(marks).map(([label, value]) => `${label}: ${sanitizeTerminalText(value)}\n`);
  return lines.length > 0 ? `${lines.join('')}\n` : '';
}

/**
 * Indents everything but the heading, so that text from the log cannot imitate a heading. A sub-call has one `|`
 * in the first column for each nesting level.
 */
export function formatMessage(message: Message, { full = false }: { readonly full?: boolean }): string {
  const heading = sanitizeTerminalText(formatMessageHeading(message));
  const blocks = message.blocks.map((block) => {
    return `${(full || isMainText(message, block) ? formatExpandedBlock(block) : formatCollapsedBlock(block)).replace(/^(?=.)/gm, '  ')}\n`;
  });
  const margin = '| '.repeat(getNestingDepth(message));
  return `${`${heading}\n${blocks.join('')}`.replace(/^(?=[^])/gm, margin)}\n`;
}

const isMainText = ({ kind }: Message, { type }: Block): boolean =>
  type === 'text' && !COLLAPSED_KINDS.includes(kind);

function formatExpandedBlock(block: Block): string {
  const truncationNote = block.cut
    ? `[${block.cut} more characters; "dsh-vacuum export" prints the full text]`
    : '';
  return [formatBracketedLabel(block), escapeControlCharacters(block.text).trimEnd(), truncationNote]
    .filter(Boolean)
    .join('\n');
}

function formatCollapsedBlock(block: Block): string {
  const { text, cut = 0 } = block;
  const length = Math.min(
    text.length,
    splitsSurrogatePair(text, COLLAPSED_LENGTH) ? COLLAPSED_LENGTH - 1 : COLLAPSED_LENGTH,
  );
  const hiddenLength = text.length + cut - length;
  const suffix = hiddenLength > 0 ? `… (+${hiddenLength})` : '';
  return [formatBracketedLabel(block), sanitizeTerminalText(text.slice(0, length)).trim() + suffix]
    .filter(Boolean)
    .join(' ');
}

function formatBracketedLabel(block: Block): string | undefined {
  const label = formatBlockLabel(block);
  return label && `[${sanitizeTerminalText(label)}]`;
}
