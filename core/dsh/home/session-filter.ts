// The renderer loads this module through core/app/protocol, so it must not import Node built-ins.
import { type Lineage, SESSION_ORIGINS } from '../format/lineage.ts';

/** One session directory, as `list` shows it. Strings are untrusted text from a log. */
export interface SessionInfo extends Lineage {
  readonly id: string;
  /** The newest readable log, relative to the home. */
  readonly path: string;
  readonly version: number;
  /** The size of all generations. */
  readonly bytes: number;
  readonly title?: string;
  readonly cwd?: string;
  /** Null if the header is unreadable, in which case `cwd` and the lineage are unknown. */
  readonly createdAt: number | null;
  /** The time of the last event. If that is unknown, the newest mtime of the logs. */
  readonly lastUsedAt: number;
  /** The whole log is readable, and has no turn and no message. */
  readonly isBlank: boolean;
  readonly isArchived: boolean;
  /** DSH keeps the session in its SQLite store, so the log may be out of date. */
  readonly inDatabase?: boolean;
  /** Why the log cannot be read. */
  readonly error?: string;
}

/** `main` is a session without an origin. */
export const FILTER_ORIGINS = ['main', ...SESSION_ORIGINS] as const;
export type FilterOrigin = (typeof FILTER_ORIGINS)[number];

/** A session must meet every criterion that is set. */
export interface SessionFilter {
  /** An absolute path that must equal the session's `cwd`. */
  readonly project?: string;
  /** Any of these. */
  readonly origins?: readonly FilterOrigin[];
  readonly olderThanMs?: number;
  readonly largerThanBytes?: number;
  readonly isArchived?: true;
  readonly isBlank?: true;
}

/** Whether `path` starts with a drive letter or is a UNC path, whatever the current platform. */
export const isWindowsPath = (path: string): boolean => /^([a-z]:[/\\]|\\\\)/i.test(path);

const normalizePath = (path: string): string =>
  (isWindowsPath(path) ? path.replaceAll('\\', '/').toLowerCase() : path).replace(/(?<!\/)\/+$/, '');

export function getFilterOrigin({ origin, createdAt }: SessionInfo): FilterOrigin | undefined {
  return origin ?? (createdAt === null ? undefined : 'main');
}

/** A session whose value for a criterion is unknown does not match. */
export function matchesFilter(session: SessionInfo, filter: SessionFilter, now: number): boolean {
  const { project, origins, olderThanMs, largerThanBytes } = filter;
  const { cwd, inDatabase, lastUsedAt } = session;
  return (
    (project === undefined || (cwd !== undefined && normalizePath(cwd) === normalizePath(project))) &&
    (origins === undefined || origins.some((origin) => origin === getFilterOrigin(session))) &&
    (olderThanMs === undefined || (!inDatabase && now - lastUsedAt > olderThanMs)) &&
    (largerThanBytes === undefined || session.bytes > largerThanBytes) &&
    (!filter.isArchived || session.isArchived) &&
    (!filter.isBlank || session.isBlank)
  );
}
