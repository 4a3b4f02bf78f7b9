/** Builds the expected conversation from the events of DSH's loaders, independently of core/. */
import { loadSession, type Release } from '../../../oracles/loaders.ts';
import { readRows, type Row } from '../../../support/log-file.ts';

const toBlock = (block: Row) =>
  block.type === 'tool-call'
    ? { type: block.type, callId: block.id, name: block.name, text: block.arguments }
    : { type: block.type, text: block.text };

const expandChunks = (record: Row): Row[] =>
  record.chunk
    ? [record.chunk]
    : (record.texts ?? record.args).map((text: string) => ({
        ...record,
        type: record.type.replace('-chunks', '-delta'),
        text,
      }));

function buildUnfinishedReply(chunks: Row[], time: number) {
  const byIndex: Row[] = [];
  for (const chunk of chunks.filter(({ type }) => type.endsWith('-delta'))) {
    const block = (byIndex[chunk.index] ??= { type: chunk.type.replace('-delta', ''), text: '' });
    block.text += chunk.text ?? chunk.argumentsDelta;
    if (block.type !== 'tool-call') continue;
    block.callId ||= chunk.id;
    block.name ||= chunk.name ?? '';
  }
  const blocks = byIndex.filter(({ text, name }) => text || name);
  return blocks.length > 0 ? [{ kind: 'assistant', time, state: 'unfinished', blocks }] : [];
}

function buildAppendedMessages({ type, time, data }: Row, events: Row[]) {
  if (type === 'user/message') {
    const { kind, plugin } = data.source;
    const author = kind === 'user' ? { kind } : { kind: 'context', source: plugin ?? kind };
    return [{ ...author, time, blocks: data.content.map(toBlock) }];
  }
  if (type === 'assistant/message') {
    const { inputTokens, cacheReadTokens = 0, outputTokens } = data.usage ?? {};
    const usage = data.usage && { inputTokens: inputTokens + cacheReadTokens, outputTokens };
    const { source, content } = data.message;
    const state = data.interrupted ? 'stopped' : 'complete';
    return [{ kind: 'assistant', time, state, model: source.model, usage, blocks: content.map(toBlock) }];
  }
  if (type !== 'tool/result') return [];
  const { callId } = data.message.source;
  const name = events.find((call) => call.type === 'tool/call' && call.data.callId === callId)?.data.name;
  const [{ content, isError = false }] = data.message.content;
  return [{ kind: 'tool-result', time, callId, name, isError, blocks: content.map(toBlock) }];
}

const ENDS_ATTEMPT = /^(llm\/retry|step\/end|turn\/end|assistant\/(message|attempt|chunk))$/;

export function buildConversation(events: Row[]) {
  const cited = new Set(events.flatMap((event) => event.sourceEventSeqs ?? []));
  const findNextEventType = (index: number) =>
    events.find(({ type }, eventIndex) => eventIndex > index && ENDS_ATTEMPT.test(type))?.type;
  let uncitedChunks: Row[] = [];
  return events.flatMap((event, index): Row[] => {
    const { type, time, data } = event;
    if (type === 'assistant/chunk') {
      if (cited.has(event.seq)) return [];
      uncitedChunks.push(event);
      const next = findNextEventType(index);
      if (next === type && data.chunk.type !== 'finish') return [];
      const attempt = uncitedChunks;
      uncitedChunks = [];
      return next === 'llm/retry'
        ? []
        : buildUnfinishedReply(
            attempt.map((candidate) => candidate.data.chunk),
            attempt[0]!.time,
          );
    }
    if (type === 'assistant/attempt' && findNextEventType(index) !== 'llm/retry') {
      return buildUnfinishedReply(
        data.stream.flatMap(expandChunks),
        data.stream[0]?.time ?? data.stream[0]?.time0,
      );
    }
    if (type === 'turn/end' && data.reason.kind !== 'completed') {
      const text = data.reason.error?.message;
      return [
        { kind: 'turn-end', time, outcome: data.reason.kind, blocks: text ? [{ type: 'text', text }] : [] },
      ];
    }
    if (type === 'command/run') {
      const blocks = [{ type: 'text', text: `/${data.name}${data.args ?? ''}` }];
      return [{ kind: 'command', time, commandId: data.commandId, name: data.name, blocks }];
    }
    if (type === 'command/done' && data.text) {
      const blocks = [{ type: 'text', text: data.text }];
      return [
        { kind: 'command-result', time, commandId: data.commandId, isError: data.kind === 'error', blocks },
      ];
    }
    if (event.surfaceOp === 'append') return buildAppendedMessages(event, events);
    if (type !== 'user/message' || data.source.plugin !== 'compact') return [];
    const { compactionId } = data.source;
    const record = events.find(
      (candidate) => candidate.type === 'compaction/summary' && candidate.data.compactionId === compactionId,
    );
    return [{ kind: 'compaction', time, blocks: record!.data.summary.map(toBlock) }];
  });
}

/** Drops the events that a loader synthesizes to close an open turn, since the reader shows only stored events. */
export async function loadDshConversation(release: Release, home: string, log: { id: string; path: string }) {
  const { events } = await loadSession(release, home, log.id);
  const stored: Record<string, number> = { 'tool/result': 0, 'turn/end': 0 };
  for (const { type } of readRows(log.path)) if (type in stored) stored[type]!++;
  return buildConversation(events.filter(({ type }) => !(type in stored) || stored[type]!-- > 0));
}
