export { getNestingDepth, isMarkdownBlock } from '../../engine/conversation/message-traits.ts';
