import type { Row } from '../log-file.ts';
import type { Random } from '../random.ts';
import { generateEdgeCaseText, splitIntoTokens, generateStreamedText } from './text.ts';

function createProseBlock(random: Random, type: string, index: number, words: number) {
  const tokens = generateStreamedText(random, words);
  return {
    block: { type, text: tokens.join('') },
    deltas: tokens.map((text): Row => ({ type: `${type}-delta`, index, text })),
  };
}

function createToolBlock(random: Random, index: number, words: number) {
  const [id, name] = [`call_${random.nextHex(10)}`, random.pick(['bash', 'read', '搜索'])];
  const input = JSON.stringify({ command: generateEdgeCaseText(random, random.nextAround(words / 2)) });
  // Providers differ: some repeat the call's name and id in every delta.
  const later = random.pick([{ id, name }, { id, name }, { id }, { id: '' }, { id, name: '' }]);
  const deltas = ['', ...splitIntoTokens(random, input)].map((argumentsDelta, deltaIndex): Row => ({
    type: 'tool-call-delta',
    index,
    ...(deltaIndex ? later : { id, name }),
    argumentsDelta,
  }));
  return { block: { type: 'tool-call', id, name, arguments: input }, deltas };
}

/** Takes a few chunks at a time from any block that has begun. */
function interleaveChunks(random: Random, queues: Row[][]) {
  const chunks = queues.map((queue) => queue.shift()!);
  for (let open = queues; open.length > 0; open = open.filter((queue) => queue.length > 0)) {
    chunks.push(...random.pick(open).splice(0, random.nextBetween(1, 9)));
  }
  return chunks;
}

/** A complete answer: its blocks, and the chunks that stream them, up to and including `finish`. */
export function planAnswer(random: Random, { calls, words }: { calls: number; words: number }) {
  const kinds = random.pick([
    ['reasoning', 'text'],
    ['reasoning', 'text'],
    ['text'],
    ['text', 'reasoning', 'text'],
  ]);
  const parts = [
    ...kinds.map((kind, index) => createProseBlock(random, kind, index, words)),
    ...Array.from({ length: calls }, (_, k) => createToolBlock(random, kinds.length + k, words)),
  ];
  const content: Row[] = parts.map(({ block }) => block);
  const ends = content.map((block, index) => ({ type: 'block-end', index, block }));
  const endsLate = random.nextBoolean(0.6);
  const queues = parts.map(({ block, deltas }, index): Row[] => [
    { type: 'block-start', index, blockType: block.type },
    ...deltas,
    ...(endsLate ? [] : [ends[index]!]),
  ]);
  const body = random.nextBoolean(0.25) ? interleaveChunks(random, queues) : queues.flat();
  const usage = {
    inputTokens: random.nextAround(900),
    outputTokens: body.length,
    cacheReadTokens: random.nextAround(9000),
  };
  const finish = { type: 'finish', reason: { kind: calls > 0 ? 'tool-calls' : 'stop' } };
  return {
    content,
    usage,
    chunks: [...body, ...(endsLate ? ends : []), { type: 'usage', usage }, finish] as Row[],
  };
}

/** The start of an answer, ending on a delta. */
export function truncateChunks(random: Random, chunks: Row[]) {
  const deltas = [...chunks.keys()].filter((deltaIndex) => chunks[deltaIndex]!.type.endsWith('-delta'));
  return chunks.slice(0, random.pick(deltas) + 1);
}

/** What DSH keeps of a cancelled answer: the text and reasoning that are not blank. */
export function getRetainedBlocks(chunks: Row[]) {
  const blocks: Row[] = [];
  for (const { type, index, blockType, text } of chunks) {
    if (type === 'block-start') blocks[index] = { type: blockType, text: '' };
    else if (text !== undefined) blocks[index]!.text += text;
  }
  return blocks.filter(({ text }) => text.trim() !== '');
}
