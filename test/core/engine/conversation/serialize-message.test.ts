import { expect, test } from 'vitest';
import { formatJsonLine } from '../../../../core/engine/conversation/export-formats.ts';
import type { Message } from '../../../../core/engine/conversation/types.ts';

const BLOCKS = [
  { type: 'text', text: 'a', cut: 3 },
  { type: 'reasoning', text: 'b' },
  { type: 'tool-call', callId: 'c', name: 'bash', text: '{}' },
  { type: 'attachment', mediaType: 'image/png', text: 'a.png' },
  { type: 'other', name: 'audio', text: '{}' },
];

test.each([
  { kind: 'user', time: 1 },
  { kind: 'context', time: 1, source: 'plugin' },
  { kind: 'assistant', time: 1, state: 'complete', model: 'm', usage: { inputTokens: 1, outputTokens: 2 } },
  { kind: 'tool-result', time: 1, callId: 'c', name: 'bash', isError: false },
  { kind: 'compaction', time: 1 },
  { kind: 'turn-end', time: 1, outcome: 'aborted' },
  { kind: 'damage', time: null },
])('a $kind message has its public keys in order, and no internal ones', (fields) => {
  const expected = { cursor: '0.1.1.1', ...fields, blocks: BLOCKS };
  const message = { ...expected, internal: 1, blocks: BLOCKS.map((block) => ({ ...block, internal: 1 })) };
  expect(formatJsonLine(message as Message, { inDatabase: false })).toBe(`${JSON.stringify(expected)}\n`);
  expect(formatJsonLine(message as Message, { inDatabase: true })).toBe(
    `${JSON.stringify({ ...expected, inDatabase: true })}\n`,
  );
});
