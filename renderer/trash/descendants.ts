import type { SessionRow } from '../../core/app/protocol/api.ts';
import { isDeletedWithParent } from '../../core/app/protocol/lineage.ts';
import { getSessionKey } from '../service/logs.ts';

export interface SessionRef {
  readonly home: string;
  readonly id: string;
}

/** The session key of the parent of a subagent or side session. Undefined for any other session. */
export const getParentKey = ({ home, session }: SessionRow): string | undefined =>
  session && isDeletedWithParent(session)
    ? getSessionKey({ home, id: session.parentSession as string })
    : undefined;

/** Counts the subagent and side descendants of `parents` among `rows`, excluding `parents` themselves. */
export function countDescendants(rows: readonly SessionRow[], parents: readonly SessionRef[]): number {
  const childrenByParent = Map.groupBy(rows, getParentKey);
  const keys = new Set(parents.map(getSessionKey));
  const parentCount = keys.size;
  // Iteration also visits the keys that are added meanwhile.
  for (const key of keys) for (const child of childrenByParent.get(key) ?? []) keys.add(getSessionKey(child));
  return keys.size - parentCount;
}
