/** One violation of each rule that current DSH's loader applies, as an edit of a generated log. */
import type { Row } from './log-file.ts';
import { generateRichRows } from './rich-log.ts';
import { renumberEvents } from './row-mutations.ts';

export type FormatVersion = 0 | 2 | 3 | 4;

interface Violation {
  /** The kind of one of the expected findings. */
  kind: string;
  /** `edit` receives the first event of this type, which is the name of the type from v3 on. */
  type: string;
  minVersion?: FormatVersion;
  maxVersion?: FormatVersion;
  /** Whether the seqs are left as `edit` sets them. By default they are made consecutive afterwards. */
  keepsSeqs?: boolean;
  edit: (row: Row, events: Row[], version: FormatVersion) => unknown;
}

const removeRow = (row: Row, events: Row[]) => events.splice(events.indexOf(row), 1);
const repeatRow = (row: Row, events: Row[]) =>
  events.splice(events.indexOf(row) + 1, 0, structuredClone(row));
const setData = (fields: Row) => (row: Row) => Object.assign(row.data, fields);
const findNext = (row: Row, events: Row[], type: string) =>
  events.slice(events.indexOf(row) + 1).find((event) => event.type === type)!;

const appendEvent = (events: Row[], type: string, data: Row, envelope?: Row) =>
  events.push({ type, seq: events.at(-1)!.seq + 1, time: events.at(-1)!.time, data, ...envelope });

function replaceText(events: Row[], text: string, replacement: string) {
  const rows = JSON.parse(JSON.stringify(events).replaceAll(text, replacement));
  events.splice(0, events.length, ...rows);
}

const listCalls = ({ data }: Row) =>
  data?.message?.content.filter(({ type }: Row) => type === 'tool-call') ?? [];
const findParallelCalls = (rows: Row[]) => rows.map(listCalls).find((calls) => calls.length > 1);

function duplicateCallId(_: Row, events: Row[]) {
  const [first, second] = findParallelCalls(events);
  replaceText(events, `"${second.id}"`, `"${first.id}"`);
}

function pruneBetweenTurns({ seq, data }: Row, events: Row[], version: FormatVersion) {
  const turnEndIndex = events.findIndex(({ type }) => type === 'turn/end');
  events.length = turnEndIndex + 1;
  const bounds = version < 3 ? { start: seq, end: seq } : { startSeq: seq, endSeq: seq };
  const span = { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 1 };
  appendEvent(events, 'compaction/prune', span);
  appendEvent(events, 'tool/result', structuredClone(data), {
    surfaceOp: { op: 'replace', ...bounds },
    sourceEventSeqs: [seq],
  });
}

/** Appends another version of the last turn, with the seqs of that turn. */
function appendStaleTurn(_: Row, events: Row[]) {
  const turn = structuredClone(events.slice(events.findLastIndex(({ type }) => type === 'turn/start')));
  for (const row of turn) row['time' in row ? 'time' : 'time0'] += 60_000;
  turn.find(({ data }) => data.source?.kind === 'user' && data.content)!.data.content[0].text =
    'A late prompt.';
  events.push(...turn);
}

function shadowSystemHead({ data }: Row, events: Row[]) {
  const head = events.find(({ type }) => type === 'system/message')!;
  data.shadowedSeqs.unshift((data.shadowedRange.start = head.seq));
}

function insertRowWithOldSeq(prompt: Row, events: Row[]) {
  const content = [{ type: 'text', text: 'An inserted prompt.' }];
  events.splice(events.indexOf(prompt) + 1, 0, {
    ...prompt,
    data: { ...prompt.data, id: 'inserted', content },
  });
}

function moveSystemHeadAfterPrompt(head: Row, events: Row[]) {
  const prompt = findNext(head, events, 'user/message');
  events.splice(events.indexOf(prompt), 0, ...removeRow(head, events));
}

const createFactory =
  (kind: string, keepsSeqs = false) =>
  (type: string, edit: Violation['edit'], minVersion?: FormatVersion): Violation => ({
    kind,
    type,
    edit,
    minVersion,
    keepsSeqs,
  });
const breakRelation = createFactory('irregular-turns');
const breakField = createFactory('invalid-field');
const breakRow = createFactory('bad-event', true);

const DISPATCH = 'tool/ptc-dispatch';
const DELIVERY = 'session-log-deepseek/delivery-accepted';

