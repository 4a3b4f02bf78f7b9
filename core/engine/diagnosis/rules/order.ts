/** Emits rows in seq order, each seq once, and reports duplicates, overlaps, collisions and gaps. */
import { MiB } from '../../../base/bytes/limits.ts';
import { LogError } from '../../../base/errors/failure.ts';
import type { FindingCollector } from '../model/finding-collector.ts';
import { defineFinding, type FindingDefinition } from '../model/finding-definitions.ts';
import { type EventRow, isEventRow, type Row, splitIntoEventRows } from '../model/row.ts';
import type { PushRow, Rule, Stage, StageFactory } from '../model/rule.ts';
import { moveRowToBranch } from '../model/branches.ts';
import { getCloserRank, type SeqConflictResolver } from '../model/seq-conflict-resolver.ts';

export const DUPLICATE_ROWS = defineFinding({
  kind: 'duplicate-rows',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Rows were written twice',
  description: { en: 'Some entries were written twice.', 'zh-CN': '有些记录被重复写入。' },
});

const PACKED_OVERLAP = defineFinding({
  kind: 'packed-overlap',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A packed row repeats fragments that are already written',
  description: {
    en: 'Some fragments of a reply were written twice.',
    'zh-CN': '某条回复的部分碎片被重复写入。',
  },
});

const OUT_OF_ORDER = defineFinding({
  kind: 'out-of-order',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Rows are not in the order of their seqs',
  description: { en: 'Some entries are stored in the wrong order.', 'zh-CN': '有些记录的存放顺序不对。' },
});

const CLOSER_COLLISION = defineFinding({
  kind: 'closer-collision',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A second DSH closed a turn that was still running',
  description: {
    en: 'A second DSH closed a turn that the first was still writing.',
    'zh-CN': '一轮对话还在写入时，另一个 DSH 将它提前结束了。',
  },
});

const END_SEED_COLLISION = defineFinding({
  kind: 'end-seed-collision',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A second DSH resumed the session while it was open',
  description: {
    en: 'A second DSH opened this session while the first still had it.',
    'zh-CN': '会话还在使用时，另一个 DSH 也打开了它。',
  },
});

const TWO_WRITERS = defineFinding({
  kind: 'two-writers',
  severity: 'damage',
  defectClass: 'invalid-events',
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'Different events have the same seq, and the later ones must follow the earlier ones',
  description: {
    en: 'Two copies of DSH each continued the conversation in a different way.',
    'zh-CN': '两个 DSH 各自续写了不同的对话内容。',
  },
});

const MAX_EARLY_BYTES = 32 * MiB;
/** The approximate memory overhead of a parsed event. */
const ROW_BYTES = 400;

/** A seq is repeated or descends. The log must be read again with a `SeqConflictResolver`. */
export class SeqOrderError extends Error {}

const createOrderCheck: StageFactory = ({ collector }, next) => {
  let expectedSeq = 0;
  return {
    push(row) {
      if (row.seq < expectedSeq)
        throw new SeqOrderError(`Line ${row.line} has seq ${row.seq}, expected at least ${expectedSeq}`);
      collector.recordSeqGap(row, expectedSeq);
      expectedSeq = row.seq + row.count;
      next(row);
    },
  };
};

const createStage: StageFactory = (context, next, options) =>
  context.conflictResolver
    ? new OrderStage(context.conflictResolver, context.collector, next)
    : createOrderCheck(context, next, options);

class OrderStage implements Stage {
  readonly #resolver: SeqConflictResolver;
  readonly #collector: FindingCollector;
  readonly #next: PushRow;
  /** Rows that were read before their predecessors, by seq. */
  readonly #earlyRows = new Map<number, Row>();
  /** Seqs that only a dropped closer claimed. */
  readonly #abandonedSeqs = new Set<number>();
  #earlyBytes = 0;
  #rowIndex = 0;
  #expectedSeq = 0;
  #lastCollider: EventRow | undefined;
  #firstEarly: Row | undefined;
  #hasConflict = false;

  constructor(resolver: SeqConflictResolver, collector: FindingCollector, next: PushRow) {
    this.#resolver = resolver;
    this.#collector = collector;
    this.#next = next;
  }

