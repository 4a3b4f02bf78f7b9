import { parseLines, readFrames, readRows, type Row } from '../log-file.ts';
import type { Random } from '../random.ts';
import { getFirstSeq, isPacked, mapSeqs } from '../seqs.ts';

/**
 * What a correct repair achieves, in both releases:
 * - `healthy`: DSH opens it as it is, so it is not touched
 * - `whole`: DSH gets the complete conversation
 * - `partial`: some data is lost; DSH opens the rest
 * - `quarantine`: nothing is recoverable
 */
export type Expectation = 'healthy' | 'whole' | 'partial' | 'quarantine';

/** A kind acts at one or more levels. All kinds finish one level before any starts the next. */
export interface DamageKind {
  expect: Expectation;
  /** Where it differs in a v3 log. */
  expectInV3?: Expectation;
  /** The only format version that it applies to. */
  onlyVersion?: 0 | 3;
  /** Valid when written, but refused by some release. */
  compat?: boolean;
  rows?: (log: DamageTarget) => void;
  /** `texts` and `frames` hold one entry for each of `log.batches`. */
  text?: (texts: string[], log: DamageTarget) => void;
  frames?: (frames: Buffer[], log: DamageTarget, texts: string[]) => void;
  file?: (bytes: Buffer) => Buffer;
  /** Returns the log's new path if it moves it. */
  directory?: (path: string, log: DamageTarget) => string | undefined;
}

export const hasType = (type: string) => (batch: Row[]) => batch.some((row) => row.type === type);
export const hasTypePrefix = (type: string) => (batch: Row[]) => batch[0]!.type === type;

const STARTS_A_FLUSH = new Set(['turn/start', 'assistant/message', 'tool/result']);

/** A migration writes all events in one frame. A live session flushes whenever it has to wait. */
function splitIntoFlushes([header, ...events]: Row[]) {
  const batches = [[header!]];
  for (const [index, event] of events.entries()) {
    if (index === 0 || STARTS_A_FLUSH.has(event.type)) batches.push([]);
    batches.at(-1)!.push(event);
  }
  return batches;
}

/** The log being damaged. */
export class DamageTarget {
  /** The rows of each frame; the first holds the header. */
  readonly batches: Row[][];
  readonly header: Row;
  #random?: Random;
  #chosenBatches = new Set<Row[]>();

  constructor(path: string, random?: Random) {
    const batches = readFrames(path).map((frame) => parseLines(frame.toString()));
    this.header = batches[0]![0]!;
    this.batches = this.header.version < 2 ? batches : splitIntoFlushes(readRows(path));
    this.#random = random;
  }

  findRows(type: string) {
    return this.batches.flat().filter((row) => row.type === type);
  }

  /** The index of a frame that passes `test` and that no other kind has chosen: the middle one, or by seed. */
  choose(test: (batch: Row[], index: number) => boolean) {
    const isCandidate = (index: number) =>
      index > 0 && !this.#chosenBatches.has(this.batches[index]!) && test(this.batches[index]!, index);
    const found = [...this.batches.keys()].filter(isCandidate);
    if (found.length === 0)
      throw new Error(
        `None of the ${this.batches.length} frames of ${this.header.id} suits this damage; use another seed.`,
      );
    const index = this.#random?.pick(found) ?? found[(found.length - 1) >> 1]!;
    this.#chosenBatches.add(this.batches[index]!);
    return index;
  }

  /** A frame written while the model was answering. */
  chooseMidAnswer() {
    return this.choose(
      this.header.version < 2 ? (batch) => batch.every(isPacked) : hasTypePrefix('assistant/message'),
    );
  }

  /** Adds an event as if it had always been there. */
  insertBefore(row: Row, type: string, data: Row) {
    const { seq, time } = row;
    for (const other of this.batches.slice(1).flat()) mapSeqs(other, (old) => (old < seq ? old : old + 1));
    const batch = this.batches.find((candidate) => candidate.includes(row))!;
    batch.splice(batch.indexOf(row), 0, { type, seq, time, data });
  }

  /** A second process appends `events` before frame `index`, and the first process continues with the same seqs. */
  collide(index: number, events: Row[]) {
    const next = this.batches[index]![0]!;
    const time = next.time ?? next.time0;
    const batch = events.map(({ type, ...rest }, k) => ({ type, seq: getFirstSeq(next) + k, time, ...rest }));
    this.#chosenBatches.add(batch);
    this.batches.splice(index, 0, batch);
  }
}
