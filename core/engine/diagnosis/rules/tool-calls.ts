/** Each tool call of a reply needs a `tool/call` and a `tool/result` within its step. */
import { filterObjects, isName, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { DiagnosisContext } from '../model/context.ts';
import { setResultCallId, toJsonText, UNKNOWN_NAME } from '../model/messages.ts';
import {
  type EventRow,
  getAnsweredCallId,
  getEventMessage,
  isEventRow,
  type Row,
  updateEventData,
} from '../model/row.ts';
import type { PushRow, Rule, Stage, StageFactory } from '../model/rule.ts';
import {
  computeResultDigest,
  createLostResult,
  createReplyForCall,
  isNotStartedResult,
} from '../model/tool-results.ts';

interface OpenCall {
  readonly block: JsonObject;
  readonly reply: Row;
  startSeq?: number;
  /** The `callId` that the call's `tool/call` has in the input. */
  storedId?: unknown;
}

const createStage: StageFactory = (context, next) => new ToolCallStage(context, next);

class ToolCallStage implements Stage {
  readonly #context: DiagnosisContext;
  readonly #next: PushRow;
  #openCalls: OpenCall[] = [];
  /** The `tool/call` rows of this step that no reply has announced yet. */
  #earlyStarts: EventRow[] = [];
  /** The results of this step, by the call id that they have in the input. */
  readonly #results = new Map<unknown, EventRow>();
  #gapCountAtReply = 0;
  #previous!: Row;

  constructor(context: DiagnosisContext, next: PushRow) {
    this.#context = context;
    this.#next = next;
  }

  readonly push = (row: Row): void => {
    if (!isEventRow(row)) return this.#emitRow(row);
    const { type, event } = row;
    if (type === 'tool/call') return this.#acceptStart(row);
    if (type === 'tool/result' && event.surfaceOp === 'append') return this.#acceptResult(row);
    if (type === 'step/end') this.#endStep(row);
    // Model APIs require the results directly after the reply that made the calls.
    else if (event.surfaceOp && this.#hasGapSinceReply()) this.#closeOpenCalls(row);
    else if (event.data.rootCallId !== undefined) this.#updateRootCallId(row);
    if (type === 'assistant/message') this.#acceptReply(row);
    else this.#emitRow(row);
  };

  readonly end = (): void => this.#announceEarlyStarts();

  #emitRow(row: Row): void {
    this.#previous = row;
    this.#next(row);
  }

  #hasGapSinceReply(): boolean {
    return this.#context.collector.gaps.length > this.#gapCountAtReply;
  }

  #acceptReply(row: EventRow): void {
    this.#gapCountAtReply = this.#context.collector.gaps.length;
    const blocks = filterObjects(getEventMessage(row.event).content).filter(
      ({ type }) => type === 'tool-call',
    );
    if (blocks.some(({ id }) => this.#openCalls.some(({ block }) => block.id === id)))
      this.#closeOpenCalls(row);
    for (const block of blocks) this.#openCalls.push({ block, reply: row });
    this.#emitRow(row);
    for (const start of this.#earlyStarts.splice(0)) this.#acceptStart(start);
  }

  #acceptStart(row: EventRow): void {
    const { callId, name, arguments: input } = row.event.data;
    const unstarted = this.#openCalls.filter(({ startSeq }) => startSeq === undefined);
    const call =
      unstarted.find(({ block }) => block.id === callId) ??
      unstarted.find(
        ({ block }) => block.name === name && block.arguments === input && !this.#hasGapSinceReply(),
      );
    if (!call) return this.#deferStart(row);
    const { block } = call;
    if (block.id !== callId || block.name !== name || block.arguments !== input)
      this.#context.reportIrregularity(row, 'tool/call differs from its reply');
    updateEventData(row, { callId: block.id, name: block.name, arguments: block.arguments });
    Object.assign(call, { startSeq: row.seq, storedId: callId });
    this.#emitRow(row);
  }

  #deferStart(row: EventRow): void {
    const { callId } = row.event.data;
    const isDuplicate = this.#results.has(callId) || this.#openCalls.some(({ block }) => block.id === callId);
    if (isDuplicate || this.#hasGapSinceReply()) return this.#context.collector.reportDiscardedRow(row);
    this.#context.reportIrregularity(row, 'no reply makes this tool call');
    this.#earlyStarts.push(row);
  }

  #findAnsweredCall({ event }: EventRow): OpenCall | undefined {
    const callId = getAnsweredCallId(event);
    const isCited = ({ startSeq }: OpenCall): boolean => event.sourceEventSeqs?.[0] === (startSeq ?? -1);
    const calls = this.#openCalls.filter(({ block, storedId }) => block.id === callId || storedId === callId);
    return calls.find(isCited) ?? calls[0] ?? this.#openCalls.find(isCited);
  }

  #acceptResult(row: EventRow): void {
    const { collector, format } = this.#context;
    const { event } = row;
    const storedId = getAnsweredCallId(event);
    let call = this.#findAnsweredCall(row);
    if (!call) {
      const earlier = this.#results.get(storedId);
      const isDuplicate =
        earlier && computeResultDigest(earlier.event, true) === computeResultDigest(event, true);
      if (isDuplicate || this.#hasGapSinceReply()) return collector.reportDiscardedRow(row);
      call = this.#findCallForOrphan(row);
    }
    this.#openCalls = this.#openCalls.filter((other) => other !== call);
    this.#results.set(storedId, row);
    if (storedId !== call.block.id) {
      this.#context.reportIrregularity(row, 'tool/result has another id than its call');
      setResultCallId(event, call.block.id as string, format);
      row.changed = true;
    }
    if (call.startSeq === undefined && !isNotStartedResult(event, format)) {
      this.#context.reportIrregularity(row, 'a tool call was never started');
      event.sourceEventSeqs = [this.#ensureStart(call, row)];
      row.changed = true;
    }
    this.#emitRow(row);
  }

  /** Returns the call for a result that matches none. Adds the call if no open one can be meant. */
  #findCallForOrphan(row: EventRow): OpenCall {
    const callId = getAnsweredCallId(row.event);
    this.#context.reportIrregularity(row, 'no reply makes the call that tool/result answers');
    this.#announceEarlyStarts();
    const call = this.#findAnsweredCall(row) ?? this.#openCalls[0];
    return call ?? this.#announceCall(row, { callId: this.#results.has(callId) ? undefined : callId });
  }

  /** Emits a reply that makes only the call described by `data`, the payload of a `tool/call`. */
  #announceCall(row: Row, { callId, name, arguments: input }: JsonObject): OpenCall {
    const block = {
      type: 'tool-call',
      id: isName(callId) ? callId : `repaired_call_${row.seq}`,
      name: isName(name) ? name : UNKNOWN_NAME,
      arguments: toJsonText(input ?? {}),
    };
    const call = { block, reply: createReplyForCall(this.#context, row, block) };
    this.#openCalls.push(call);
    this.#emitRow(call.reply);
    return call;
  }

  #announceEarlyStarts(): void {
    for (const start of this.#earlyStarts.splice(0)) {
      const { data } = start.event;
      if (this.#openCalls.some(({ block }) => block.id === data.callId)) continue;
      this.#announceCall(start, data);
      this.#acceptStart(start);
    }
  }

  /** Emits a missing `tool/call`, whose fields all come from the reply. Returns the start event's seq. */
  #ensureStart(call: OpenCall, neighbor: Row): number {
    if (call.startSeq !== undefined) return call.startSeq;
    const { turn, step } = call.reply;
    const { id: callId, name, arguments: input } = call.block;
    const row = this.#context.createEvent(neighbor, 'tool/call', {
      turn,
      step,
      callId,
      name,
      arguments: input,
    });
    this.#next(row);
    return (call.startSeq = row.seq);
  }

  #closeOpenCalls(row: Row): void {
    for (const call of this.#openCalls.splice(0)) {
      this.#context.reportIrregularity(row, 'a tool call has no result');
      const sourceEventSeqs = [this.#ensureStart(call, this.#previous)];
      const data = createLostResult(call.reply, call.block.id, this.#context.format);
      this.#next(
        this.#context.createEvent(this.#previous, 'tool/result', data, {
          surfaceOp: 'append',
          sourceEventSeqs,
        }),
      );
    }
  }

  #endStep(row: Row): void {
    this.#announceEarlyStarts();
    this.#closeOpenCalls(row);
    this.#results.clear();
  }

  /** Keeps a nested call under its root call, if that call got a new id. */
  #updateRootCallId(row: EventRow): void {
    const { rootCallId, parentCallId } = row.event.data;
    const id = toObject(this.#openCalls.findLast(({ storedId }) => storedId === rootCallId)?.block).id;
    if (id !== undefined)
      updateEventData(row, { rootCallId: id, ...(parentCallId === rootCallId && { parentCallId: id }) });
  }
}

export const toolCallsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
