import { createTempHome } from './homes.ts';
import { writeLog, type Row, type WriteOptions } from './log-file.ts';

export const HEADER = { type: 'session', version: 0, id: 'one', createdAt: 1, cwd: '/p', delegationDepth: 0 };

/** Builds a small v0 log event by event, for tests about one exact shape. */
export class LogBuilder {
  readonly rows: Row[] = [];
  seq = 0;
  time = 1000;

  addEvent(type: string, data: Row = {}, envelope: Row = {}) {
    this.rows.push({ type, seq: this.seq, time: (this.time += 10), data, ...envelope });
    return this.seq++;
  }

  addChunk(chunk: Row) {
    return this.addEvent('assistant/chunk', { turn: 1, step: 1, chunk });
  }

  addDeltas(...texts: string[]) {
    return texts.map((text) => this.addChunk({ type: 'text-delta', index: 0, text }));
  }

  addUserMessage(source: Row = { kind: 'user' }) {
    const message = { content: [{ type: 'text', text: 'Hello' }], source, role: 'user', id: `u${this.seq}` };
    return this.addEvent('user/message', message, { surfaceOp: 'append' });
  }

  /** A finished turn whose reply comes in enough fragments to be worth joining. */
  addTurn(addToStep: (builder: this) => void = () => {}) {
    this.addEvent('turn/start', { turn: 1 });
    this.addEvent('step/start', { turn: 1, step: 1 });
    this.addUserMessage();
    const tokens = Array.from({ length: 60 }, (_, index) => ` word${index}`);
    const sourceEventSeqs = [
      ...this.addDeltas(...tokens),
      this.addChunk({ type: 'finish', reason: { kind: 'stop' } }),
    ];
    const source = { kind: 'model', provider: 'p', model: 'm' };
    const message = {
      role: 'assistant',
      content: [{ type: 'text', text: tokens.join('') }],
      source,
      id: `a${this.seq}`,
    };
    this.addEvent(
      'assistant/message',
      { turn: 1, step: 1, message },
      { sourceEventSeqs, surfaceOp: 'append' },
    );
    addToStep(this);
    this.addEvent('step/end', { turn: 1, step: 1 });
    this.addEvent('turn/end', { turn: 1, reason: { kind: 'completed' } });
    return this;
  }

  write(header: Row = {}, options: WriteOptions = {}) {
    const home = createTempHome();
    return {
      home,
      path: writeLog(home, [{ ...HEADER, ...header }, ...this.rows], { rowsPerFrame: 1, ...options }),
    };
  }
}
