import type { Row } from '../log-file.ts';
import { MODEL } from '../shaped-log.ts';
import { truncateChunks, getRetainedBlocks, planAnswer } from './answer.ts';
import { writeNestedCalls, writeStepEvents, writeSystemPrompt } from './extended-events.ts';
import { toStream } from './packing.ts';
import { createToolMessage, type SessionWriter } from './session-writer.ts';

export type Ending = 'completed' | 'cancelled' | 'failed' | 'crashed';

export interface TurnOptions {
  ending: Ending;
  /** Mean length of a block. */
  words: number;
  /** Cite chunks as `[first, last]` pairs. */
  ranges: boolean;
  extendedEvents: boolean;
}

const FAILURE = { message: 'Server overloaded', code: 'SERVER', status: 503 };
const FAILED_FINISH = { type: 'finish', reason: { kind: 'error', failure: FAILURE } };

function toRanges(seqs: number[]) {
  const runs: number[][] = [];
  for (const seq of seqs) {
    if (runs.at(-1)?.[1] === seq - 1) runs.at(-1)![1] = seq;
    else runs.push([seq, seq]);
  }
  return runs.map(([first, last]) => (first === last ? first : [first, last]));
}

/** One request to the model. Without `outcome` it leaves no message. */
function writeAttempt(log: SessionWriter, chunks: Row[], { ranges }: TurnOptions, outcome?: Row) {
  const { random } = log;
  const position = log.state.openStep!;
  const { content, ...details } = outcome ?? {};
  const message = { role: 'assistant', content, source: { kind: 'model', ...MODEL }, id: random.nextUuid() };

  if (log.version >= 2) {
    const stream = toStream(
      random,
      chunks.map((chunk) => ({ time: log.tick(), data: { chunk } })),
    );
    if (outcome)
      log.emit('assistant/message', { ...position, message, ...details, stream }, { surfaceOp: 'append' });
    else log.emit('assistant/attempt', { ...position, stream });
    return;
  }
  const seqs = chunks.map((chunk) => {
    if (random.nextBoolean(0.004)) log.addTitle();
    return log.emit('assistant/chunk', { ...position, chunk });
  });
  const envelope = { sourceEventSeqs: ranges ? toRanges(seqs) : seqs, surfaceOp: 'append' };
  if (outcome) log.emit('assistant/message', { ...position, message, ...details }, envelope);
}

function planPartialAnswer(log: SessionWriter, { words }: TurnOptions) {
  return truncateChunks(log.random, planAnswer(log.random, { calls: log.random.nextBelow(2), words }).chunks);
}

/** Some failures report usage, and some end on a delta. */
function writeFailedAttempt(log: SessionWriter, options: TurnOptions) {
  const usage = { type: 'usage', usage: { inputTokens: 70, outputTokens: 7 } };
  const tail = log.random.pick([[], [FAILED_FINISH], [usage, FAILED_FINISH]]);
  writeAttempt(log, [...planPartialAnswer(log, options), ...tail], options);
}

function writeRetries(log: SessionWriter, options: TurnOptions) {
  const chain = { retryId: log.random.nextUuid(), ...log.state.openStep };
  const policy = {
    provider: MODEL.provider,
    mode: 'normal',
    policyKey: 'default',
    maxRetries: 5,
    delayMs: 519.25,
  };
  for (let retry = 1; retry <= 3 && log.random.nextBoolean(0.15); retry++) {
    writeFailedAttempt(log, options);
    log.emit('llm/retry', { ...chain, ...policy, retry, failure: FAILURE });
    log.emit('llm/retry-started', { ...chain, retry });
  }
}

function writeAnswer(log: SessionWriter, calls: number, options: TurnOptions) {
  const { chunks, ...outcome } = planAnswer(log.random, { calls, words: options.words });
  writeAttempt(log, chunks, options, outcome);
  return outcome.content.filter((block) => block.type === 'tool-call');
}

const startTool = (log: SessionWriter, { id, name, arguments: input }: Row) =>
  log.emit('tool/call', { ...log.state.openStep, callId: id, name, arguments: input });

function runTool(log: SessionWriter, call: Row, { extendedEvents }: TurnOptions) {
  const sourceEventSeqs = [startTool(log, call)];
  if (extendedEvents) writeNestedCalls(log, call.id);
  const message = createToolMessage(
    log.random.nextUuid(),
    call.id,
    log.generateText(25),
    log.random.nextBoolean(0.1),
    log.version,
  );
  log.emit('tool/result', { ...log.state.openStep, message }, { sourceEventSeqs, surfaceOp: 'append' });
}

function writePrompt(log: SessionWriter) {
  const { random, state } = log;
  log.addUserMessage({ kind: 'user' });
  if (random.nextBoolean(0.2)) log.addUserMessage(log.createPluginSource('example'));
  if (state.prompts.length === 1) {
    const header = { config: MODEL, ...(log.version < 3 && { system: 'Be brief.' }) };
    log.emit('request/header', { header, reason: 'initial' });
  }
  if (state.prompts.length === 1 || random.nextBoolean(0.3)) log.addTitle();
  if (random.nextBoolean(0.2)) log.addTitleRequest();
}

/** Each writes a turn's last step. Returns the reason for `turn/end`, or undefined if DSH crashed. */
const ENDINGS: Record<Ending, (log: SessionWriter, options: TurnOptions) => Row | undefined> = {
  completed(log, options) {
    writeAnswer(log, 0, options);
    return { kind: 'completed' };
  },
  cancelled(log, options) {
    const chunks = planPartialAnswer(log, options);
    const content = getRetainedBlocks(chunks);
    writeAttempt(log, chunks, options, content.length > 0 ? { content, interrupted: true } : undefined);
    return { kind: 'aborted', reason: { kind: 'user' } };
  },
  failed(log, options) {
    writeFailedAttempt(log, options);
    return { kind: 'error', error: FAILURE };
  },
  crashed(log, options) {
    if (log.random.nextBoolean(0.6)) writeAttempt(log, planPartialAnswer(log, options), options);
    else startTool(log, writeAnswer(log, log.random.nextBetween(1, 2), options)[0]!);
  },
};

export function writeTurn(log: SessionWriter, options: TurnOptions) {
  const { random, state } = log;
  const turn = state.turn + 1;
  const hasContext = state.prompts.length > 0;
  if (hasContext && random.nextBoolean(0.15)) log.compactCommand();
  log.emit('turn/start', { turn });
  if (hasContext && random.nextBoolean(0.3)) log.prune();
  if (hasContext && random.nextBoolean(0.2)) log.compact();

  const steps = random.nextBetween(1, 3);
  for (let step = 1; step <= steps; step++) {
    log.emit('step/start', { turn, step });
    if (options.extendedEvents) writeSystemPrompt(log);
    if (step === 1) writePrompt(log);
    if (options.extendedEvents) writeStepEvents(log);
    writeRetries(log, options);
    if (step === steps) break;
    for (const call of writeAnswer(log, random.nextBetween(1, 2), options)) runTool(log, call, options);
    log.emit('step/end', { turn, step });
  }
  const reason = ENDINGS[options.ending](log, options);
  if (!reason) return;
  log.emit('step/end', { turn, step: steps });
  log.emit('turn/end', { turn, reason });
}
