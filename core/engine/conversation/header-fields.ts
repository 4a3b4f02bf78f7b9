/** Session properties that need no pass over the log. */
import { type JsonObject, toObject } from '../../base/bytes/json.ts';
import { findLineEnd } from '../../base/bytes/lines.ts';
import { getLineage } from '../../dsh/format/lineage.ts';
import { readWorkspaceState } from '../../dsh/home/workspace-file.ts';
import type { IndexedLog } from './frame-index.ts';
import { readLinesFrom } from './line-source.ts';
import { readRow, toName, toTimestamp } from './messages.ts';
import type { OpenLog } from './open-log.ts';
import type { SessionHeader, SessionMarks } from './types.ts';

/** Reads the log's first line. Missing or damaged fields get default values. */
export function readHeaderFields(
  log: IndexedLog,
): Pick<SessionHeader, 'createdAt' | 'cwd' | 'origin' | 'parentSession'> {
  let header: JsonObject = {};
  for (const { bytes } of readLinesFrom(log, 0)) {
    header = toObject(readRow(Buffer.from(bytes.toString('utf8', 0, findLineEnd(bytes, 0)).trim())));
    break;
  }
  const cwd = toName(header.cwd);
  return {
    createdAt: toTimestamp(header.createdAt),
    ...(cwd && { cwd }),
    ...getLineage({ ...header, parentSession: toName(header.parentSession) }),
  };
}

/** The flag is stored outside the log, so it is never cached with the log's summary. */
export async function readArchivedFlag({ home, id }: OpenLog): Promise<Pick<SessionHeader, 'isArchived'>> {
  return (await readWorkspaceState(home)).archivedIds.has(id) ? { isArchived: true } : {};
}

export async function readSessionMarks(log: IndexedLog): Promise<SessionMarks> {
  const { origin, parentSession } = readHeaderFields(log);
  return { origin, parentSession, ...(await readArchivedFlag(log)), inDatabase: log.inDatabase };
}
