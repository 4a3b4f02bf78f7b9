/**
 * Small valid logs with every edge case that DSH writes: forks, compaction, pruning, titles in mid-stream,
 * commands, retries, cancels, crashes, interleaved blocks, any row grouping, blank first tokens, split emoji.
 */
import { appendRows, readRows, writeLog, type Row, type WriteOptions } from './log-file.ts';
import { Random } from './random.ts';
import { packRows } from './rich/packing.ts';
import { SessionWriter } from './rich/session-writer.ts';
import { writeTurn, type Ending } from './rich/turn.ts';
import { getLastTime } from './seqs.ts';

/** The seed determines each omitted option. */
export interface TurnsOptions {
  /** In a fork, those after the inherited ones. */
  turns?: number;
  /** Mean length of a block. Default 30. */
  words?: number;
  /** A crash interrupts the last turn. */
  unfinished?: boolean;
  /** `[first, last]` pairs in `sourceEventSeqs`. Default false: DSH 0.1.0 refuses them. */
  ranges?: boolean;
  /** Adds the events of `rich/extended-events.ts`. Default: true in v4 only. */
  extendedEvents?: boolean;
}

export interface RichOptions extends TurnsOptions, WriteOptions {
  /** Default 0. */
  version?: 0 | 1 | 2 | 3 | 4;
  fork?: boolean;
  cwd?: string;
}

const ENDINGS: Ending[] = [
  'completed',
  'completed',
  'completed',
  'completed',
  'cancelled',
  'failed',
  'crashed',
];

/** Discards the first values, which xorshift makes similar for consecutive seeds. */
function createRandom(seed: number) {
  const random = new Random(seed);
  random.nextHex(8);
  return random;
}

function writeTurns(log: SessionWriter, options: TurnsOptions) {
  const { random } = log;
  const {
    turns = random.nextBetween(2, 5),
    unfinished = random.nextBoolean(0.25),
    words = 30,
    ranges = false,
    extendedEvents = log.version >= 4,
  } = options;
  for (let remaining = turns; remaining > 0; remaining--) {
    const ending = remaining === 1 && unfinished ? 'crashed' : random.pick(ENDINGS);
    writeTurn(log, { ending, words, ranges, extendedEvents });
    if (ending === 'crashed' && (remaining > 1 || !unfinished)) log.resume();
  }
}

/** The header and every row of a log. */
export function generateRichRows(seed: number, options: RichOptions = {}): Row[] {
  const random = createRandom(seed);
  const { version = 0, cwd = '/work/项目 one', fork = random.nextBoolean(0.3) } = options;
  const id = `session-${random.nextUuid()}`;
  const header: Row = { type: 'session', version, id, createdAt: 1_787_000_000_000, cwd, delegationDepth: 0 };
  if (version >= 2) header.isSeeded = fork;

  const log = new SessionWriter([header], random);
  if (fork) {
    writeTurns(log, { ...options, turns: undefined, unfinished: false });
    header.parentSession = `session-${random.nextUuid()}`;
    if (version < 2) header.seedLength = log.state.nextSeq;
    log.resume(version < 2 ? {} : { inherited: true });
  }
  writeTurns(log, options);
  return [header, ...packRows(random, log.events)];
}

/** Writes `generateRichRows` into a home, in frames of any size and sometimes with CRLF line ends. */
export function writeRichLog(home: string, seed: number, options: RichOptions = {}) {
  const rows = generateRichRows(seed, options);
  const random = createRandom(~seed);
  const layout = {
    rowsPerFrame: () => random.nextBetween(1, 6),
    newline: random.nextBoolean(0.1) ? '\r\n' : '\n',
  };
  return { path: writeLog(home, rows, { ...layout, ...options }), id: rows[0]!.id as string, rows };
}

/**
 * Loads a log of any version as DSH would, appends turns that refer back to earlier events, and returns the
 * new rows. One seed adds the same conversation to a log and to its vacuumed copy.
 */
export function continueLog(path: string, seed: number, options: TurnsOptions = {}) {
  const before = readRows(path);
  // Mixed with the time, so that using a seed twice on one log does not repeat ids.
  const random = createRandom(seed ^ getLastTime(before.at(-1)!));
  const log = new SessionWriter(before, random);
  log.resume();
  writeTurns(log, options);
  const rows = packRows(random, log.events);
  appendRows(path, rows);
  return rows;
}
