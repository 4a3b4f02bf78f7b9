import type { Row } from '../log-file.ts';
import type { Random } from '../random.ts';
import { MODEL } from '../shaped-log.ts';
import { SessionState } from './session-state.ts';
import { generateEdgeCaseText } from './text.ts';

const NOT_STARTED =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.';

export const createTextBlocks = (text: string) => [{ type: 'text', text }];

export function createToolMessage(id: string, callId: string, text: string, isError: boolean, version = 0) {
  const result = { toolCallId: callId, content: createTextBlocks(text), isError };
  const body =
    version < 4
      ? { content: [{ type: 'tool-result', ...result }], role: 'user' }
      : { ...result, role: 'tool' };
  return { source: { kind: 'tool', callId }, ...body, id };
}

/** The v4 `source.kind` of DSH's own plugins. */
const V4_SOURCE_KINDS: Record<string, string> = {
  compact: 'compact-checkpoint',
  'dsh-session-title-llm': 'dsh-session-title-llm',
  '@deepseek-ai/dsh-system-prompt': 'system-prompt',
};

/** Appends events to a session, among them every kind that refers to an earlier seq. */
export class SessionWriter {
  readonly events: Row[] = [];
  readonly state: SessionState;
  readonly version: number;
  readonly sessionId: string;
  readonly random: Random;

  constructor(rows: Row[], random: Random) {
    this.state = new SessionState(rows);
    this.version = rows[0]!.version;
    this.sessionId = rows[0]!.id;
    this.random = random;
  }

  createPluginSource(plugin: string): Row {
    return this.version < 4
      ? { kind: 'plugin', plugin }
      : { kind: V4_SOURCE_KINDS[plugin] ?? `plugin:${plugin}` };
  }

  /** Clocks sometimes step back. */
  tick() {
    const { random, state } = this;
    return (state.time += random.nextBoolean(0.03)
      ? -random.nextBetween(1, 20)
      : random.pick([0, 0, 1, 2, 30, 400]));
  }

  emit(type: string, data: Row, envelope?: Row, time = this.tick()): number {
    const event = { type, seq: this.state.nextSeq, time, data, ...envelope };
    this.events.push(event);
    this.state.apply(event);
    return event.seq;
  }

  generateText(words: number) {
    return generateEdgeCaseText(this.random, this.random.nextAround(words));
  }

  addUserMessage(
    source: Row,
    envelope: Row = { surfaceOp: 'append' },
    content: Row[] = createTextBlocks(this.generateText(10)),
  ) {
    this.emit('user/message', { content, source, role: 'user', id: this.random.nextUuid() }, envelope);
  }

  addTitle() {
    const title = `Title ${this.random.nextHex(4)} 会话 🚀`;
    const cited = { messageSeqs: [this.random.pick(this.state.prompts).seq], source: { kind: 'fallback' } };
    this.emit('session/title', {
      title,
      ...(this.random.nextBoolean(0.2) ? { messageSeqs: [], source: { kind: 'user' } } : cited),
    });
  }

  /** Its prompt quotes a seq as text. */
  addTitleRequest() {
    const { seq, data } = this.random.pick(this.state.prompts);
    const quoted = JSON.stringify([{ seq, text: data.content[0].text }]);
    const content = createTextBlocks(
      `Generate the session title from this JSON array of human messages:\n${quoted}`,
    );
    const source = this.createPluginSource('dsh-session-title-llm');
    this.emit('session/title-llm-request', {
      titleProvider: 'session-title-first-prompt-llm',
      messageSeqs: [seq],
      route: MODEL,
      system: 'Give it a title.',
      messages: [{ content, source, role: 'user', id: this.random.nextUuid() }],
      maxTokens: 64,
    });
  }

  #createReplaceOp(start: number, end: number) {
    return this.version < 3 ? { op: 'replace', start, end } : { op: 'replace', startSeq: start, endSeq: end };
  }

  /** Summarises the context up to some prompt. After an earlier summary, the range starts above its end. */
  compact(sourceCommandId?: string) {
    const { random, state } = this;
    const nodes = state.surface.filter((node) => node.type !== 'system/message');
    const boundaries = [...nodes.keys()].filter(
      (index) => index > 0 && nodes[index]!.type === 'user/message',
    );
    const shadowedSeqs = nodes.slice(0, random.pick([...boundaries, nodes.length])).map((node) => node.seq);
    const shadowedRange = { start: shadowedSeqs[0], end: shadowedSeqs.at(-1) };
    const owner = { compactionId: random.nextUuid(), ...(sourceCommandId && { sourceCommandId }) };
    const compactionData = { ...owner, turn: state.turnIsOpen ? state.turn : null };
    const summary = createTextBlocks(this.generateText(20));

    const started = this.emit('compaction/start', compactionData);
    const record = { ...owner, summary, shadowedRange, shadowedSeqs, shadowedTokenCount: 50, ...MODEL };
    const summarised = this.emit('compaction/summary', record);
    const sourceEventSeqs = [started, summarised, ...shadowedSeqs];
    const surfaceOp = this.#createReplaceOp(shadowedRange.start, shadowedRange.end);
    this.addUserMessage(
      { ...this.createPluginSource('compact'), ...owner },
      { sourceEventSeqs, surfaceOp },
      summary,
    );
    this.emit('compaction/end', compactionData);
    return summarised;
  }

  compactCommand() {
    const commandId = `cmd-${this.random.nextHex(8)}`;
    this.emit('command/run', { commandId, name: 'compact', args: '', source: { kind: 'user' } });
    const sourceEventSeq = this.compact(commandId);
    this.emit('command/done', { commandId, kind: 'success', text: 'Compacted.', sourceEventSeq });
  }

  /** Shortens one earlier tool result, if there is one. */
  prune() {
    const results = this.state.surface.filter((node) => node.type === 'tool/result');
    if (results.length === 0) return;
    const { seq, data } = structuredClone(this.random.pick(results));
    (this.version < 4 ? data.message.content[0] : data.message).content = createTextBlocks('(pruned)');
    this.emit('compaction/prune', {
      shadowedRange: { start: seq, end: seq },
      shadowedSeqs: [seq],
      shadowedTokenCount: 5,
    });
    this.emit('tool/result', data, { sourceEventSeqs: [seq], surfaceOp: this.#createReplaceOp(seq, seq) });
  }

  /** What DSH appends when it loads a session: closers for a turn that a crash left open, then a marker. */
  resume(marker: Row = {}) {
    const { openStep, turn, turnIsOpen, unanswered, time } = this.state;
    for (const [callId, call] of [...unanswered]) {
      const id = `interrupted-tool-result-${callId}-${this.state.nextSeq}`;
      const [text, error, cited] =
        call === undefined
          ? [NOT_STARTED, { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }, {}]
          : [
              'Interrupted.',
              { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' },
              { sourceEventSeqs: [call] },
            ];
      const data = { ...openStep, message: createToolMessage(id, callId, text, true, this.version), error };
      this.emit('tool/result', data, { surfaceOp: 'append', ...cited }, time);
    }
    if (openStep) this.emit('step/end', openStep, {}, time);
    if (turnIsOpen) this.emit('turn/end', { turn, reason: { kind: 'interrupted' } }, {}, time);
    this.emit('session/end-seed', marker);
  }
}
