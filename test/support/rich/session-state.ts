import type { Row } from '../log-file.ts';
import { countEvents, getFirstSeq, getLastTime } from '../seqs.ts';

/** The part of a loaded session's state that determines which events may be appended. */
export class SessionState {
  nextSeq = 0;
  time: number;
  turn = 0;
  turnIsOpen = false;
  openStep?: { turn: number; step: number };
  /** The model's context, in order. */
  readonly surface: Row[] = [];
  readonly prompts: Row[] = [];
  /** By call id: the seq of its `tool/call`, if it got that far. */
  readonly unanswered = new Map<string, number | undefined>();

  constructor([header, ...rows]: Row[]) {
    this.time = header!.createdAt;
    for (const row of rows) this.apply(row);
  }

  apply(row: Row) {
    const { type, data, surfaceOp } = row;
    this.nextSeq = getFirstSeq(row) + countEvents(row);
    this.time = getLastTime(row);
    if (surfaceOp) this.#applyToSurface(row);

    if (type === 'turn/start' || type === 'turn/end')
      [this.turn, this.turnIsOpen] = [data.turn, type === 'turn/start'];
    if (type === 'step/start' || type === 'step/end')
      this.openStep = type === 'step/start' ? data : undefined;
    if (type === 'user/message' && data.source.kind === 'user') this.prompts.push(row);
    if (type === 'tool/call') this.unanswered.set(data.callId, row.seq);
    if (type === 'tool/result') this.unanswered.delete(data.message.source.callId);
    if (type === 'assistant/message') {
      for (const block of data.message.content)
        if (block.type === 'tool-call') this.unanswered.set(block.id, undefined);
    }
  }

  #applyToSurface(row: Row) {
    if (row.surfaceOp === 'append') return void this.surface.push(row);
    const { startSeq, endSeq, start = startSeq, end = endSeq } = row.surfaceOp;
    const [from, to] = [start, end].map((seq) => this.surface.findIndex((node) => node.seq === seq));
    this.surface.splice(from!, to! - from! + 1, row);
  }
}
