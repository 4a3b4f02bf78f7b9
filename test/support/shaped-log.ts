/** Seeded v0 logs shaped like the published incidents. The size and speed targets are stated for these. */
import { statSync } from 'node:fs';
import { generateCode, generateEnglish, generateProse } from './corpus.ts';
import { compressFrame, getLogPath, toLines, writeBackdatedFile, type Row } from './log-file.ts';
import { Random } from './random.ts';

export const SHAPES = {
  small: { turns: 4, steps: 3, tokens: 300, tokensPerFrame: 15, resultChars: 1500 },
  'cold-open': { turns: 50, steps: 9.6, tokens: 900, tokensPerFrame: 21, resultChars: 2500 },
  'tool-heavy': { turns: 60, steps: 8, tokens: 48, tokensPerFrame: 1, resultChars: 30000 },
  incident: { turns: 1813, steps: 3, tokens: 1540, tokensPerFrame: 55, resultChars: 4000 },
};

export type Shape = keyof typeof SHAPES;

export interface ShapeOptions {
  /** Default 1. It also decides the session id, so give each log of a home its own. */
  seed?: number;
  /** Multiplies the number of turns. */
  scale?: number;
  title?: string;
  cwd?: string;
}

export const MODEL = { provider: 'deepseek-official', model: 'deepseek-v4-flash' };
const TURNS_PER_COMPACTION = 20;
const MIN_PACKED_TOKENS = 3;

class ShapedLog {
  readonly frames: Buffer[] = [];
  readonly header: Row;
  rows = 0;
  seq = 0;
  decodedBytes = 0;

  #shape: (typeof SHAPES)[Shape];
  #random: Random;
  #title: string;
  #time = 1_787_000_000_000;
  #unflushed: Row[] = [];
  #surface: number[] = [];

  constructor(shape: Shape, { seed = 1, scale = 1, title = `${shape} ${seed}`, cwd = '/tmp' }: ShapeOptions) {
    this.#shape = SHAPES[shape];
    this.#random = new Random(seed);
    this.#title = title;
    const id = `session-${this.#random.nextUuid()}`;
    this.header = { type: 'session', version: 0, id, createdAt: this.#time, cwd, delegationDepth: 0 };
    this.#unflushed.push(this.header);
    this.#flush();
    for (let turn = 1; turn <= Math.round(this.#shape.turns * scale); turn++) this.#addTurn(turn);
  }

  #flush() {
    const rows = this.#unflushed.splice(0);
    const text = Buffer.from(toLines(rows));
    // A copy, because the result is a view of a much larger buffer.
    this.frames.push(Buffer.from(compressFrame(text)));
    this.rows += rows.length;
    this.decodedBytes += text.length;
  }

  #advanceTime(meanMs: number) {
    this.#time += this.#random.nextAround(meanMs);
  }

  #addEvent(type: string, data: Row, envelope?: Row) {
    this.#time += this.#random.nextBelow(3);
    this.#unflushed.push({ type, seq: this.seq, time: this.#time, data, ...envelope });
    if (envelope?.surfaceOp) this.#surface.push(this.seq);
    return this.seq++;
  }

