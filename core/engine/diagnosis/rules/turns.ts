/** Turns count up from 1, steps count up inside them, and each reply lies in an open step. */
import { filterObjects, toObject } from '../../../base/bytes/json.ts';
import type { DiagnosisContext } from '../model/context.ts';
import { CHUNK, type EventRow, isEventRow, moveRowToStep, type Row } from '../model/row.ts';
import type { PushRow, Rule, Stage, StageFactory } from '../model/rule.ts';

const IN_STEP = new Set([
  'assistant/chunk',
  'assistant/message',
  'assistant/attempt',
  'tool/call',
  'tool/result',
  'system/message',
  'developer/message',
]);
const IN_TURN = /^(request\/(header|context)|tool\/(code|ptc)-dispatch(-start)?)$/;

interface Scope {
  /** The turn or step number in the input. Undefined if the scope was opened before its start event. */
  oldNumber: number | undefined;
  readonly newNumber: number;
  /** The repair opened the step, and the input has had no `step/start` for it so far. */
  isAdded?: boolean;
}

const createStage: StageFactory = (context, next) => new TurnStage(context, next);

class TurnStage implements Stage {
  readonly #context: DiagnosisContext;
  readonly #next: PushRow;
  #turn: Scope | undefined;
  #step: Scope | undefined;
  #lastStep: Scope | undefined;
  #turnCount = 0;
  #hasHadStep = false;
  #hasSurface = false;
  #systemPrompt: unknown = '';
  #previous: Row | undefined;
  /** A prune outside a turn. It must directly precede its replacement, which may need a `turn/start`. */
  #pendingPrune: Row | undefined;
  /** The gap count when a row last confirmed the open step. Only a later gap can hide a boundary. */
  #confirmedGapCount = 0;

  constructor(context: DiagnosisContext, next: PushRow) {
    this.#context = context;
    this.#next = next;
  }

