import { createHash } from 'node:crypto';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { LogValidator, type LogMetadata } from '../../dsh/validation/log-validator.ts';
import type { LogEvent } from '../../dsh/format/events.ts';
import { getReferenceFields } from '../../dsh/format/references.ts';
import { V0 } from '../../dsh/format/v0.ts';
import { readLineBlocks } from '../../dsh/log/line-blocks.ts';
import { type LogLocation, openLogFile } from '../../dsh/log/log-file.ts';
import { createReadReporter, type TaskControl } from '../../base/workers/control.ts';

export interface LogContents {
  readonly text: Digest;
  readonly metadata: LogMetadata;
  /** A digest for each event that is not a fragment, excluding its seq fields. */
  readonly conversation: readonly string[];
}

/** Opening a session adds `session/end-seed`, which is not part of any turn. */
const NON_CONVERSATION_TYPES = new Set(['assistant/chunk', 'session/end-seed']);

/** Reads a whole log. Throws if it is invalid. */
export function readLogContents(location: LogLocation, control: TaskControl): LogContents {
  const conversation: string[] = [];
  const validator = new LogValidator((event) => {
    if (!NON_CONVERSATION_TYPES.has(event.type)) conversation.push(computeEventDigest(event));
  });
  const text = new Digester();
  using file = openLogFile(location);
  for (const block of readLineBlocks(file, { onRead: createReadReporter(control) })) {
    validator.validateBlock(block);
    text.update(block);
  }
  return { text: text.digest(), metadata: validator.getMetadata(), conversation };
}

function computeEventDigest({ type, time, data }: LogEvent): string {
  // No tool renumbers a watermark, so it must be equal in both logs.
  const references = getReferenceFields(V0, type)
    .filter(({ shape }) => shape !== 'watermark')
    .map(({ key }) => key);
  const fields = Object.entries(data).filter(([key]) => !references.includes(key));
  return createHash('sha256')
    .update(JSON.stringify([type, time, fields]))
    .digest('base64')
    .slice(0, 12);
}
