/** The sessions of a home with their lineage, read from the headers alone. */
import { groupWithYield, iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { Header } from '../format/header.ts';
import { getLineage, isDeletedWithParent } from '../format/lineage.ts';
import { openLogFile } from '../log/log-file.ts';
import { readHeader } from '../log/read-header.ts';
import type { LogEntry } from './logs.ts';
import { createItemFilter, getSessionDirectory, type Selection } from './select.ts';

export interface SessionNode {
  readonly id: string;
  /** The session's directory, relative to the home. */
  readonly path: string;
  /** Newest generation first. */
  readonly logs: readonly [LogEntry, ...LogEntry[]];
  /** Of the newest generation whose header is readable. */
  readonly header?: Header;
  /** Set for a subagent or side session, which DSH deletes with its parent. */
  readonly parentId?: string;
}

function findReadableHeader(logs: readonly LogEntry[]): Header | undefined {
  for (const log of logs) {
    try {
      using file = openLogFile(log);
      return readHeader(file).header;
    } catch {
      // An older generation has the same lineage.
    }
  }
  return undefined;
}

export class SessionTree {
  readonly sessions: readonly SessionNode[];
  readonly #childrenByParent: Map<string | undefined, SessionNode[]>;

  static async read(logs: readonly LogEntry[]): Promise<SessionTree> {
    const sessions: SessionNode[] = [];
    for await (const [path, group] of iterateWithYield(
      await groupWithYield(logs, (log) => getSessionDirectory(log.path)),
    )) {
      const sortedLogs = group.sort((a, b) => b.version - a.version);
      const header = findReadableHeader(sortedLogs);
      const lineage = getLineage(header ?? {});
      const parentId = isDeletedWithParent(lineage) ? lineage.parentSession : undefined;
      sessions.push({ id: sortedLogs[0].id, path, logs: sortedLogs, header, parentId });
    }
    return new SessionTree(sessions);
  }

  private constructor(sessions: readonly SessionNode[]) {
    this.sessions = sessions;
    this.#childrenByParent = Map.groupBy(sessions, ({ parentId }) => parentId);
  }

  /** A path in `selection` may be a session's directory or any of its logs. */
  selectSessions(selection: Selection): SessionNode[] {
    // A log has the id of its session.
    const isSelected = createItemFilter(selection, this.sessions);
    return this.sessions.filter((session) => isSelected(session) || session.logs.some(isSelected));
  }

  listChildren({ id }: Pick<SessionNode, 'id'>): readonly SessionNode[] {
    return this.#childrenByParent.get(id) ?? [];
  }

  /** `roots` and the descendants that `shouldFollow` accepts, each once, children before their parent. */
  collectSubtrees(
    roots: readonly SessionNode[],
    shouldFollow: (child: SessionNode, parent: SessionNode) => boolean = () => true,
  ): SessionNode[] {
    const visited = new Set<SessionNode>();
    const ordered: SessionNode[] = [];
    const visitSession = (session: SessionNode): void => {
      if (visited.has(session)) return;
      visited.add(session);
      for (const child of this.listChildren(session)) if (shouldFollow(child, session)) visitSession(child);
      ordered.push(session);
    };
    roots.forEach(visitSession);
    return ordered;
  }
}