  readonly push = (row: Row): void => {
    const pendingPrune = this.#pendingPrune;
    this.#pendingPrune = undefined;
    if (pendingPrune && row.type === 'tool/result') this.#enterTurn(row, undefined);
    if (pendingPrune) this.#next(pendingPrune);
    if (row.type === 'compaction/prune' && !this.#turn) this.#pendingPrune = row;
    else if (this.#acceptRow(row)) this.#next(row);
    this.#previous = row;
  };

  readonly end = (): void => {
    if (this.#pendingPrune) this.#next(this.#pendingPrune);
    if (this.#previous && this.#step?.isAdded)
      this.#context.reportIrregularity(this.#previous, 'the last step has no step/start');
    // DSH would show a turn that only the repair opened as interrupted.
    if (this.#previous && this.#turn?.oldNumber === undefined && !this.#step)
      this.#closeTurn(this.#previous, 'completed');
  };

  /** Returns false if the row must be dropped. */
  #acceptRow(row: Row): boolean {
    const { type } = row;
    if (!isEventRow(row)) return this.#assignToStep(row);
    if (row.event.ignorable && !this.#context.format.eventTypes.has(type)) return true;
    if (type === 'turn/start') return this.#startTurn(row);
    if (type === 'turn/end') return this.#endTurn(row);
    if (type === 'step/start') return this.#startStep(row);
    if (type === 'step/end') return this.#endStep(row);
    // A later stage adds a reply for a `tool/call` that has none.
    if ((row.event.surfaceOp || type === 'tool/call') && !this.#hasSurface) this.#beginSurface(row);

    const isPruned = type === 'tool/result' && row.event.surfaceOp !== 'append';
    const isRetry = type === 'llm/retry';
    if (
      isRetry &&
      !this.#step &&
      this.#turn &&
      row.turn === this.#turn.oldNumber &&
      row.step === (this.#lastStep?.oldNumber ?? 0)
    ) {
      moveRowToStep(row, this.#turn.newNumber, this.#lastStep?.newNumber);
    } else if (isRetry || (IN_STEP.has(type) && !isPruned)) this.#assignToStep(row);
    else if (type === 'request/header' && this.#context.format.version < 3 && this.#changesPrompt(row))
      this.#enterStep(row, undefined, undefined);
    else if (isPruned || IN_TURN.test(type)) this.#enterTurn(row, undefined);
    else if (type === 'compaction/start' && row.turn !== undefined && this.#context.collector.gaps.length > 0)
      this.#enterTurn(row, row.turn);
    else if (this.#turn && row.turn === this.#turn.oldNumber && type.startsWith('hook/')) {
      moveRowToStep(
        row,
        this.#turn.newNumber,
        row.step === undefined ? undefined : (this.#step?.newNumber ?? row.step),
      );
    }
    return true;
  }

  #assignToStep(row: Row): true {
    // A migration folds chunks into their message, so they may precede the `step/start`.
    const isEarlyChunk = row.type === CHUNK && !this.#step && this.#turn?.oldNumber === row.turn;
    if (isEarlyChunk && this.#turn) this.#addStep(row, row.step);
    else if (!this.#isInOpenStep(row) || (this.#step?.isAdded && row.type !== CHUNK)) {
      this.#context.reportIrregularity(row, `${row.type} is outside its step`);
      this.#enterStep(row, row.turn, row.step);
    }
    this.#confirmedGapCount = this.#context.collector.gaps.length;
    moveRowToStep(row, this.#turn?.newNumber, this.#step?.newNumber);
    return true;
  }

  #startTurn(row: Row): boolean {
    if (this.#turn && this.#turn.oldNumber === undefined) {
      this.#turn.oldNumber = row.turn;
      return false;
    }
    const mayRestart = this.#context.format.version < 4 && isRestartOfEarlyRelease(this.#previous);
    if (this.#turn && (this.#step || !mayRestart)) {
      this.#context.reportIrregularity(row, 'a turn starts inside another');
    }
    this.#closeTurn(row);
    if (row.turn !== this.#turnCount + 1)
      this.#context.reportIrregularity(row, 'turns do not count up from 1');
    moveRowToStep(row, this.#openTurn(row.turn).newNumber);
    return true;
  }

  #endTurn(row: Row): boolean {
    if (!this.#turn || this.#turn.oldNumber !== row.turn || this.#step) {
      this.#context.reportIrregularity(row, 'turn/end does not match the open turn');
    }
    if (!this.#turn) return false;
    this.#closeStep(row);
    moveRowToStep(row, this.#turn.newNumber);
    this.#turn = undefined;
    return true;
  }

  #startStep(row: Row): boolean {
    this.#enterTurn(row, row.turn);
    if (this.#step?.isAdded && (this.#step.oldNumber ?? row.step) === row.step) {
      Object.assign(this.#step, { oldNumber: row.step, isAdded: false });
      this.#checkStepNumber(row, this.#step.newNumber);
      return false;
    }
    if (this.#step) this.#context.reportIrregularity(row, 'a step starts inside another');
    this.#closeStep(row);
    const { newNumber } = this.#openStep(row.step);
    this.#checkStepNumber(row, newNumber);
    moveRowToStep(row, this.#turn?.newNumber, newNumber);
    return true;
  }

  #checkStepNumber(row: Row, expectedStep: number): void {
    if (row.step !== expectedStep || row.turn !== this.#turn?.oldNumber)
      this.#context.reportIrregularity(row, 'steps do not count up from 1');
  }

  #endStep(row: Row): boolean {
    if (!this.#isInOpenStep(row) || this.#step?.isAdded)
      this.#context.reportIrregularity(row, 'step/end does not match the open step');
    if (!this.#step) return false;
    moveRowToStep(row, this.#turn?.newNumber, this.#step.newNumber);
    this.#step = undefined;
    return true;
  }

  /** From v3 on the context starts with a system message. A migration adds it to the first step. */
  #beginSurface(row: EventRow): void {
    this.#hasSurface = true;
    const { format, collector, header, lookahead } = this.#context;
    const source = format.systemPromptSource;
    if (!source && !this.#hasHadStep && row.turn === undefined) this.#enterStep(row, undefined, undefined);
    if (!source || row.type === 'system/message') return;
    // A system message is valid only if the surface starts with one.
    if (collector.gaps.length === 0 && !lookahead.hasSystemMessage()) return;
    this.#context.reportIrregularity(row, 'the first message is not a system message');
    this.#enterStep(row, row.turn, row.step);

    const message = { id: `repaired-system-${header.id}`, role: 'system', source, content: [] };
    const data = { turn: this.#turn?.newNumber, step: this.#step?.newNumber, message };
    this.#next(this.#context.createEvent(row, 'system/message', data, { surfaceOp: 'append' }));
  }

  #changesPrompt({ event }: EventRow): boolean {
    const before = this.#systemPrompt;
    this.#systemPrompt = toObject(event.data.header).system ?? '';
    return this.#systemPrompt !== before;
  }

  #isInOpenStep({ turn, step }: Row): boolean {
    return this.#step !== undefined && this.#step.oldNumber === step && this.#turn?.oldNumber === turn;
  }

  /** Whether `number` belongs to a later turn or step than `scope`, whose end was lost in a gap. */
  #isPast(scope: Scope | undefined, number: number | undefined): boolean {
    const isOther = scope?.oldNumber !== undefined && number !== undefined && number !== scope.oldNumber;
    return isOther && this.#context.collector.gaps.length > this.#confirmedGapCount;
  }

  #enterTurn(row: Row, turn: number | undefined): void {
    if (this.#isPast(this.#turn, turn)) this.#closeTurn(row);
    if (this.#turn) return void (this.#turn.oldNumber ??= turn);
    this.#context.reportIrregularity(row, `${row.type} is outside a turn`);
    this.#next(this.#context.createEvent(row, 'turn/start', { turn: this.#openTurn(turn).newNumber }));
  }

  #enterStep(row: Row, turn: number | undefined, step: number | undefined): void {
    this.#enterTurn(row, turn);
    if (this.#isPast(this.#step, step)) this.#closeStep(row);
    if (this.#step) return void (this.#step.oldNumber ??= step);
    this.#context.reportIrregularity(row, `${row.type} is outside a step`);
    this.#addStep(row, step);
  }

  #addStep(row: Row, oldNumber: number | undefined): void {
    this.#openStep(oldNumber).isAdded = true;
    this.#next(
      this.#context.createEvent(row, 'step/start', {
        turn: this.#turn?.newNumber,
        step: this.#step?.newNumber,
      }),
    );
  }

  #openTurn(old: number | undefined): Scope {
    this.#lastStep = undefined;
    return (this.#turn = { oldNumber: old, newNumber: ++this.#turnCount });
  }

  #openStep(old: number | undefined): Scope {
    this.#hasHadStep = true;
    this.#confirmedGapCount = this.#context.collector.gaps.length;
    return (this.#step = this.#lastStep =
      { oldNumber: old, newNumber: (this.#lastStep?.newNumber ?? 0) + 1 });
  }

  #closeStep(row: Row): void {
    if (!this.#step) return;
    this.#next(
      this.#context.createEvent(this.#previous ?? row, 'step/end', {
        turn: this.#turn?.newNumber,
        step: this.#step.newNumber,
      }),
    );
    this.#step = undefined;
  }

  #closeTurn(row: Row, kind = 'interrupted'): void {
    if (!this.#turn) return;
    this.#closeStep(row);
    const data = { turn: this.#turn.newNumber, reason: { kind } };
    this.#next(this.#context.createEvent(this.#previous ?? row, 'turn/end', data));
    this.#turn = undefined;
  }
}

/** An early release left a turn open when a new prompt interrupted it. The migration accepts that. */
const isRestartOfEarlyRelease = (previous: Row | undefined): boolean =>
  previous?.type === 'agent/inbox/spliced' &&
  previous.event?.data.target === 'next-turn' &&
  filterObjects(previous.event.data.inserted).length > 0;

export const turnsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
