/** Converts a generated v3 log to v4. Covers only the rows that the generators write. */
import { rmSync } from 'node:fs';
import { readRows, type Row, writeLog } from './log-file.ts';

function convertMessage(message: Row) {
  const { role, source, content } = message;
  if (source.kind === 'tool') {
    const [{ toolCallId, content: blocks, isError }] = content;
    Object.assign(message, { role: 'tool', toolCallId, content: blocks, isError });
  }
  if (source.kind !== 'plugin') return;
  const { plugin, ...rest } = source;
  const kind = role === 'system' ? 'system-prompt' : plugin === 'compact' ? 'compact-checkpoint' : plugin;
  message.source = { ...rest, kind };
}

/** Replaces the log, and returns the new path. */
export function convertToV4(home: string, path: string) {
  const [header, ...events] = readRows(path);
  for (const { type, data } of events) {
    for (const message of data.messages ?? [type === 'user/message' ? data : data.message])
      if (message?.source) convertMessage(message);
  }
  rmSync(path);
  return writeLog(home, [{ ...header, version: 4 }, ...events]);
}
