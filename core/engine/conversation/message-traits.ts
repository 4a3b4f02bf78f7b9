// The renderer loads this module through core/app/protocol, so it must not import Node built-ins.
import type { Block, Message } from './types.ts';

/** Whether the block is Markdown written by the model. All other text is literal, including prompts. */
export const isMarkdownBlock = ({ kind }: Message, { type }: Block): boolean =>
  (kind === 'assistant' || kind === 'compaction') && (type === 'text' || type === 'reasoning');

/** 0 for a top-level message, 1 for a call made by `run_code`, and 2 for a call made by another sub-call. */
export function getNestingDepth(message: Message): number {
  if (!('subCallId' in message)) return 0;
  return message.parentCallId === message.rootCallId ? 1 : 2;
}
