import { appendRows, readRows } from './log-file.ts';
import { Random } from './random.ts';
import { createTextBlocks, SessionWriter } from './rich/session-writer.ts';

/** More than the text of one frame of a vacuumed log. */
const PROMPT_CHARACTERS = 3_150_000;

/** Appends a turn that makes a vacuum start a new frame, so that the next vacuum is incremental. It stores in about 1 kB. */
export function appendLongPrompt(path: string) {
  const rows = readRows(path);
  const log = new SessionWriter(rows, new Random(rows.length));
  log.resume();
  const turn = log.state.turn + 1;
  log.emit('turn/start', { turn });
  log.emit('step/start', { turn, step: 1 });
  log.addUserMessage({ kind: 'user' }, undefined, createTextBlocks('x'.repeat(PROMPT_CHARACTERS)));
  log.emit('step/end', { turn, step: 1 });
  log.emit('turn/end', { turn, reason: { kind: 'completed' } });
  appendRows(path, log.events);
}
