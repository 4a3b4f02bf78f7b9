/** A call that a script dispatches from inside a tool call has a unique id, one start event, and a parent under its root. */
import { isDeepStrictEqual } from 'node:util';
import { isName, type JsonObject } from '../../../base/bytes/json.ts';
import { UNKNOWN_NAME } from '../model/messages.ts';
import { type EventRow, isEventRow, updateEventData } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

const DISPATCH_TYPE = /^tool\/(?:code|ptc)-dispatch(?:-start)?$/;
const CALL_KEYS = ['rootCallId', 'parentCallId', 'subCallId', 'name', 'arguments'];

const pickCallFields = (data: JsonObject): JsonObject =>
  Object.fromEntries(CALL_KEYS.map((key) => [key, data[key]]));

const createStage: StageFactory = (context, next) => {
  /** The root of every call so far, by `subCallId`. */
  const roots = new Map<unknown, unknown>();
  /** The start payloads of the unfinished calls, by the `subCallId` that they have in the input. */
  const openCalls = new Map<unknown, JsonObject>();

  const setCallFields = (row: EventRow, call: JsonObject, detail: string): void => {
    if (isDeepStrictEqual(pickCallFields(row.event.data), call)) return;
    context.reportIrregularity(row, `${row.type} ${detail}`);
    updateEventData(row, call);
  };

  /** Returns valid call fields for a new call, and registers it. */
  const registerCall = ({ seq, event: { data } }: EventRow): JsonObject => {
    const rootCallId =
      [data.rootCallId, roots.get(data.parentCallId), data.parentCallId].find(isName) ?? UNKNOWN_NAME;
    const parentId = openCalls.get(data.parentCallId)?.subCallId ?? data.parentCallId;
    const parentCallId = roots.get(parentId) === rootCallId ? parentId : rootCallId;
    const isUnique = isName(data.subCallId) && !roots.has(data.subCallId);
    const subCallId = isUnique ? data.subCallId : `${rootCallId}:repaired:${seq}`;
    roots.set(subCallId, rootCallId);
    return { ...pickCallFields(data), rootCallId, parentCallId, subCallId };
  };

  const acceptEvent = (row: EventRow): void => {
    const { subCallId } = row.event.data;
    if (row.type.endsWith('-start')) {
      const call = registerCall(row);
      openCalls.set(subCallId, call);
      return setCallFields(row, call, 'has an invalid or duplicate id');
    }
    let call = openCalls.get(subCallId);
    openCalls.delete(subCallId);
    if (!call) {
      context.reportIrregularity(row, `${row.type} has no start`);
      call = registerCall(row);
      next(context.createEvent(row, `${row.type}-start`, call));
    }
    setCallFields(row, call, 'differs from its start');
  };

  return {
    push(row) {
      if (isEventRow(row) && DISPATCH_TYPE.test(row.type) && context.format.eventTypes.has(row.type))
        acceptEvent(row);
      next(row);
    },
  };
};

export const nestedCallsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
