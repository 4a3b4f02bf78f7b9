/**
 * A home of v4 logs with the proportions of 61 real ones: 40 MB, of which one log is half and most are under 1 MB.
 * After a vacuum their text is 51% replies, 17% tool results, 12% request headers and 9% tool calls.
 */
import { generateCode, generateEnglish, generateProse } from '../../../test/support/corpus.ts';
import {
  compressFrame,
  getLogPath,
  toLines,
  writeBackdatedFile,
  type Row,
} from '../../../test/support/log-file.ts';
import { Random } from '../../../test/support/random.ts';
import { MODEL } from '../../../test/support/shaped-log.ts';

const LOG_COUNT = 61;
const LARGEST_STEP_COUNT = 3800;
const STEPS_PER_TURN = 14;
const TOOL_COUNT = 30;
/** Agents read the same files again. With this share, release 0.1.0 leaves about as much of the home as of the real logs. */
const REPEATED_RESULT_SHARE = 0.5;

function generateTools(random: Random) {
  const describe = (tokenCount: number) => generateEnglish(random, random.nextAround(tokenCount)).join('');
  return Array.from({ length: TOOL_COUNT }, (_, index) => {
    const names = Array.from({ length: random.nextBetween(1, 7) }, (_, position) => `parameter_${position}`);
    const properties = Object.fromEntries(
      names.map((name) => [name, { type: 'string', description: describe(20) }]),
    );
    const parameters = { type: 'object', properties, required: names.slice(0, 1) };
    return { name: `tool_${index}`, description: describe(100), parameters };
  });
}

interface SessionLabels {
  title?: string;
  cwd?: string;
}

class AgentLog {
  readonly frames: Buffer[] = [];
  readonly header: Row;
  #random: Random;
  #tools: Row[];
  #instructions: string;
  #results: string[] = [];
  #title: string | undefined;
  #seq = 0;
  #time = 1_799_000_000_000;
  #unflushed: Row[] = [];

  constructor(random: Random, tools: Row[], stepCount: number, labels: SessionLabels = {}) {
    this.#title = labels.title;
    this.#random = random;
    this.#tools = tools;
    this.#instructions = generateEnglish(random, 2000).join('');
    const id = `session-${random.nextUuid()}`;
    const cwd = labels.cwd ?? `/projects/${random.nextBelow(8)}`;
    this.header = {
      type: 'session',
      version: 4,
      id,
      createdAt: this.#time,
      cwd,
      isSeeded: false,
      delegationDepth: 0,
    };
    this.#unflushed.push(this.header);
    this.#flush();
    for (let turn = 1, remaining = stepCount; remaining > 0; turn++) {
      const steps = Math.min(remaining, random.nextAround(STEPS_PER_TURN));
      this.#addTurn(turn, steps);
      remaining -= steps;
    }
  }

  #flush() {
    this.frames.push(Buffer.from(compressFrame(toLines(this.#unflushed.splice(0)))));
  }

  #addEvent(type: string, data: Row, envelope?: Row) {
    this.#time += this.#random.nextBelow(8);
    this.#unflushed.push({ type, seq: this.#seq, time: this.#time, data, ...envelope });
    return this.#seq++;
  }

  /** Mostly short, sometimes twenty times the mean. */
  #nextSkewed(mean: number) {
    return this.#random.nextAround(mean * (this.#random.nextBoolean(0.06) ? 10 : 0.43));
  }

  #addTurn(turn: number, stepCount: number) {
    const random = this.#random;
    this.#addEvent('turn/start', { turn });
    for (let step = 1; step <= stepCount; step++) {
      const position = { turn, step };
      this.#addEvent('step/start', position);
      if (step === 1) this.#addPrompt(turn);
      this.#flush();
      const reply = this.#addReply(position, step === stepCount);
      if (reply.type === 'tool-call') this.#runTool(position, reply);
      this.#addEvent('step/end', position);
    }
    this.#addEvent('turn/end', { turn, reason: { kind: 'completed' } });
    this.#flush();
    this.#time += random.nextAround(60_000);
  }

  #addPrompt(turn: number) {
    const random = this.#random;
    const prompt = generateProse(random, this.#nextSkewed(200)).join('');
    const content = [this.#instructions, prompt].map((text) => ({ type: 'text', text }));
    const message = { content, source: { kind: 'user' }, role: 'user', id: random.nextUuid() };
    const seq = this.#addEvent('user/message', message, { surfaceOp: 'append' });
    if (turn === 1)
      this.#addEvent('session/title', {
        title: this.#title ?? `Task ${random.nextHex(4)}`,
        messageSeqs: [seq],
        source: { kind: 'fallback' },
      });
    else if (random.nextBoolean(0.1)) return;
    const header = { config: MODEL, tools: this.#tools };
    this.#addEvent('request/header', { header, reason: turn === 1 ? 'initial' : 'resume' });
  }

