import { forEachWithYield, groupWithYield } from '../../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import type { SessionInfo } from '../../../dsh/home/session-filter.ts';
import { compareReadability } from '../select-log.ts';
import type { LogFacts } from './log-facts.ts';

/** The generations of one session. The first is the one to read. */
export type SessionLogs = readonly [LogEntry, ...LogEntry[]];

export const getLogDirectory = ({ path }: Pick<LogEntry, 'path'>): string =>
  path.slice(0, path.lastIndexOf('/'));

/** By `getLogDirectory`. */
export async function groupSessionLogs(logs: Iterable<LogEntry>): Promise<Map<string, SessionLogs>> {
  const groups = await groupWithYield(logs, getLogDirectory);
  await forEachWithYield(groups.values(), (group) => group.length > 1 && group.sort(compareReadability));
  return groups;
}

export const getNewestMtime = (logs: SessionLogs): number =>
  logs.reduce((newest, { modifiedAt }) => Math.max(newest, Math.round(modifiedAt)), 0);

/** `facts` are those of `logs[0]`. */
export function createSessionInfo(
  logs: SessionLogs,
  facts: LogFacts,
  archivedIds: ReadonlySet<string>,
): SessionInfo {
  const [{ id, path, version, newestVersion, inDatabase }] = logs;
  const isCurrent = version === newestVersion && !inDatabase;
  return {
    id,
    path,
    version,
    bytes: logs.reduce((sum, { size }) => sum + size, 0),
    title: facts.title,
    cwd: facts.cwd,
    origin: facts.origin,
    parentSession: facts.parentSession,
    createdAt: facts.createdAt,
    lastUsedAt: (isCurrent ? facts.lastEventAt : null) ?? getNewestMtime(logs),
    isBlank: isCurrent && facts.isBlank,
    isArchived: archivedIds.has(id),
    inDatabase,
    error: facts.error,
  };
}
