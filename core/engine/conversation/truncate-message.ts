import type { Block, Message } from './types.ts';

/** Limit for one message on a page: about 50,000 tokens. Exports have no limit. */
export const MAX_MESSAGE_CHARACTERS = 200_000;
const MAX_BLOCKS = 500;

/** Whether `offset` is between the two halves of a surrogate pair in `text`. */
export const splitsSurrogatePair = (text: string, offset: number): boolean =>
  (text.codePointAt(offset - 1) ?? 0) > 0xffff;

/** Truncates the longest blocks to a common length, so that long reasoning does not displace the answer. */
export function truncateMessage(message: Message): Message {
  const retainedBlocks = message.blocks.slice(0, MAX_BLOCKS);
  const droppedLength = message.blocks.slice(MAX_BLOCKS).reduce((sum, { text }) => sum + text.length, 0);
  const maxBlockLength = computeMaxBlockLength(retainedBlocks.map(({ text }) => text.length));
  const blocks = retainedBlocks.map((block): Block => {
    if (block.text.length <= maxBlockLength) return block;
    const text = block.text.slice(
      0,
      splitsSurrogatePair(block.text, maxBlockLength) ? maxBlockLength - 1 : maxBlockLength,
    );
    return { ...block, text, cut: block.text.length - text.length };
  });
  if (droppedLength > 0) blocks.push({ type: 'text', text: '', cut: droppedLength });
  return { ...message, blocks };
}

function computeMaxBlockLength(lengths: number[]): number {
  let remainingLength = MAX_MESSAGE_CHARACTERS;
  for (const [index, length] of lengths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(remainingLength / (lengths.length - index));
    if (length > share) return share;
    remainingLength -= length;
  }
  return Infinity;
}
