/** English labels shared by `show` and the Markdown export. */
import type { SessionOrigin } from '../../dsh/format/lineage.ts';
import type { Block, Message, SessionMarks, SubCallFields } from './types.ts';

const ORIGIN_LABELS: Record<SessionOrigin, string> = {
  subagent: 'Subagent session',
  side: 'Side conversation',
  rewind: 'Rewind',
  fork: 'Fork',
};

/** Returns the labelled marks of a session. An ordinary session has none. */
export function listSessionMarks(marks: SessionMarks): (readonly [label: string, value: string])[] {
  return Object.entries({
    Origin: marks.origin && ORIGIN_LABELS[marks.origin],
    'Parent session': marks.parentSession,
    Status: marks.isArchived && 'Archived',
  }).flatMap(([label, value]) => (value ? [[label, value] as const] : []));
}

const formatCaller = ({ parentName, parentCallId, parentDescription }: SubCallFields): string =>
  `in ${parentName ?? parentCallId}${parentDescription ? ` (${parentDescription})` : ''}`;

export const IN_DATABASE_WARNING =
  'DSH keeps this session in its SQLite database and no longer updates its log file, so this text may be out of date.';

export function formatMessageHeading(message: Message): string {
  const time = message.time === null ? '' : formatUtcTime(message.time);
  return [formatAuthor(message), time, message.kind === 'assistant' && message.model]
    .filter(Boolean)
    .join(' · ');
}

function formatAuthor(message: Message): string {
  switch (message.kind) {
    case 'user':
      return 'User';
    case 'context':
      return message.source ? `Context from ${message.source}` : 'Context';
    case 'assistant':
      return message.state === 'complete' ? 'Assistant' : `Assistant (${message.state})`;
    case 'tool-result':
      return `Tool ${message.isError ? 'error' : 'result'}${message.name ? `: ${message.name}` : ''}`;
    case 'sub-call':
      return `Call ${formatCaller(message)}`;
    case 'sub-result':
      return `${message.isError ? 'Error' : 'Result'} of ${message.name} ${formatCaller(message)}`;
    case 'command':
      return 'Command';
    case 'command-result':
      return `Command ${message.isError ? 'error' : 'result'}`;
    case 'deliverables':
      return 'Deliverables';
    case 'compaction':
      return 'Compaction';
    case 'turn-end':
      return `Turn ended: ${message.outcome}`;
    case 'damage':
      return message.missingEvents ? 'Missing events' : 'Damaged part of the log';
  }
}

/** Returns undefined for a plain text block. */
export function formatBlockLabel(block: Block): string | undefined {
  switch (block.type) {
    case 'text':
      return undefined;
    case 'reasoning':
      return 'Reasoning';
    case 'tool-call':
      return `Tool call: ${block.name}`;
    case 'attachment':
      return `Attachment: ${block.mediaType}`;
    case 'file':
      return 'File';
    case 'other':
      return `Block of type ${block.name}`;
  }
}

export const formatUtcTime = (time: number): string =>
  new Date(time)
    .toISOString()
    .replace('T', ' ')
    .replace(/\.\d+Z$/, ' UTC');