  /** Returns the reply's second block: the closing text or a tool call. */
  #addReply(position: Row, isLast: boolean): Row {
    const random = this.#random;
    const reasoningTokens = generateProse(random, this.#nextSkewed(220));
    const tokens = isLast
      ? generateProse(random, random.nextAround(300))
      : [
          '{"input":"',
          ...generateCode(random, this.#nextSkewed(340)).map((token) => JSON.stringify(token).slice(1, -1)),
          '"}',
        ];
    const reply = isLast
      ? { type: 'text', text: tokens.join('') }
      : {
          type: 'tool-call',
          id: `call_00_${random.nextHex(24)}`,
          name: random.pick(this.#tools).name,
          arguments: tokens.join(''),
        };
    const content = [{ type: 'reasoning', text: reasoningTokens.join('') }, reply];
    const outputTokens = reasoningTokens.length + tokens.length;
    const usage = {
      inputTokens: random.nextAround(800),
      outputTokens,
      cacheReadTokens: random.nextAround(50_000),
    };
    this.#time += random.nextAround(900);
    const stream = [
      ...this.#streamBlock(0, content[0]!, reasoningTokens),
      ...this.#streamBlock(1, reply, tokens),
      this.#createChunk({ type: 'usage', usage }),
      this.#createChunk({ type: 'finish', reason: { kind: isLast ? 'stop' : 'tool-calls' } }),
    ];
    const message = {
      role: 'assistant',
      content,
      source: { kind: 'model', ...MODEL },
      id: random.nextUuid(),
    };
    this.#addEvent('assistant/message', { ...position, message, usage, stream }, { surfaceOp: 'append' });
    return reply;
  }

  #createChunk(chunk: Row) {
    return { type: 'chunk', time: this.#time, chunk };
  }

  #streamBlock(index: number, block: Row, tokens: string[]) {
    const random = this.#random;
    const { type, id, name } = block;
    const start = this.#createChunk({ type: 'block-start', index, blockType: type });
    const dt = tokens
      .slice(1)
      .map(() => (random.nextBoolean(0.72) ? random.pick([0, 0, 0, 1]) : random.nextBetween(12, 41)));
    const fragments = type === 'tool-call' ? { id, name, args: tokens } : { texts: tokens };
    const record = { type: `${type}-chunks`, time0: this.#time, index, dt, ...fragments };
    this.#time = dt.reduce((time, gap) => time + gap, this.#time);
    return [start, record, this.#createChunk({ type: 'block-end', index, block })];
  }

  #runTool(position: Row, { id: callId, name, arguments: input }: Row) {
    const random = this.#random;
    const call = this.#addEvent('tool/call', { ...position, callId, name, arguments: input });
    this.#flush();
    this.#time += random.nextAround(1500);
    const isRepeated = this.#results.length > 0 && random.nextBoolean(REPEATED_RESULT_SHARE);
    const text = isRepeated
      ? random.pick(this.#results.slice(-30))
      : generateCode(random, this.#nextSkewed(700)).join('');
    this.#results.push(text);
    const content = [{ type: 'text', text }];
    const source = { kind: 'tool', callId };
    const message = {
      role: 'tool',
      source,
      toolCallId: callId,
      content,
      isError: false,
      id: random.nextUuid(),
    };
    this.#addEvent('tool/result', { ...position, message }, { sourceEventSeqs: [call], surfaceOp: 'append' });
  }
}

export function makeAgentLog(home: string, seed: number, stepCount: number, labels: SessionLabels) {
  const random = new Random(seed);
  const { header, frames } = new AgentLog(random, generateTools(random), stepCount, labels);
  writeBackdatedFile(getLogPath(home, header), Buffer.concat(frames));
}

export function makeAgentHome(home: string, seed: number, scale: number) {
  const random = new Random(seed);
  const tools = generateTools(random);
  for (let rank = 0; rank < LOG_COUNT; rank++) {
    // The sizes of the others follow Zipf's law, and their sum equals the largest.
    const stepCount = Math.ceil(scale * LARGEST_STEP_COUNT * (rank === 0 ? 1 : 0.27 / (rank + 1)));
    const { header, frames } = new AgentLog(random, tools, stepCount);
    writeBackdatedFile(getLogPath(home, header), Buffer.concat(frames));
  }
}