  readonly push = (row: Row): void => {
    const branch = this.#resolver.findBranch(this.#rowIndex);
    if (branch?.firstRow === this.#rowIndex) {
      this.#reportFinding(row, TWO_WRITERS);
      this.#collector.hasSecondWriter = this.#collector.needsRebuild = true;
    }
    if (branch) moveRowToBranch(row, branch);
    const correctedSeq = this.#resolver.misnumbered.get(this.#rowIndex++);
    const collider = this.#lastCollider;
    this.#lastCollider = undefined;
    if (correctedSeq !== undefined) {
      this.#reportFinding(row, OUT_OF_ORDER);
      Object.assign(row, { seq: correctedSeq, changed: true });
      this.#admitRow(row);
    } else if (this.#resolver.hasConflict(row)) this.#resolveConflict(row);
    else if (collider && isEventRow(row) && continuesClosers(collider, row)) {
      this.#abandonedSeqs.add(row.seq);
      this.#lastCollider = row;
      this.#flushEarlyRows();
    } else this.#admitRow(row);
  };

  readonly end = (): void => {
    for (const row of [...this.#earlyRows.values()].sort((a, b) => a.seq - b.seq)) this.#emitRow(row);
    // With a seq conflict, an early row is a consequence of that conflict.
    if (this.#firstEarly && !this.#hasConflict) this.#collector.addFindingAt(this.#firstEarly, OUT_OF_ORDER);
  };

  #resolveConflict(row: Row): void {
    this.#hasConflict = true;
    const events = splitIntoEventRows(row);
    const loser = events.find((event) => !this.#resolver.winsConflict(event));
    if (loser && getCloserRank(loser) >= 0) {
      const isAlone = loser.type === 'session/end-seed' && !this.#collector.hasFinding(CLOSER_COLLISION);
      this.#reportFinding(row, isAlone ? END_SEED_COLLISION : CLOSER_COLLISION);
      this.#lastCollider = loser;
      return;
    }
    if (loser)
      return void this.#collector.addFindingAt(row, TWO_WRITERS, { remedy: 'quarantine', loss: 'file' });

    const newEvents = events.filter(({ seq }) => seq >= this.#expectedSeq && !this.#earlyRows.has(seq));
    // Both writers may have ended the step in the same millisecond.
    if (newEvents.length === 0 && row.type === 'step/end' && this.#collector.hasFinding(CLOSER_COLLISION))
      return;
    if (newEvents.length < events.length)
      this.#reportFinding(row, newEvents.length > 0 ? PACKED_OVERLAP : DUPLICATE_ROWS);
    // Early rows are buffered as single events, so that a later duplicate matches each seq.
    const isIntact = newEvents.length === events.length && row.seq === this.#findNextSeq();
    for (const admittedRow of isIntact ? [row] : newEvents) this.#admitRow(admittedRow);
  }

  #admitRow(row: Row): void {
    if (row.seq <= this.#findNextSeq()) {
      this.#emitRow(row);
      return this.#flushEarlyRows();
    }
    if (!this.#collector.hasSecondWriter) this.#firstEarly ??= row;
    this.#earlyRows.set(row.seq, row);
    this.#earlyBytes += estimateRowBytes(row);
    if (this.#earlyBytes > MAX_EARLY_BYTES) {
      throw new LogError(
        'over-limit',
        `more than the limit of ${MAX_EARLY_BYTES / MiB} MiB of rows is out of order`,
      );
    }
  }

  #flushEarlyRows(): void {
    for (let row; this.#earlyRows.size > 0 && (row = this.#earlyRows.get(this.#findNextSeq()));) {
      this.#earlyRows.delete(row.seq);
      this.#earlyBytes -= estimateRowBytes(row);
      this.#emitRow(row);
    }
  }

  #emitRow(row: Row): void {
    if (row.seq < this.#expectedSeq) return;
    this.#collector.recordSeqGap(row, this.#expectedSeq);
    this.#expectedSeq = row.seq + row.count;
    this.#next(row);
  }

  /** Returns the next seq that any remaining row has. */
  #findNextSeq(): number {
    let seq = this.#resolver.findNextClaimedSeq(this.#expectedSeq);
    while (this.#abandonedSeqs.has(seq)) seq = this.#resolver.findNextClaimedSeq(seq + 1);
    return seq;
  }

  #reportFinding(row: Row, definition: FindingDefinition): void {
    this.#collector.addFinding(definition, {
      place: { line: row.line, expectedSeq: this.#expectedSeq, actualSeq: row.seq },
    });
  }
}

const estimateRowBytes = ({ start, end }: Row): number => end - start + ROW_BYTES;

/** Whether `row` continues a second DSH's closers past the last seq that the first DSH wrote. */
const continuesClosers = (collider: EventRow, row: EventRow): boolean =>
  row.seq === collider.seq + 1 &&
  getCloserRank(row) >= Math.max(getCloserRank(collider), 0) &&
  (row.type !== collider.type || row.type === 'tool/result');

export const orderRule = {
  findings: [DUPLICATE_ROWS, PACKED_OVERLAP, OUT_OF_ORDER, CLOSER_COLLISION, END_SEED_COLLISION, TWO_WRITERS],
  phase: 'order',
  createStage,
} satisfies Rule;
