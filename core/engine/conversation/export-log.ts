import { getEntryMessage } from './message-parser.ts';
import { readSessionMarks } from './header-fields.ts';
import { indexSpans } from './frame-index.ts';
import type { OpenLog } from './open-log.ts';
import { iterateEntries } from './iterate-entries.ts';
import { readSessionHeaderOnce } from './summary.ts';
import type { ExportFormat, ExportResult } from './types.ts';
import { EXPORT_FORMATS } from './export-formats.ts';

const CHUNK_LENGTH = 32 * 1024;

/** Resolves when the destination is ready for more. */
export type ExportWriter = (text: string) => Promise<unknown>;

/** Streams the whole conversation to `write`, without truncating messages. */
export async function exportLog(
  log: OpenLog,
  format: ExportFormat,
  write: ExportWriter,
): Promise<ExportResult> {
  const formatter = EXPORT_FORMATS[format];
  let pendingText = formatter.formatHeader?.(await readSessionHeaderOnce(log)) ?? '';
  let messageCount = 0;
  let damageCount = 0;
  const indexedLog = await indexSpans(log);
  const marks = await readSessionMarks(indexedLog);
  for (const entry of iterateEntries(indexedLog)) {
    const message = getEntryMessage(entry);
    messageCount++;
    if (message.kind === 'damage') damageCount++;
    pendingText += formatter.formatMessage(message, marks);
    if (pendingText.length < CHUNK_LENGTH) continue;
    await write(pendingText);
    pendingText = '';
  }
  await write(pendingText);
  return { messages: messageCount, damaged: damageCount, ...(log.inDatabase && { inDatabase: true }) };
}
