// The renderer loads this module through core/app/protocol, so it must not import Node built-ins.

export const SESSION_ORIGINS = ['subagent', 'side', 'rewind', 'fork'] as const;

/** The header's `origin`, or `fork` for a session that inherits events and has no `origin`. */
export type SessionOrigin = (typeof SESSION_ORIGINS)[number];

/** Both fields are absent for an ordinary session. */
export interface Lineage {
  readonly origin?: SessionOrigin;
  /** Id of the source session, which may no longer exist. Current DSH does not record it for a fork. */
  readonly parentSession?: string;
}

type LineageFields = Partial<Record<'origin' | 'parentSession' | 'isSeeded' | 'seedLength', unknown>>;

/** `header` may be unvalidated. An unknown `origin` value yields no origin, since it may come from a newer DSH. */
export function getLineage(header: LineageFields): Lineage {
  const parentSession = typeof header.parentSession === 'string' ? header.parentSession : '';
  const inheritsEvents = header.isSeeded === true || Boolean(header.seedLength) || parentSession !== '';
  const originName = header.origin ?? (inheritsEvents ? 'fork' : undefined);
  const origin = SESSION_ORIGINS.find((name) => name === originName);
  return { ...(origin && { origin }), ...(parentSession && { parentSession }) };
}

/** DSH deletes `subagent` and `side` sessions with their parent. Forks and rewinds outlive it. */
export const isDeletedWithParent = ({ origin, parentSession }: Lineage): boolean =>
  parentSession !== undefined && (origin === 'subagent' || origin === 'side');
