import {
  formatMessageHeading,
  IN_DATABASE_WARNING,
  formatBlockLabel,
  formatUtcTime,
  listSessionMarks,
} from './message-labels.ts';
import type { Block, ExportFormat, Message, SessionHeader, SessionMarks } from './types.ts';
import { stringifySafeJson } from './escape-controls.ts';
import {
  embedLiteralText,
  embedMarkdown,
  formatBlockQuote,
  formatCodeBlock,
  sanitizeLine,
} from './embed-markdown.ts';
import { getNestingDepth, isMarkdownBlock } from './message-traits.ts';
import { serializeMessage } from './serialize-message.ts';

interface Formatter {
  /** Undefined if the format has no header. Computing one takes an extra pass over an uncached log. */
  formatHeader?(header: SessionHeader): string;
  formatMessage(message: Message, marks: SessionMarks): string;
}

const joinParagraphs = (parts: readonly (string | undefined)[]): string =>
  parts.map((part) => (part ? `${part}\n\n` : '')).join('');

function formatMarkdownHeader(header: SessionHeader): string {
  const { id, title, cwd, createdAt, inDatabase } = header;
  const metadata = {
    Session: id,
    Folder: cwd,
    Started: createdAt === null ? undefined : formatUtcTime(createdAt),
  };
  const list = [...Object.entries(metadata), ...listSessionMarks(header)].flatMap(([name, value]) =>
    value ? [`- ${name}: ${sanitizeLine(value)}`] : [],
  );
  const warning = inDatabase ? `**Warning:** ${IN_DATABASE_WARNING}` : undefined;
  return joinParagraphs([`# ${sanitizeLine(title || id)}`, warning, list.join('\n')]);
}

function embedBlockText(message: Message, block: Block): string {
  if (isMarkdownBlock(message, block)) return embedMarkdown(block.text);
  const isSentence = block.type === 'text' && (message.kind === 'user' || message.kind === 'deliverables');
  return isSentence ? embedLiteralText(block.text) : formatCodeBlock(block.text);
}

/** Ends a list or block quote that the previous block left open, which could otherwise absorb the next block. */
const BLOCK_SEPARATOR = '***\n\n';

function formatMarkdownBlock(message: Message, block: Block, index: number): string {
  const label = formatBlockLabel(block);
  const body = block.text && embedBlockText(message, block);
  const parts = joinParagraphs([label && `**${sanitizeLine(label.trim())}**`, body]);
  if (block.type === 'reasoning') return `${formatBlockQuote(parts.slice(0, -2))}\n\n`;
  const previousBlock = message.blocks[index - 1];
  const followsMarkdown = previousBlock?.type === 'text' && isMarkdownBlock(message, previousBlock);
  return followsMarkdown && !label ? BLOCK_SEPARATOR + parts : parts;
}

/** A sub-call gets a deeper heading, which nests it under the reply that called `run_code`. */
function formatMarkdownMessage(message: Message): string {
  const heading = `${'#'.repeat(2 + getNestingDepth(message))} ${sanitizeLine(formatMessageHeading(message))}`;
  return `${heading}\n\n${message.blocks.map((block, index) => formatMarkdownBlock(message, block, index)).join('')}`;
}

export const formatJsonLine = (message: Message, marks: SessionMarks): string =>
  `${stringifySafeJson(serializeMessage(message, marks))}\n`;

export const EXPORT_FORMATS: Record<ExportFormat, Formatter> = {
  md: { formatHeader: formatMarkdownHeader, formatMessage: formatMarkdownMessage },
  jsonl: { formatMessage: formatJsonLine },
};
