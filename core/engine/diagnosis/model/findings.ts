/** The doctor's results. Keys and values are public: scripts match on them. */
import type { FileResult } from '../../../base/errors/records.ts';
import type { ReleaseEffects, ReleaseId } from '../../../dsh/releases/index.ts';

export type { Effect } from '../../../dsh/releases/release.ts';
export type { ReleaseId as Release } from '../../../dsh/releases/index.ts';

/** The `kind` of a `FindingDefinition`. Stored results may have kinds that this version does not define. */
export type FindingKind = string;

export type Severity =
  /** The log differs from what DSH wrote or meant to write. */
  | 'damage'
  /** The log is valid for the release that wrote it, but another release refuses it. */
  | 'compat'
  /** The log is healthy. */
  | 'note';

export type Remedy =
  /** `repair` rewrites the log and keeps the original. For a `compat` finding, only on request. */
  | 'rewrite'
  /** `repair` computes the exact bytes from parity. */
  | 'rebuild'
  /** `repair` renames the file or directory to match its header. */
  | 'rename'
  /** `repair` moves the file or directory out of `sessions/`. */
  | 'quarantine'
  /** `repair` removes the incomplete last write, but only from a session that is selected by id. */
  | 'trim'
  /** `move` attaches the session to a project directory that the user chooses. */
  | 'move'
  | 'vacuum'
  | 'none';

/** What DSH no longer has after the remedy. The original is always kept. */
export type Loss =
  | 'nothing'
  /** Token timings of a reply whose text survives. */
  | 'timings'
  /** A plugin's own record, or a field that no release reads. */
  | 'metadata'
  /** Events that the damage had already made unreadable. The surrounding events are retained. */
  | 'damaged-part'
  /** The whole file, until it is restored. */
  | 'file';

export interface FindingLocation {
  /** Zero-based; frame 0 contains the header. Absent in a plain log. */
  readonly frame?: number;
  /** The file offset of that frame or, in a plain log, of that line. */
  readonly offset?: number;
  /** One-based, counting readable lines only; line 1 is the header. */
  readonly line?: number;
  readonly expectedSeq?: number;
  readonly actualSeq?: number;
}

/** Holds no conversation text. */
export interface Finding {
  readonly kind: FindingKind;
  readonly severity: Severity;
  readonly effects: ReleaseEffects;
  /** The location of the first occurrence. */
  readonly place: FindingLocation;
  readonly count: number;
  /** The event type, field or path concerned. Untrusted: render it as text. */
  readonly subject?: string;
  readonly remedy: Remedy;
  readonly loss: Loss;
  /** With `damaged-part`: the number of missing events, if the seqs determine it. */
  readonly lostEvents?: number;
  /** With `bad-frame`: how many rows are salvaged from frames that fail verification. Their text may be altered. */
  readonly unverifiedRows?: number;
  /** One English sentence. */
  readonly message: string;
}

/**
 * One log, or one stray file. From `doctor` its status is `healthy`, `oversized`, `incompatible` or `damaged`;
 * `repair` adds `would-repair`, `repaired`, `would-quarantine` and `quarantined`.
 */
export interface Diagnosis extends FileResult {
  /** Most severe first. */
  readonly findings: readonly Finding[];
  /** The result comes from the catalog, because the log is unchanged. */
  readonly remembered?: boolean;
  /** The release that `status` refers to. Absent if the log could not be analyzed. */
  readonly target?: ReleaseId;
  /** The header's `cwd` is not a directory on this machine. */
  readonly cwdMissing?: boolean;
}
