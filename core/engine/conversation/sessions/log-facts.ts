/** Reads what `list` shows of one log. Only the header, the titles and the last row of each block are parsed. */
import { NEWLINE } from '../../../base/bytes/ascii.ts';
import { type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { findLineEnd } from '../../../base/bytes/lines.ts';
import { getSessionTitle } from '../../../dsh/format/session-summary.ts';
import type { SessionInfo } from '../../../dsh/home/session-filter.ts';
import type { IndexedLog } from '../frame-index.ts';
import { readHeaderFields } from '../header-fields.ts';
import { readLinesFrom } from '../line-source.ts';
import { readRow, toName, toTimestamp } from '../messages.ts';
import { DAMAGE_ROW } from '../span-text.ts';

type HeaderKey = 'cwd' | 'origin' | 'parentSession' | 'createdAt';

export interface LogFacts extends Pick<SessionInfo, HeaderKey | 'title' | 'isBlank' | 'error'> {
  /** Null if the end of the log is unreadable. */
  readonly lastEventAt: number | null;
}

/** No leading quote: `indexOf` first scans for the first byte, so that should be a rare one. */
const TITLE_MARKER = Buffer.from('/title"');
/** The types of rows that exist only once a session has been used. */
const CONTENT_TYPE = /^(turn|step|user|assistant|steering|tool|command)\/|-chunks$/;

export const createErrorFacts = (error: string): LogFacts => ({
  createdAt: null,
  lastEventAt: null,
  isBlank: false,
  error,
});

export function readLogFacts(log: IndexedLog): LogFacts {
  const header = readHeaderFields(log);
  let title: string | undefined;
  let lastEventAt: number | null = null;
  let isBlank = header.createdAt !== null;
  for (const { bytes } of readLinesFrom(log, 0)) {
    isBlank &&= !hasContent(bytes);
    title = findLastTitle(bytes) ?? title;
    const { time, time0, createdAt } = readRowAt(bytes, bytes.length - 1);
    lastEventAt = toTimestamp(time ?? time0 ?? createdAt);
  }
  return { ...header, title, lastEventAt, isBlank };
}

/** Parses the line that contains `offset`. Returns an empty object if that is not a row. */
function readRowAt(bytes: Buffer, offset: number): JsonObject {
  const start = bytes.subarray(0, offset).lastIndexOf(NEWLINE) + 1;
  return toObject(readRow(bytes.subarray(start, findLineEnd(bytes, offset))));
}

/** A damaged row counts as content, because it may have been a message. */
function hasContent(bytes: Buffer): boolean {
  for (let start = 0; start < bytes.length; start = findLineEnd(bytes, start)) {
    const { type } = readRowAt(bytes, start);
    if (typeof type !== 'string' || type === DAMAGE_ROW || CONTENT_TYPE.test(type)) return true;
  }
  return false;
}

function findLastTitle(bytes: Buffer): string | undefined {
  let title: string | undefined;
  for (let offset = 0; (offset = bytes.indexOf(TITLE_MARKER, offset)) >= 0;) {
    const { type, data } = readRowAt(bytes, offset);
    title = getSessionTitle({ type: toName(type), data: toObject(data) }) ?? title;
    offset = findLineEnd(bytes, offset);
  }
  return title === undefined ? undefined : toName(title);
}
