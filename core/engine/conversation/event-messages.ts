/** Converts the events that DSH shows but never sends to the model: nested tool calls, commands and deliverables. */
import { filterObjects, type JsonObject, toObject, toText } from '../../base/bytes/json.ts';
import { createTextBlocks, readRow, toBlocks, toName, toTimestamp } from './messages.ts';
import type { Block, Message, SubCallFields } from './types.ts';

export interface CallInfo {
  readonly name: string;
  /** The `description` argument of a `run_code` call. */
  readonly description?: string;
}

/** The calls and sub-calls that started since the last boundary row, by id. */
export type CallTable = ReadonlyMap<string, CallInfo>;

/** `data` is that of a `tool/call` event. */
export function toCallInfo(data: JsonObject): CallInfo {
  const name = toName(data.name);
  if (name !== 'run_code') return { name };
  return { name, description: toName(toObject(readRow(Buffer.from(toText(data.arguments)))).description) };
}

function toSubCallFields(data: JsonObject, calls: CallTable): SubCallFields {
  const parentCallId = toName(data.parentCallId);
  const parent = calls.get(parentCallId);
  return {
    subCallId: toName(data.subCallId),
    parentCallId,
    rootCallId: toName(data.rootCallId) || parentCallId,
    name: toName(data.name),
    ...(parent?.name && { parentName: parent.name }),
    ...(parent?.description && { parentDescription: parent.description }),
  };
}

const createCallBlock = (data: JsonObject): Block => ({
  type: 'tool-call',
  callId: toName(data.subCallId),
  name: toName(data.name),
  text: data.arguments === undefined ? '' : JSON.stringify(data.arguments),
});

export function createSubCallMessage(row: JsonObject, calls: CallTable): Message {
  const data = toObject(row.data);
  const fields = toSubCallFields(data, calls);
  return { kind: 'sub-call', time: toTimestamp(row.time), ...fields, blocks: [createCallBlock(data)] };
}

/** Includes the arguments if the step has no start event for the call, so that they are never lost. */
export function createSubResultMessage(row: JsonObject, calls: CallTable): Message {
  const data = toObject(row.data);
  const fields = toSubCallFields(data, calls);
  const blocks = [
    ...(calls.has(fields.subCallId) ? [] : [createCallBlock(data)]),
    ...toBlocks(data.content),
    ...createTextBlocks(toText(toObject(data.error).reason)),
  ];
  const isError = data.isError === true;
  return { kind: 'sub-result', time: toTimestamp(row.time), ...fields, isError, blocks };
}

/** `args` includes the whitespace after the name. */
export function createCommandMessage(row: JsonObject): Message {
  const { commandId, name, args } = toObject(row.data);
  return {
    kind: 'command',
    time: toTimestamp(row.time),
    commandId: toName(commandId),
    name: toName(name),
    blocks: createTextBlocks(`/${toText(name)}${toText(args)}`),
  };
}

/** Returns undefined for a command that succeeded without output. */
export function createCommandResultMessage(row: JsonObject): Message | undefined {
  const { commandId, kind, text } = toObject(row.data);
  const isError = kind === 'error';
  const blocks = createTextBlocks(toText(text));
  if (!isError && blocks.length === 0) return undefined;
  return {
    kind: 'command-result',
    time: toTimestamp(row.time),
    commandId: toName(commandId),
    isError,
    blocks,
  };
}

export function createDeliverablesMessage(row: JsonObject): Message {
  const { callId, files } = toObject(row.data);
  const blocks = filterObjects(files).flatMap(({ path, description }): Block[] => [
    { type: 'file', text: toText(path) },
    ...createTextBlocks(toText(description)),
  ]);
  return { kind: 'deliverables', time: toTimestamp(row.time), callId: toName(callId), blocks };
}
