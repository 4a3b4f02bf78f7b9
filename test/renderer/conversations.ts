import { type Row, writeLog } from '../support/log-file.ts';
import { createToolMessage, createTextBlocks } from '../support/rich/session-writer.ts';
import { MODEL } from '../support/shaped-log.ts';

export interface Exchange {
  prompt: string;
  reasoning?: string;
  tool?: { name: string; arguments: string; result: string };
  reply: string;
  /** The log ends while this reply is being streamed. */
  unfinished?: boolean;
}

const START_TIME = 1_787_000_000_000;

/** Writes a v0 log with exactly the given `exchanges`. */
export function writeConversation(
  home: string,
  id: string,
  title: string,
  exchanges: Exchange[],
  cwd = '/work/app',
) {
  const events: Row[] = [];
  const emitEvent = (type: string, data: Row, envelope?: Row) =>
    events.push({ type, seq: events.length, time: START_TIME + events.length * 4000, data, ...envelope }) - 1;
  const append = { surfaceOp: 'append' };

  exchanges.forEach(({ prompt, reasoning, tool, reply, unfinished }, index) => {
    const turn = index + 1;
    const position = { turn, step: 1 };
    const thinking = reasoning ? [{ type: 'reasoning', text: reasoning }] : [];
    const emitReply = (content: Row[]) => {
      const message = {
        role: 'assistant',
        content,
        source: { kind: 'model', ...MODEL },
        id: `a-${events.length}`,
      };
      emitEvent('assistant/message', { ...position, message }, append);
    };

    emitEvent('turn/start', { turn });
    emitEvent('step/start', { ...position });
    const question = {
      content: createTextBlocks(prompt),
      source: { kind: 'user' },
      role: 'user',
      id: `u-${turn}`,
    };
    const promptSeq = emitEvent('user/message', question, append);
    if (turn === 1)
      emitEvent('session/title', { title, messageSeqs: [promptSeq], source: { kind: 'fallback' } });
    if (tool) {
      const { result, ...call } = tool;
      const callId = `call-${turn}`;
      emitReply([...thinking.splice(0), { type: 'tool-call', id: callId, ...call }]);
      const callSeq = emitEvent('tool/call', { ...position, callId, ...call });
      const message = createToolMessage(`t-${turn}`, callId, result, false);
      emitEvent('tool/result', { ...position, message }, { ...append, sourceEventSeqs: [callSeq] });
      emitEvent('step/end', { ...position });
      position.step++;
      emitEvent('step/start', { ...position });
    }
    if (unfinished) {
      emitEvent('assistant/chunk', {
        ...position,
        chunk: { type: 'block-start', index: 0, blockType: 'text' },
      });
      emitEvent('assistant/chunk', { ...position, chunk: { type: 'text-delta', index: 0, text: reply } });
      return;
    }
    emitReply([...thinking, ...createTextBlocks(reply)]);
    emitEvent('step/end', { ...position });
    emitEvent('turn/end', { turn, reason: { kind: 'completed' } });
  });
  const header = { type: 'session', version: 0, id, createdAt: START_TIME, cwd, delegationDepth: 0 };
  return writeLog(home, [header, ...events], { rowsPerFrame: 40 });
}
