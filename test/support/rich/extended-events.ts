/** Events that current DSH writes around the conversation. Each is written only in the formats that have it. */
import { MODEL } from '../shaped-log.ts';
import { createTextBlocks, type SessionWriter } from './session-writer.ts';

const APPEND = { surfaceOp: 'append' };

/** Starts the surface with a system message, and sometimes replaces it. */
export function writeSystemPrompt(log: SessionWriter) {
  const { random, state } = log;
  const [head] = state.surface;
  if (log.version < 3 || (head && (head.type !== 'system/message' || random.nextBoolean(0.9)))) return;
  const message = {
    id: random.nextUuid(),
    role: 'system',
    source: log.createPluginSource('@deepseek-ai/dsh-system-prompt'),
    content: createTextBlocks(`Be brief. Revision ${random.nextHex(4)}.`),
  };
  const envelope = head && {
    surfaceOp: { op: 'replace', startSeq: head.seq, endSeq: head.seq },
    sourceEventSeqs: [head.seq],
  };
  log.emit('system/message', { ...state.openStep, message }, envelope ?? APPEND);
}

/** Writes a chain of calls that a script dispatches from inside the tool call `rootCallId`. */
export function writeNestedCalls(log: SessionWriter, rootCallId: string, parentCallId = rootCallId) {
  if (log.random.nextBoolean(0.6)) return;
  const type = log.version < 3 ? 'tool/code-dispatch' : 'tool/ptc-dispatch';
  const subCallId = `${parentCallId}:1`;
  const call = {
    rootCallId,
    parentCallId,
    subCallId,
    name: 'read',
    arguments: { path: log.random.nextHex(4) },
  };
  log.emit(`${type}-start`, call);
  writeNestedCalls(log, rootCallId, subCallId);
  log.emit(type, { ...call, isError: false, content: createTextBlocks(log.generateText(5)) });
}

function writeDeliveryMarker(log: SessionWriter) {
  log.emit('session-log-deepseek/delivery-accepted', {
    sessionId: log.sessionId,
    throughSeq: log.state.nextSeq - 1,
    ...(log.version > 0 && { sessionFormatVersion: log.version }),
  });
}

function writeCatalogEntry(log: SessionWriter) {
  const { random, state } = log;
  log.emit('subagent/catalog', {
    ...(log.version < 4 ? { version: 0 } : { version: 3, name: `worker-${random.nextHex(8)}` }),
    childId: random.nextUuid(),
    childCreatedAt: state.time,
    mode: 'continuable',
    label: 'survey',
  });
}

function writeToolAddition(log: SessionWriter) {
  const name = `tool_${log.random.nextHex(4)}`;
  const tools = [{ name, description: 'Looks up a value.', parameters: { type: 'object' } }];
  const headerSeq = log.emit('request/header', { header: { config: MODEL, tools }, reason: 'change' });
  const message = {
    id: log.random.nextUuid(),
    role: 'developer',
    source: { kind: 'tool-registry' },
    content: [{ type: 'tool-addition', toolName: name }],
  };
  log.emit('developer/message', { ...log.state.openStep, headerSeq, message }, APPEND);
}

function writeOffloadedImage(log: SessionWriter) {
  const attachmentId = `sha256:${log.random.nextHex(64)}`;
  const attachment = { attachmentId, mediaType: 'image/png', bytes: 70, width: 1, height: 1 };
  const content = [...createTextBlocks(log.generateText(5)), { type: 'image', attachment }];
  log.addUserMessage({ kind: 'user' }, APPEND, content);
  log.emit('image/offload', { targets: [{ seq: log.state.nextSeq - 1, imageIndexes: [0] }] });
}

/** Each writer, with the first format version that has its events. */
const STEP_EVENT_WRITERS = [
  [0, writeDeliveryMarker],
  [3, writeCatalogEntry],
  [4, writeToolAddition],
  [4, writeOffloadedImage],
] as const;

export function writeStepEvents(log: SessionWriter) {
  for (const [minVersion, writeEvents] of STEP_EVENT_WRITERS)
    if (log.version >= minVersion && log.random.nextBoolean(0.12)) writeEvents(log);
}
