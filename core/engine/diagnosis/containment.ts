/** Checks whether one log contains another's whole conversation, independent of format and seqs. Blocking. */
import { createHash } from 'node:crypto';
import { filterObjects, toObject } from '../../base/bytes/json.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';
import { getFragmentText } from '../../dsh/format/events.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import { DEFAULT_TARGET } from '../../dsh/releases/index.ts';
import { CHUNK, type EventRow, getEventMessage, isEventRow, type Row } from './model/row.ts';
import type { ReadableLog } from './salvage/readable-ranges.ts';
import { runPipeline, withRowSource } from './analyze-log.ts';

/** Receives one part of the conversation: a message, a title, a queued prompt, or the streamed text of a step. */
type PartConsumer = (kind: 'record' | 'stream', text: string) => void;

const computeDigest = (text: string): string => createHash('sha256').update(text, 'utf16le').digest('base64');

export function containsLog(outer: LogEntry, inner: LogEntry, onRead: ReadableLog['onRead']): boolean {
  let expectedParts: { kind: string; length: number; digest: string }[] = [];
  const isReadable = readParts(inner, onRead, () => {
    expectedParts = [];
    return (kind, text) => expectedParts.push({ kind, length: text.length, digest: computeDigest(text) });
  });
  let matchedCount = 0;
  readParts(outer, onRead, () => {
    matchedCount = 0;
    return (kind, text) => {
      const part = expectedParts[matchedCount];
      if (part?.kind !== kind || text.length < part.length) return;
      // The inner log may end in the middle of a reply.
      if (computeDigest(kind === 'stream' ? text.slice(0, part.length) : text) === part.digest)
        matchedCount++;
    };
  });
  return isReadable && matchedCount === expectedParts.length;
}

/** Returns whether `log` is readable. `createConsumer` is called once per read attempt. */
function readParts(
  log: LogEntry,
  onRead: ReadableLog['onRead'],
  createConsumer: () => PartConsumer,
): boolean {
  using file = openLogFile(log);
  const isReadable = withRowSource(file, log, { onRead }, (rowSource) => {
    const onPart = createConsumer();
    let streamed = '';
    const endStep = (): void => {
      if (streamed !== '') onPart('stream', streamed);
      streamed = '';
    };
    runPipeline(rowSource, { compat: false, rebuild: false, release: DEFAULT_TARGET }, (row) => {
      streamed += getStreamedText(row);
      if (row.type === 'step/end') endStep();
      if (isEventRow(row))
        for (const record of listPreservedValues(row)) onPart('record', JSON.stringify([row.time, record]));
    });
    endStep();
    return true;
  });
  return isReadable ?? false;
}

function getStreamedText(row: Row): string {
  if (row.type !== CHUNK)
    return filterObjects(row.event?.data.stream)
      .map((record) => getFragmentText(record.type, record))
      .join('');
  const { type, data } = row.event ?? parseRow(row.bytes, row.start, row.end) ?? {};
  return getFragmentText(type, toObject(data));
}

/** Returns the values that a migration preserves. It renames sources and moves the system prompt. */
function listPreservedValues({ type, event }: EventRow): unknown[] {
  const { data } = event;
  if (type === 'session/title') return [data.title];
  if (type === 'agent/inbox/spliced') return filterObjects(data.inserted).map(({ content }) => content);
  if (type === 'command/run') return [[data.name, data.args]];
  if (type === 'command/done') return [[data.kind, data.text]];
  // The v3 migration renames this event.
  if (type === 'tool/ptc-dispatch' || type === 'tool/code-dispatch')
    return [[data.name, data.arguments, data.content]];
  if (type === 'feedback/record') return [data.text];
  if (!event.surfaceOp || type === 'system/message') return [];
  const { content } = getEventMessage(event);
  const [block] = filterObjects(content);
  return [type === 'tool/result' && block?.type === 'tool-result' ? block.content : content];
}