export const VIOLATIONS: Record<string, Violation> = {
  'plugin source': breakField('user/message', setData({ source: { kind: 'plugin', plugin: 'notes' } }), 4),
  'unknown required event': createFactory('unknown-event')('turn/end', (_, events) =>
    appendEvent(events, 'example/usage', {}),
  ),
  'unknown envelope field': createFactory('extra-member')('user/message', (row) => (row.pinned = true)),
  'citations on a log-only event': createFactory('extra-member')(
    'tool/call',
    (row) => (row.sourceEventSeqs = [0]),
  ),
  'unanswered call': breakRelation('tool/result', removeRow),
  'duplicate call id': breakRelation('tool/call', duplicateCallId),
  'empty call id': breakRow('tool/call', ({ data }, events) => replaceText(events, `"${data.callId}"`, '""')),
  'missing tool/call': breakRelation('tool/call', (row, events) => {
    delete findNext(row, events, 'tool/result').sourceEventSeqs;
    removeRow(row, events);
  }),
  'repeated tool/call': breakRelation('tool/call', repeatRow),
  'result inside the next reply': breakRelation('tool/result', (row, events) => {
    const reply = findNext(row, events, 'assistant/message');
    events.splice(events.indexOf(reply) - 1, 0, ...removeRow(row, events));
  }),
  'repeated result': breakRelation('tool/result', repeatRow),
  'tool/call with other arguments': breakRelation('tool/call', setData({ arguments: '{}' })),
  'call without a reply': breakRelation('tool/call', (row, events) =>
    removeRow(events[events.indexOf(row) - 1]!, events),
  ),
  'error on a successful result': breakField('tool/result', (row) => {
    const { message } = row.data;
    (message.role === 'tool' ? message : message.content[0]).isError = false;
    row.data.error = { name: 'Error', code: 'FAILED' };
  }),
  'result with another toolCallId': breakField(
    'tool/result',
    ({ data }) => (data.message.toolCallId = 'other'),
    4,
  ),
  'retired tool-result block': breakField(
    'user/message',
    ({ data }) => (data.content = [{ type: 'tool-result', content: data.content }]),
    4,
  ),
  'tool change in a prompt': breakField(
    'user/message',
    ({ data }) => data.content.push({ type: 'tool-removal', toolName: 'a' }),
    4,
  ),
  'reply with citations': breakField('assistant/message', (row) => (row.sourceEventSeqs = [0]), 2),
  'retry chain': breakRelation('llm/retry', (row, events) => {
    const pair = structuredClone([row, findNext(row, events, 'llm/retry-started')]);
    for (const { data } of pair) data.retryId = 'other';
    events.splice(events.indexOf(row) + 2, 0, ...pair);
  }),
  'retry for another provider': breakRelation('llm/retry', setData({ provider: 'other' })),
  'retry started twice': breakRelation('llm/retry-started', repeatRow),
  'replacement between turns': breakRelation('tool/result', pruneBetweenTurns),
  'title cites a non-message': breakRelation(
    'session/title',
    setData({ messageSeqs: [0], source: { kind: 'fallback' } }),
  ),
  'title cites a prompt twice': breakRelation('session/title-llm-request', ({ data }) =>
    data.messageSeqs.push(data.messageSeqs[0]),
  ),
  'skipped turn number': breakRelation('turn/start', setData({ turn: 5 })),
  'missing turn/end': breakRelation('turn/end', removeRow),
  'missing step/end': createFactory('broken-steps')('step/end', removeRow),
  'nested call without a start': breakRelation(`${DISPATCH}-start`, removeRow),
  'repeated nested call': breakRelation(DISPATCH, repeatRow),
  'nested call with other arguments': breakRelation(DISPATCH, setData({ arguments: {} })),
  'duplicate command id': breakRelation('command/run', repeatRow),
  'command/done without its run': breakRelation('command/run', removeRow),
  'failed command with a sourceEventSeq': breakRelation('command/done', setData({ kind: 'error' })),
  'compaction without an end': breakRelation('compaction/end', (row, events) => {
    removeRow(row, events);
    for (const marker of events.filter(({ type }) => type === 'session/end-seed')) removeRow(marker, events);
  }),
  'summary of another compaction': breakRelation('compaction/summary', setData({ compactionId: 'other' })),
  'summary shadows the system head': breakRelation('compaction/summary', shadowSystemHead, 3),
  'system message after a prompt': breakRelation('system/message', moveSystemHeadAfterPrompt, 3),
  'system message from a plugin': breakField(
    'system/message',
    ({ data }) => (data.message.source = { kind: 'plugin', plugin: 'a' }),
    3,
  ),
  'extra field in a system message': {
    ...breakField('system/message', setData({ id: 'a' }), 3),
    maxVersion: 3,
  },
  'tool/call before the system message': breakRelation(
    'tool/call',
    (row, events) => events.splice(2, 0, ...removeRow(row, events)),
    3,
  ),
  'result cites a chunk': {
    ...breakRelation(
      'tool/result',
      (row, events) => (row.sourceEventSeqs = [events.find(({ type }) => type === 'assistant/chunk')!.seq]),
    ),
    maxVersion: 0,
  },
  'attempt without its retry events': breakRelation('llm/retry', removeRow),
  'malformed system sections': breakField(
    'system/message',
    ({ data }) => (data.message.source.sections = [{}]),
    4,
  ),
  'system prompt in the header': breakField(
    'request/header',
    ({ data }) => (data.header.system = 'Be brief.'),
    3,
  ),
  'empty tools': breakField('request/header', ({ data }) => (data.header.tools = []), 3),
  'empty adapterDefaults': breakField('request/header', ({ data }) => (data.header.adapterDefaults = {}), 3),
  'invalid header reason': breakField('request/header', setData({ reason: 'other' })),
  'headerSeq of a non-header': breakRelation('developer/message', setData({ headerSeq: 0 }), 4),
  'offload of a missing image': breakRelation(
    'image/offload',
    ({ data }) => data.targets[0].imageIndexes.push(1),
    4,
  ),
  'upload marker of another session': breakRelation(DELIVERY, setData({ sessionId: 'other' })),
  'upload marker beyond its seq': breakRelation(DELIVERY, setData({ throughSeq: 1e6 }), 3),
  'duplicate catalog entry': breakRelation('subagent/catalog', repeatRow, 3),
  'fork marker in an unseeded log': createFactory('fork-marker')(
    'turn/end',
    (_, events) => appendEvent(events, 'session/end-seed', { inherited: true }),
    2,
  ),
  'row without time': breakRow('user/message', (row) => delete row.time),
  'row without seq': breakRow('user/message', (row) => delete row.seq),
  'prompt without a source': breakRow('user/message', ({ data }) => delete data.source),
  'prompt whose content is a string': breakRow('user/message', setData({ content: 'A plain prompt.' })),
  'reply without a source': breakRow('assistant/message', ({ data }) => delete data.message.source),
  'stale writer tail': createFactory('two-writers', true)('turn/end', appendStaleTurn),
  'inserted row with an old seq': createFactory('two-writers', true)('user/message', insertRowWithOldSeq),
  'null turn reason': createFactory('missing-turn-reason')('turn/end', setData({ reason: null })),
};

