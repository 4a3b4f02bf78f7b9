/** Decides, for each seq that several rows claim, which row is the right one. */
import { crc32 } from 'node:zlib';
import { toObject } from '../../../base/bytes/json.ts';
import { LogError } from '../../../base/errors/failure.ts';
import { findFirstRangeEndingAfter, type SeqRange } from './ranges.ts';
import { type Branch, findBranchRanges, type BranchRange, moveRowToBranch, type SeqRun } from './branches.ts';
import { CHUNK, type EventRow, getEventMessage, type Row, splitIntoEventRows } from './row.ts';

const MAX_RUNS = 100_000;

interface ConflictRange extends SeqRange {
  /** For each seq, the fingerprint of an event that is not a closer, or 0. */
  readonly fingerprints: Uint32Array;
}

/** Closers: the events that DSH writes, in this order, when it resumes a session that it considers crashed. */
const CLOSERS: readonly ((row: EventRow) => boolean)[] = [
  ({ type, event }) =>
    type === 'tool/result' && String(getEventMessage(event).id).startsWith('interrupted-tool-result-'),
  ({ type }) => type === 'step/end',
  ({ type, event }) => type === 'turn/end' && toObject(event.data.reason).kind === 'interrupted',
  ({ type, event }) => type === 'session/end-seed' && event.data.inherited !== true,
];
const STEP_END = 1;

/** Returns the event's index in `CLOSERS`, or -1. */
export const getCloserRank = (row: EventRow): number => CLOSERS.findIndex((test) => test(row));

/** Equal for equal events, however they are packed. Never 0. */
function computeFingerprint({ type, event }: EventRow): number {
  const chunk = type === CHUNK && Object.entries(toObject(event.data.chunk)).sort();
  return crc32(JSON.stringify(chunk ? [event.time, chunk] : event)) || 1;
}

export class SeqConflictResolver {
  /** The seqs that some row claims, ascending. */
  claimed: SeqRange[] = [];
  /** By row index, the correct seq of each row whose seq is wrong but whose two neighbours are valid. */
  readonly misnumbered = new Map<number, number>();
  #conflicts: ConflictRange[] = [];
  #branchRanges: readonly BranchRange[] = [];
  readonly #closers = new Map<number, { fingerprint: number; isStepEnd: boolean; time: number }>();

  /** `readAllRows` is called again if any seq has a conflict, and up to twice more if there is a second writer. */
  constructor(readAllRows: () => Iterable<Row>) {
    const branchRanges = findBranchRanges(this.#scanRows(readAllRows));
    if (branchRanges.length === 0) return;
    this.#branchRanges = branchRanges;
    this.#scanRows(() =>
      Iterator.from(readAllRows()).map((row, index) => {
        const branch = this.findBranch(index);
        if (branch) moveRowToBranch(row, branch);
        return row;
      }),
    );
  }

