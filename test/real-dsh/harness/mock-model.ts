/** A mock of DeepSeek's streaming chat endpoint, on loopback. The same prompt always gets the same tokens. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Row } from '../../support/log-file.ts';
import { Random } from '../../support/random.ts';
import { SCRIPTS, type Reply, type Script } from './scripts.ts';
import { samplePassage } from './sample-text.ts';

const SCRIPT_TAG = /^\[(\w+)\] /;

function createToolCallDeltas(random: Random, calls: Reply['calls'] = []) {
  return calls.flatMap(({ name, input }, index) => {
    const opening = {
      id: `call_0${index}_${random.nextHex(7)}`,
      type: 'function',
      function: { name, arguments: '' },
    };
    const pieces = JSON.stringify(input)
      .match(/.{1,4}/gu)!
      .map((piece) => ({ function: { arguments: piece } }));
    return [opening, ...pieces].map((call) => ({ tool_calls: [{ index, ...call }] }));
  });
}

async function sendReply(response: ServerResponse, request: Row, reply: Reply, key: string) {
  if (reply.failure) {
    const { status, message } = reply.failure;
    return response.writeHead(status).end(JSON.stringify({ error: { message } }));
  }
  const random = new Random(crc32(key));
  const { think = random.nextBetween(40, 160), say = random.nextBetween(60, 300), msPerToken = 0.5 } = reply;
  const deltas = [
    { role: 'assistant', reasoning_content: '' },
    ...samplePassage(random, think).map((token) => ({ reasoning_content: token })),
    ...samplePassage(random, say).map((token) => ({ content: token })),
    ...createToolCallDeltas(random, reply.calls),
  ];
  const formatEvent = (choice: Row, usage?: Row) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], usage })}\n\n`;

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  await sleep(random.nextBetween(20, 80));
  for (const delta of deltas) {
    if (response.destroyed) return;
    response.write(formatEvent({ delta }));
    if (random.nextBoolean(1 / 4)) await sleep(4 * msPerToken);
  }
  if (reply.drop) return response.destroy();

  const promptTokens = Math.ceil(JSON.stringify([request.messages, request.tools]).length / 4);
  const usage = {
    prompt_tokens: promptTokens,
    prompt_cache_hit_tokens: Math.floor(promptTokens * 0.8),
    completion_tokens: deltas.length,
    completion_tokens_details: { reasoning_tokens: think },
  };
  response.write(formatEvent({ delta: {}, finish_reason: reply.calls ? 'tool_calls' : 'stop' }, usage));
  response.end('data: [DONE]\n\n');
}

export async function startMockModel() {
  /** By session id: the `messages` of each request, except title requests. */
  const requests = new Map<string, Row[][]>();
  const turns = new Map<string, { prompt: string; replies: Reply[] }>();

  function takeNextReply(sessionId: string, messages: Row[]): [Reply, string] {
    const tagged = messages.findLast(({ role, content }) => role === 'user' && SCRIPT_TAG.test(content));
    // A compaction may have removed the prompt from the request.
    const prompt: string = tagged?.content ?? turns.get(sessionId)?.prompt ?? '[chat] ';
    if (turns.get(sessionId)?.prompt !== prompt) {
      turns.set(sessionId, { prompt, replies: [...(SCRIPTS[SCRIPT_TAG.exec(prompt)![1] as Script] ?? [])] });
    }
    const { replies } = turns.get(sessionId)!;
    const key = `${prompt} ${replies.length}`;
    return [replies.shift() ?? {}, key];
  }

  const server = createServer(async (incoming, response) => {
    if (!incoming.url!.endsWith('/chat/completions')) return response.writeHead(404).end();
    const request = (await json(incoming)) as Row;
    const { messages } = request;
    const isTitleRequest = request.thinking?.type === 'disabled';
    if (isTitleRequest) return sendReply(response, request, { think: 0, say: 7 }, messages.at(-1).content);

    const sessionId = incoming.headers['x-deepseek-harness-session-id'] as string;
    requests.set(sessionId, [...(requests.get(sessionId) ?? []), messages]);
    const isSummaryRequest = incoming.headers['x-deepseek-harness-compact'];
    if (isSummaryRequest)
      return sendReply(response, request, { think: 40, say: 80 }, `summary ${messages.length}`);
    return sendReply(response, request, ...takeNextReply(sessionId, messages));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}
