/** Compaction and pruning replace a span of the model's context. A repair reduces the span to its surviving events. */
import { isDeepStrictEqual } from 'node:util';
import { isObject, toObject } from '../../../base/bytes/json.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import type { DiagnosisContext } from '../model/context.ts';
import {
  type EventRow,
  isEventRow,
  isSkippedByDsh,
  moveRowToStep,
  type Row,
  updateEventData,
} from '../model/row.ts';
import type { PushRow, Rule, Stage, StageFactory } from '../model/rule.ts';
import { expandCitations } from '../model/seq-allocator.ts';
import { computeResultDigest } from '../model/tool-results.ts';

/** What a pruned tool result must share with the one it replaces. */
interface ResultIdentity {
  readonly turn: number | undefined;
  readonly step: number | undefined;
  readonly fingerprint: number;
}

/** Whether the event declares the span that the next event replaces, and that span's token count. */
export const announcesSpan = ({ type }: Row): boolean =>
  type === 'compaction/summary' || type === 'compaction/prune';

/** Runs after `references`, so `sourceEventSeqs` already holds new seqs. */
const createStage: StageFactory = (context, next) => new ReplacementStage(context, next);

class ReplacementStage implements Stage {
  readonly #context: DiagnosisContext;
  readonly #next: PushRow;
  readonly #nodes: readonly number[];
  /** The tool results in the context, by new seq. */
  readonly #results = new Map<number, ResultIdentity>();
  /** The span that the previous event announced. DSH's token meter requires the replacement to match it. */
  #announced: number[] | undefined;
  #announcerSeq = -1;
  /** The new seq of the system message that starts the context. Only another system message may replace it. */
  #headSeq: number | undefined;

  constructor(context: DiagnosisContext, next: PushRow) {
    this.#context = context;
    this.#next = next;
    this.#nodes = context.output.validator.surface.nodes;
  }

  readonly push = (row: Row): void => {
    const announced =
      row.seq === this.#announcerSeq + 1 || row.type === 'tool/result' ? this.#announced : undefined;
    this.#announced = undefined;
    if (!isEventRow(row) || isSkippedByDsh(row)) return this.#next(row);
    if (announcesSpan(row)) {
      if (!this.#repairAnnouncement(row)) return this.#context.collector.reportDiscardedRow(row);
    } else if (isObject(row.event.surfaceOp) && !this.#repairReplacement(row, announced)) return;
    this.#next(row);
    if (row.type === 'system/message' && this.#nodes[0] === this.#context.output.count - 1)
      this.#headSeq = this.#nodes[0];
    if (row.type !== 'tool/result') return;
    this.#results.set(this.#context.output.count - 1, {
      turn: row.turn,
      step: row.step,
      fingerprint: computeResultDigest(row.event),
    });
  };

  #repairAnnouncement(row: EventRow): boolean {
    const { output } = this.#context;
    const { shadowedRange, shadowedSeqs } = row.event.data;
    const { start, end } = toObject(shadowedRange);
    const listed = (Array.isArray(shadowedSeqs) ? shadowedSeqs : []).flatMap(
      (seq) => output.getNewSeq(seq) ?? [],
    );
    const span = this.#findSpan(start, end, listed, row.type === 'compaction/summary');
    if (!span) return false;
    const range = { start: span[0], end: span.at(-1) };
    const isValid =
      isDeepStrictEqual(span, listed) &&
      listed.length === (shadowedSeqs as unknown[]).length &&
      isDeepStrictEqual(range, { start: output.getNewSeq(start), end: output.getNewSeq(end) });
    if (!isValid) this.#context.reportIrregularity(row, `${row.type} does not list what it replaces`);
    if (!isValid || output.hasRenumbered) updateEventData(row, { shadowedRange: range, shadowedSeqs: span });
    this.#announced = span;
    this.#announcerSeq = row.seq;
    return true;
  }