  /** Returns the branch of the row at `rowIndex`, if a second writer wrote it. */
  findBranch(rowIndex: number): Branch | undefined {
    const range = findFirstRangeEndingAfter(this.#branchRanges, rowIndex);
    return range && range.from <= rowIndex ? range.branch : undefined;
  }

  /** Finds the claimed seqs and their conflicts. Returns the runs in file order. */
  #scanRows(readAllRows: () => Iterable<Row>): SeqRun[] {
    this.claimed = [];
    this.misnumbered.clear();
    this.#closers.clear();
    const runs = this.#correctMisnumbered(findSeqRuns(readAllRows()));
    const overlaps: SeqRange[] = [];
    for (const { from, to } of runs.toSorted((a, b) => a.from - b.from)) {
      const covered = this.claimed.at(-1)?.to ?? 0;
      if (from < covered) mergeRange(overlaps, { from, to: Math.min(to, covered) });
      mergeRange(this.claimed, { from, to });
    }
    this.#conflicts = overlaps.map((range) => ({
      ...range,
      fingerprints: new Uint32Array(range.to - range.from),
    }));
    if (overlaps.length === 0) return runs;
    let [rowIndex, runIndex] = [0, 0];
    for (const row of readAllRows()) {
      if (runs[runIndex + 1]?.firstRow === rowIndex) runIndex++;
      if (!this.misnumbered.has(rowIndex) && this.hasConflict(row))
        this.#registerRow(row, rowIndex, runs[runIndex] as SeqRun);
      rowIndex++;
    }
    return runs;
  }

  #registerRow(row: Row, rowIndex: number, run: SeqRun): void {
    for (const event of splitIntoEventRows(row)) {
      if (this.#isClaimedByEarlierRow(event) && !this.winsConflict(event))
        run.divergence ??= { rowIndex, seq: row.seq };
      this.#registerEvent(event);
      run.hasOwnEvents ||= getCloserRank(event) < 0 && !this.winsConflict(event);
    }
  }

  hasConflict({ seq, count }: Row): boolean {
    return (findFirstRangeEndingAfter(this.#conflicts, seq)?.from ?? Infinity) < seq + count;
  }

  /** Whether this event, or a copy of it, is the one to keep under its seq. */
  winsConflict(row: EventRow): boolean {
    const range = findFirstRangeEndingAfter(this.#conflicts, row.seq);
    if (!range || range.from > row.seq) return true;
    return (
      computeFingerprint(row) ===
      (range.fingerprints[row.seq - range.from] || this.#closers.get(row.seq)?.fingerprint)
    );
  }

  /** The first seq from `seq` on that some row claims. */
  findNextClaimedSeq(seq: number): number {
    return Math.max(seq, findFirstRangeEndingAfter(this.claimed, seq)?.from ?? Infinity);
  }

  #isClaimedByEarlierRow({ seq }: EventRow): boolean {
    const range = findFirstRangeEndingAfter(this.#conflicts, seq);
    return Boolean(range?.fingerprints[seq - range.from]) || this.#closers.has(seq);
  }

  #registerEvent(row: EventRow): void {
    const range = findFirstRangeEndingAfter(this.#conflicts, row.seq);
    if (!range || range.from > row.seq) return;
    const rank = getCloserRank(row);
    if (rank < 0) return void (range.fingerprints[row.seq - range.from] ||= computeFingerprint(row));
    // Every step has a `step/end`, so this may be the first writer's. A closer repeats the previous event's time.
    const entry = { fingerprint: computeFingerprint(row), isStepEnd: rank === STEP_END, time: row.time };
    const existing = this.#closers.get(row.seq);
    const isPreferred =
      !existing || (entry.isStepEnd === existing.isStepEnd ? entry.time > existing.time : entry.isStepEnd);
    if (isPreferred) this.#closers.set(row.seq, entry);
  }

  #correctMisnumbered(runs: SeqRun[]): SeqRun[] {
    return runs.map((run, index) => {
      const expectedSeq = runs[index - 1]?.to ?? 0;
      const length = run.to - run.from;
      if (run.rows > 1 || run.from === expectedSeq || runs[index + 1]?.from !== expectedSeq + length)
        return run;
      this.misnumbered.set(run.firstRow, expectedSeq);
      return { ...run, from: expectedSeq, to: expectedSeq + length };
    });
  }
}

function findSeqRuns(rows: Iterable<Row>): SeqRun[] {
  const runs: SeqRun[] = [];
  let index = 0;
  for (const { seq, count } of rows) {
    if (runs.at(-1)?.to !== seq) runs.push({ from: seq, to: seq, firstRow: index, rows: 0 });
    if (runs.length > MAX_RUNS)
      throw new LogError(
        'over-limit',
        `the log has more than the limit of ${MAX_RUNS} discontinuities in its seqs`,
      );
    const run = runs.at(-1) as SeqRun;
    run.to += count;
    run.rows++;
    index++;
  }
  return runs;
}

/** `range` starts no earlier than any of `ranges`. */
function mergeRange(ranges: SeqRange[], range: SeqRange): void {
  const last = ranges.at(-1);
  if (last && range.from <= last.to) last.to = Math.max(last.to, range.to);
  else ranges.push(range);
}
