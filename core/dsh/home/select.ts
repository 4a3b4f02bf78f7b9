import { UsageError } from '../../base/errors/failure.ts';
import type { HomeListing } from './logs.ts';

const ID_PREFIX = 'session-';

/** Returns the id that equals `query` or, failing that, the only id with that prefix. `session-` may be omitted. */
export function resolveSessionId(query: string, ids: Iterable<string>): string {
  const knownIds = new Set(ids);
  if (knownIds.has(query)) return query;
  const matches = [...knownIds].filter(
    (id) => query !== '' && (id.startsWith(query) || id.startsWith(ID_PREFIX + query)),
  );
  const [only, ...others] = matches;
  if (only === undefined) throw new UsageError(`No session matches "${query}".`);
  if (others.length === 0) return only;
  const examples = matches.slice(0, 3).join(', ') + (matches.length > 3 ? ', …' : '');
  throw new UsageError(`"${query}" matches ${matches.length} sessions: ${examples}`);
}

/** Whether the user named the items, which lifts some checks. A filter names nothing. */
export const isExplicitSelection = ({ sessions, paths }: Selection): boolean =>
  Boolean(sessions?.length) || paths !== undefined;

/** Whether `selection` has names or a filter, as opposed to covering the whole home by default. */
export const isRestrictedSelection = (selection: Selection): boolean =>
  isExplicitSelection(selection) || selection.matchingDirectories !== undefined;

/** Returns `sessions/PROJECT/SESSION` for that path or any path below it. */
export function getSessionDirectory(path: string): string {
  // `split` is several times slower, and this runs for every log of a home.
  const projectEnd = path.indexOf('/', path.indexOf('/') + 1);
  const sessionEnd = projectEnd < 0 ? -1 : path.indexOf('/', projectEnd + 1);
  return sessionEnd < 0 ? path : path.slice(0, sessionEnd);
}

export const isMatchingPath = ({ matchingDirectories }: Selection, path: string): boolean =>
  matchingDirectories?.has(getSessionDirectory(path)) ?? true;

interface SelectableItem {
  readonly id: string;
  readonly path: string;
  /** For an item that was moved out of `sessions/`. A filter applies to this path. */
  readonly originalPath?: string;
}

/** `selection.sessions` is resolved among the items of `lists`. */
export function createItemFilter(
  selection: Selection,
  ...lists: (readonly SelectableItem[])[]
): (item: SelectableItem) => boolean {
  const isExplicit = isExplicitSelection(selection);
  const allIds = selection.sessions?.length ? lists.flatMap((items) => items.map(({ id }) => id)) : [];
  const ids = new Set(selection.sessions?.map((query) => resolveSessionId(query, allIds)));
  const paths = new Set(selection.paths);
  return ({ id, path, originalPath = path }) =>
    isMatchingPath(selection, originalPath) &&
    (!isExplicit || paths.has(path) || (ids.size > 0 && ids.has(id)));
}

/** Keeps the order of `items`. An empty `paths` selects nothing. */
export function selectItems<Item extends SelectableItem>(
  items: readonly Item[],
  selection: Selection,
): Item[] {
  return items.filter(createItemFilter(selection, items));
}

export function selectLogs(
  { logs, inaccessibleEntries }: HomeListing,
  selection: Selection,
): Pick<HomeListing, 'logs' | 'inaccessibleEntries'> {
  const isSelected = createItemFilter(selection, logs, inaccessibleEntries);
  return { logs: logs.filter(isSelected), inaccessibleEntries: inaccessibleEntries.filter(isSelected) };
}

/** Which logs an operation covers. With no field set, the whole home. */
export interface Selection {
  /** Session ids, or unambiguous prefixes. */
  readonly sessions?: readonly string[];
  /** Exact `FileResult.path` values. A path that no longer exists is ignored. */
  readonly paths?: readonly string[];
  /** The session directories that matched a `SessionFilter`. Nothing outside them is selected. */
  readonly matchingDirectories?: ReadonlySet<string>;
}
