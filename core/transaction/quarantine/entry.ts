import type { FindingKind } from '../../engine/diagnosis/model/findings.ts';

/** A moved file or directory that can be restored. `quarantine --json` prints these keys. */
export interface QuarantineEntry {
  /** The name of the entry's directory in the quarantine. */
  readonly key: string;
  /** The session's id; for a stray file, its name. */
  readonly id: string;
  /** The original path, relative to the home, with `/`. */
  readonly path: string;
  /** The current path, in the same form. Under `sessions/` if a repair only renamed it. */
  readonly location: string;
  /** False if a repair only renamed it. */
  readonly isQuarantined: boolean;
  readonly isFolder: boolean;
  readonly why: FindingKind | 'requested';
  /** Unix time in milliseconds. */
  readonly movedAt: number;
  /** The run that moved it. */
  readonly run: string;
  readonly bytes: number;
}
