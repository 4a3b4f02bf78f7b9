/** `breaks-list`: no session is listed. `refuses`: this session does not open. `hides`: it is not listed. */
export type Effect = 'breaks-list' | 'refuses' | 'hides';

/** Defects that every release treats alike share a class. Doctor rules name classes, never releases. */
export type DefectClass =
  /** The first zstd frame does not decode to exactly one line. */
  | 'unreadable-first-frame'
  /** The first line can be read but is not a session header. */
  | 'invalid-header'
  | 'unknown-header-field'
  /** The header's `cwd` is not an absolute path on this operating system. */
  | 'foreign-cwd'
  /** A log's directory or encoding differs from the one that its header and the home require. */
  | 'invalid-path'
  /** The file name and the header give different format versions. */
  | 'version-mismatch'
  /** A frame, line, seq or event after the header is invalid. */
  | 'invalid-events'
  /** An event type, envelope field or value is not part of the log's format. */
  | 'unknown-content'
  /** An event type is listed in the release's `unknownEventTypes`. */
  | 'later-event-type'
  /** A v0 `sourceEventSeqs` contains a range. */
  | 'range-citations'
  /** A payload has a shape that an earlier DSH release wrote. */
  | 'legacy-payload'
  /** The log is valid in its own format but violates a precondition of the format migration. */
  | 'migration-violation'
  /** The nesting, pairing, references or message fields violate a rule that is checked at every open from v4 on. */
  | 'relationship-violation';

/** The CPU time that a release needs to open a log, as a linear model. */
export interface OpenCost {
  readonly msPerMegabyte: number;
  readonly msPerThousandFragments: number;
  /** The multiplier for a log that the release must migrate first. */
  readonly migrationFactor: number;
}

/** What one DSH release accepts. */
export interface DshRelease<Id extends string = string> {
  readonly id: Id;
  /** The format that the release writes. It migrates any older log that it reads. */
  readonly formatVersion: number;
  /** Whether the release reads a log of format `version` in a session whose newest log has `newestVersion`. */
  readonly readsGeneration: (version: number, newestVersion: number) => boolean;
  /** Event types that later releases added to `formatVersion`. The release accepts them only if `ignorable`. */
  readonly unknownEventTypes?: ReadonlySet<string>;
  readonly openCost: OpenCost;
  /** Undefined for a class that the release tolerates. */
  readonly effects: Readonly<Record<DefectClass, Effect | undefined>>;
}

/** The first format whose own loader checks the nesting and pairing of events. Before it, only a migration does. */
const FIRST_STRICT_FORMAT = 4;

export const isStructureChecked = ({ formatVersion }: DshRelease, logVersion: number): boolean =>
  logVersion < formatVersion || logVersion >= FIRST_STRICT_FORMAT;
