/** Builders for minimal logs. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempHome } from '../../../support/homes.ts';
import { writeLog, type Row, type WriteOptions } from '../../../support/log-file.ts';
import { getLogAddress } from './support.ts';

export const createTextContent = (value: string) => [{ type: 'text', text: value }];

export const createUserRow = (value: string): Row => ({
  type: 'user/message',
  data: { content: createTextContent(value), source: { kind: 'user' }, role: 'user', id: 'u' },
  surfaceOp: 'append',
});

export const createReplyRow = (content: Row[]): Row => ({
  type: 'assistant/message',
  data: {
    turn: 1,
    step: 1,
    message: { role: 'assistant', content, source: { kind: 'model', model: 'm' }, id: 'a' },
  },
  surfaceOp: 'append',
});

export const createChunkRow = (value: Row): Row => ({
  type: 'assistant/chunk',
  data: { turn: 1, step: 1, chunk: value },
});

export const createDeltaRow = (value: string) =>
  createChunkRow({ type: 'text-delta', index: 0, text: value });

const createSubCallData = (subCallId: string, name: string, parentCallId = 'c1') => ({
  rootCallId: 'c1',
  parentCallId,
  subCallId,
  name,
  arguments: { path: `${name}.txt` },
});

/** One `run_code` step with a completed, a nested failed and an unsettled sub-call, then commands. */
export function createProgramRows(eventType = 'tool/ptc-dispatch'): Row[] {
  const call = {
    name: 'run_code',
    arguments: '{"description":"Read the notes","code":"await tools.read()"}',
  };
  const outer = createSubCallData('c1:ptc:1', 'read');
  const inner = createSubCallData('c1:ptc:1:1', 'stat', 'c1:ptc:1');
  const result = { role: 'tool', source: { kind: 'tool', callId: 'c1' }, content: createTextContent('done') };
  const error = { name: 'Error', code: 'DENIED', reason: 'Denied by policy' };
  return [
    createUserRow('Summarize the notes.'),
    createReplyRow([{ type: 'tool-call', id: 'c1', ...call }]),
    { type: 'tool/call', data: { callId: 'c1', ...call } },
    { type: `${eventType}-start`, data: outer },
    { type: `${eventType}-start`, data: inner },
    { type: eventType, data: { ...inner, isError: true, error, content: createTextContent('no access') } },
    { type: eventType, data: { ...outer, isError: false, content: createTextContent('line one') } },
    { type: `${eventType}-start`, data: createSubCallData('c1:ptc:2', 'write') },
    {
      type: 'deliverables/presented',
      data: { callId: 'c1', files: [{ path: '/p/__a__.md', description: 'Summary' }] },
    },
    { type: 'tool/result', data: { message: result }, surfaceOp: 'append' },
    { type: 'command/run', data: { commandId: 'k1', name: 'plan', args: ' off' } },
    { type: 'command/done', data: { commandId: 'k1', kind: 'error', text: 'Plan mode is not on.' } },
    { type: 'command/run', data: { commandId: 'k2', name: 'compact' } },
    { type: 'command/done', data: { commandId: 'k2', kind: 'success' } },
  ];
}

export function archiveSession(home: string, id: string) {
  mkdirSync(join(home, 'storages'), { recursive: true });
  writeFileSync(
    join(home, 'storages', 'workspace.json'),
    JSON.stringify({ global: { archivedSessionIds: [id] } }),
  );
}

export const assignSeqs = (rows: Row[]) =>
  rows.map(({ type, ...rest }, seq) => ({ type, seq, time: 1000 + seq, ...rest }));

export function createLog(
  rows: Row[],
  { version = 0, headerFields, ...options }: WriteOptions & { version?: number; headerFields?: Row } = {},
) {
  const home = createTempHome();
  const header = { type: 'session', version, id: 'session-1', createdAt: 1, cwd: '/p', delegationDepth: 0 };
  const file = writeLog(home, [{ ...header, ...headerFields }, ...assignSeqs(rows)], options);
  return { ...getLogAddress(home, file), file };
}