  /** Tokens arrive in bursts. */
  #nextTokenGap() {
    return this.#random.nextBoolean(0.72)
      ? this.#random.pick([0, 0, 0, 1])
      : this.#random.nextBetween(12, 41);
  }

  #addTurn(turn: number) {
    this.#advanceTime(60_000);
    this.#addEvent('turn/start', { turn });
    if (turn % TURNS_PER_COMPACTION === 0) this.#addCompaction(turn);
    const steps = this.#random.nextAround(this.#shape.steps);
    for (let step = 1; step <= steps; step++) {
      const position = { turn, step };
      this.#addEvent('step/start', position);
      if (step === 1) this.#addPrompt(turn);
      this.#flush();
      const reply = this.#addAnswer(position, step === steps);
      if (reply.type === 'tool-call') this.#runTool(position, reply);
      this.#addEvent('step/end', position);
    }
    this.#addEvent('turn/end', { turn, reason: { kind: 'completed' } });
    this.#flush();
  }

  #addPrompt(turn: number) {
    const random = this.#random;
    const content = [{ type: 'text', text: generateProse(random, random.nextAround(60)).join('') }];
    const message = { content, source: { kind: 'user' }, role: 'user', id: random.nextUuid() };
    const seq = this.#addEvent('user/message', message, { surfaceOp: 'append' });
    if (turn > 1) return;
    this.#addEvent('session/title', { title: this.#title, messageSeqs: [seq], source: { kind: 'fallback' } });
    const header = { config: MODEL, system: generateEnglish(random, 1500).join('') };
    this.#addEvent('request/header', { header, reason: 'initial' });
  }

  /** Streams reasoning, then the closing text or a tool call, and returns that second block. */
  #addAnswer(position: Row, isLast: boolean): Row {
    const random = this.#random;
    this.#advanceTime(900);
    const outputTokens = random.nextAround(this.#shape.tokens);
    const reasoningTokens = generateProse(random, Math.ceil(outputTokens * 0.6));
    const replyTokens = (isLast ? generateProse : generateCode)(random, Math.ceil(outputTokens * 0.4));
    const tokens = isLast
      ? replyTokens
      : ['{"command":"', ...replyTokens.map((t) => JSON.stringify(t).slice(1, -1)), '"}'];
    const reply = isLast
      ? { type: 'text', text: tokens.join('') }
      : { type: 'tool-call', id: `call_00_${random.nextHex(24)}`, name: 'bash', arguments: tokens.join('') };
    const content = [{ type: 'reasoning', text: reasoningTokens.join('') }, reply];

    const first = this.seq;
    this.#streamBlock(position, 0, content[0]!, reasoningTokens);
    this.#streamBlock(position, 1, reply, tokens);
    const inputTokens = random.nextAround(800);
    const cacheReadTokens = random.nextAround(50_000);
    const usage = { inputTokens, outputTokens, cacheReadTokens, reasoningTokens: reasoningTokens.length };
    content.forEach((block, index) => this.#addChunk(position, { type: 'block-end', index, block }));
    this.#addChunk(position, { type: 'usage', usage });
    this.#addChunk(position, { type: 'finish', reason: { kind: isLast ? 'stop' : 'tool-calls' } });

    const message = {
      role: 'assistant',
      content,
      source: { kind: 'model', ...MODEL },
      id: random.nextUuid(),
    };
    const sourceEventSeqs = Array.from({ length: this.seq - first }, (_, k) => first + k);
    this.#addEvent(
      'assistant/message',
      { ...position, message, usage },
      { sourceEventSeqs, surfaceOp: 'append' },
    );
    return reply;
  }

  #addChunk(position: Row, chunk: Row) {
    this.#addEvent('assistant/chunk', { ...position, chunk });
  }

  #streamBlock(position: Row, index: number, { type, id, name }: Row, tokens: string[]) {
    const isCall = type === 'tool-call';
    this.#addChunk(position, { type: 'block-start', index, blockType: type });
    for (let from = 0; from < tokens.length;) {
      const run = tokens.slice(from, from + this.#random.nextAround(this.#shape.tokensPerFrame));
      from += run.length;
      if (run.length >= MIN_PACKED_TOKENS) {
        const dt = run.slice(1).map(() => this.#nextTokenGap());
        const time0 = this.#time + this.#nextTokenGap();
        const data = { ...position, index, dt, ...(isCall ? { id, name, args: run } : { texts: run }) };
        this.#unflushed.push({ type: `${type}-chunks`, seq0: this.seq, time0, data });
        this.seq += run.length;
        this.#time = dt.reduce((time, gap) => time + gap, time0);
      } else {
        for (const token of run) {
          this.#time += this.#nextTokenGap();
          const payload = isCall ? { id, name, argumentsDelta: token } : { text: token };
          this.#addChunk(position, { type: `${type}-delta`, index, ...payload });
        }
      }
      this.#flush();
    }
  }

  #runTool(position: Row, { id: callId, name, arguments: input }: Row) {
    const random = this.#random;
    const call = this.#addEvent('tool/call', { ...position, callId, name, arguments: input });
    this.#flush();
    this.#advanceTime(1500);
    const text = generateCode(random, random.nextAround(this.#shape.resultChars / 3.4)).join('');
    const result = {
      type: 'tool-result',
      toolCallId: callId,
      content: [{ type: 'text', text }],
      isError: false,
    };
    const message = {
      source: { kind: 'tool', callId },
      content: [result],
      role: 'user',
      id: random.nextUuid(),
    };
    this.#addEvent('tool/result', { ...position, message }, { sourceEventSeqs: [call], surfaceOp: 'append' });
  }

  #addCompaction(turn: number) {
    const compactionId = this.#random.nextUuid();
    const shadowedSeqs = this.#surface.splice(0);
    const shadowedRange = { start: shadowedSeqs[0], end: shadowedSeqs.at(-1) };
    const summary = [{ type: 'text', text: generateEnglish(this.#random, 600).join('') }];
    const record = { compactionId, summary, shadowedRange, shadowedSeqs, shadowedTokenCount: 1000, ...MODEL };
    const compactionSeqs = [
      this.#addEvent('compaction/start', { compactionId, turn }),
      this.#addEvent('compaction/summary', record),
    ];
    const source = { kind: 'plugin', plugin: 'compact', compactionId };
    this.#addEvent(
      'user/message',
      { content: summary, source, role: 'user', id: this.#random.nextUuid() },
      {
        sourceEventSeqs: [...compactionSeqs, ...shadowedSeqs],
        surfaceOp: { op: 'replace', ...shadowedRange },
      },
    );
    this.#addEvent('compaction/end', { compactionId, turn });
  }
}

/** Writes one log into `home`, already past the live window. */
export function makeLog(home: string, shape: Shape = 'small', options: ShapeOptions = {}) {
  const { header, frames, rows, seq: events, decodedBytes } = new ShapedLog(shape, options);
  const path = getLogPath(home, header);
  writeBackdatedFile(path, Buffer.concat(frames));
  return {
    path,
    id: header.id as string,
    frames: frames.length,
    rows,
    events,
    decodedBytes,
    bytes: statSync(path).size,
  };
}