  /** False if the event is dropped. */
  #repairReplacement(row: EventRow, announced: number[] | undefined): boolean {
    const { collector, format, output } = this.#context;
    const { event, type } = row;
    const [startKey, endKey] = format.replaceKeys;
    const { [startKey]: start, [endKey]: end } = toObject(event.surfaceOp);
    const cited = expandCitations(event.sourceEventSeqs ?? []);
    const isHeadUpdate = type === 'system/message' && !this.#nodes.includes(output.getNewSeq(start) ?? -1, 1);
    const found = isHeadUpdate
      ? this.#nodes.slice(0, this.#headSeq === undefined ? 0 : 1)
      : this.#findSpan(start, end, cited, type === 'user/message');
    const isAnnounced = !announced || isDeepStrictEqual(announced, found);
    const span = (type === 'user/message' ? announced : undefined) ?? found;
    const replaced = new Set(span);
    const others = cited.filter((seq) => !replaced.has(seq));
    const matchesSpan = (seqs: readonly number[] = []): boolean =>
      seqs.length > 0 &&
      seqs[0] === output.getNewSeq(start) &&
      seqs.at(-1) === output.getNewSeq(end) &&
      cited.length - others.length === seqs.length;
    const isValid = matchesSpan(span) && isAnnounced;
    const original = span?.length === 1 ? this.#results.get(span[0] as number) : undefined;
    const isOwnResult =
      type !== 'tool/result' || (isAnnounced && original?.fingerprint === computeResultDigest(event));
    const isSameStep = type !== 'tool/result' || (original?.turn === row.turn && original?.step === row.step);
    if (!isValid || !isOwnResult || !isSameStep) {
      const detail = `${type} does not match what it replaces`;
      // An earlier stage may have added events to the span, or renumbered the original's step.
      const followsFromRebuild =
        collector.hasUnexplainedFault &&
        isOwnResult &&
        matchesSpan(span?.filter((seq) => !output.addedSeqs.has(seq)));
      if (!followsFromRebuild) collector.addUnexplainedFinding(row, BAD_EVENT, { detail, loss: 'metadata' });
    }
    if (!isOwnResult) return false;

    if (original && type === 'tool/result') moveRowToStep(row, original.turn, original.step);
    for (const seq of replaced) this.#results.delete(seq);
    if (isValid && !output.hasRenumbered) return true;
    row.changed = true;
    if (span?.length) {
      event.surfaceOp = { op: 'replace', [startKey]: span[0], [endKey]: span.at(-1) };
      if (!isValid) event.sourceEventSeqs = [...others, ...span];
    } else {
      // The summary is the only remaining record of the missing turns, so it is appended.
      event.surfaceOp = 'append';
      delete event.sourceEventSeqs;
    }
    return true;
  }

  /** Returns the surface nodes from old seq `start` to `end`, without the head. A bound that `listed` lacks falls back to the outermost of `listed`. */
  #findSpan(
    start: unknown,
    end: unknown,
    listed: readonly number[],
    keepsCallsWhole: boolean,
  ): number[] | undefined {
    const { output, collector } = this.#context;
    const nodes = this.#nodes;
    const listedSeqs = new Set(listed);
    const findBound = (oldSeq: unknown, fallbackIndex: () => number): number => {
      const seq = output.getNewSeq(oldSeq) ?? -1;
      const index = nodes.lastIndexOf(seq);
      if (index >= 0 && listedSeqs.has(seq)) return index;
      const listedIndex = fallbackIndex();
      return listedIndex < 0 ? index : listedIndex;
    };
    let from = findBound(start, () => nodes.findIndex((seq) => listedSeqs.has(seq)));
    let to = findBound(end, () => nodes.findLastIndex((seq) => listedSeqs.has(seq)));
    if (from === 0 && this.#headSeq !== undefined) from++;
    if (from < 0 || to < from) return undefined;
    // A placeholder result must be replaced together with its call.
    if (keepsCallsWhole)
      while (
        this.#results.has(nodes[to + 1] ?? -1) &&
        (collector.gaps.length > 0 || output.addedSeqs.has(nodes[to + 1] ?? -1))
      )
        to++;
    return nodes.slice(from, to + 1);
  }
}

export const replacementsRule = { findings: [], phase: 'references', createStage } satisfies Rule;