const baseLogs = new Map<FormatVersion, string>();

const getTypeName = (type: string, version: FormatVersion) =>
  version < 3 ? type.replace('ptc-', 'code-') : type;

const listViolations = (version: FormatVersion) =>
  Object.entries(VIOLATIONS).filter(
    ([, { minVersion = 0, maxVersion = 4 }]) => version >= minVersion && version <= maxVersion,
  );

/** Returns the first generated log that has every event that the violations of `version` edit. */
function findBaseLog(version: FormatVersion) {
  for (let seed = 1; ; seed++) {
    const options = { version, turns: 4, words: 2, fork: false, unfinished: false, extendedEvents: true };
    const rows = generateRichRows(seed, options);
    const types = rows.map(({ type }) => type);
    const hasResultInFirstTurn = types.slice(0, types.indexOf('turn/end')).includes('tool/result');
    const hasEveryType = listViolations(version).every(([, { type }]) =>
      types.includes(getTypeName(type, version)),
    );
    if (hasResultInFirstTurn && hasEveryType && findParallelCalls(rows) && rows.at(-1)!.type === 'turn/end')
      return JSON.stringify(rows);
  }
}

/** Returns one log per violation that `version` can have. Each session id is the violation's name. */
export function generateViolatingLogs(version: FormatVersion) {
  const baseLog = baseLogs.getOrInsertComputed(version, findBaseLog);
  return listViolations(version).map(([name, { kind, type, keepsSeqs, edit }]) => {
    const id = name.replace(/\W+/g, '-');
    const [header, ...events] = JSON.parse(baseLog.replaceAll(JSON.parse(baseLog)[0].id, id)) as Row[];
    edit(
      events.find((row) => row.type === getTypeName(type, version))!,
      events,
      version,
    );
    if (!keepsSeqs) renumberEvents(events);
    return { id, kind, rows: [header!, ...events] };
  });
}
