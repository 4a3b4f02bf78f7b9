/** The lines of the run log and of `--json`. None holds conversation text except a session's `title`. */

import type { OperationName } from './operation-names.ts';

export type { OperationName };

/** Who started a run: a command, a click, or the schedule. */
export type Trigger = 'cli' | 'user' | 'schedule';

export type FileStatus =
  | 'would-vacuum'
  | 'vacuumed'
  | 'below-threshold'
  | 'skipped-live'
  | 'skipped-restored'
  | 'deferred'
  | 'unsupported'
  | 'verify-failed'
  | 'unreadable'
  | 'unreadable-tail'
  | 'unparsable'
  | 'prune-failed'
  | 'error'
  | 'would-restore'
  | 'restored'
  | 'nothing-to-restore'
  | 'restore-refused'
  | 'healthy'
  | 'oversized'
  | 'incompatible'
  | 'damaged'
  | 'would-repair'
  | 'repaired'
  | 'would-quarantine'
  | 'quarantined'
  | 'would-trash'
  | 'trashed'
  | 'would-move'
  | 'moved'
  | 'nothing-to-move'
  | 'move-refused'
  | 'retained'
  | 'would-remove'
  | 'removed'
  | 'remove-refused';

/** Why a log was skipped or failed. The window translates the code; `message` is the English detail. */
export type Reason =
  | 'too-few-fragments'
  | 'no-saving'
  | 'recently-written'
  | 'dsh-running'
  | 'session-locked'
  | 'changed-meanwhile'
  | 'restored-by-user'
  | 'over-cap'
  | 'future-version'
  | 'other-store'
  | 'torn-tail'
  | 'empty'
  | 'not-a-log'
  | 'bad-frame'
  | 'bad-row'
  | 'over-limit'
  | 'proof-failed'
  | 'disk-full'
  | 'no-permission'
  | 'io-error'
  | 'internal-error'
  | 'no-record'
  | 'record-damaged'
  | 'log-differs'
  | 'later-turns'
  | 'stops-at-repair'
  | 'later-repair'
  | 'in-quarantine'
  | 'in-trash'
  | 'later-move'
  | 'session-missing'
  | 'needs-repair'
  | 'only-copy'
  | 'destination-exists'
  | 'not-redundant'
  | 'references-unknown'
  | 'unknown-header'
  | 'in-database'
  | 'future-mtime';

/** One change that can be undone. */
export interface UndoableOperation {
  /** Unique in its home. `restore --operation` takes it. */
  readonly id: string;
  /** `rebuild` is a repair from parity, which restored the exact bytes. */
  readonly operation: 'vacuum' | 'repair' | 'rebuild' | 'quarantine' | 'rename' | 'trash' | 'move';
  /** `run` and `at` are empty if the undo record is damaged. */
  readonly run: string;
  /** ISO 8601. */
  readonly at: string;
}

/** Why frames were merged but no fragments joined. */
export type LosslessReason =
  | 'requested'
  | 'old-plugin-active'
  | 'delivery-marker'
  | 'legacy-row'
  | 'unknown-event'
  | 'unknown-source'
  | 'unmappable-reference'
  | 'unusual-row';

/** The two parts of `eventsBefore` and `eventsAfter`. Absent for a log that was not read, and in older records. */
export interface LoadCounts {
  /** Events with a seq. A vacuum reduces them only in v0 and v1. */
  readonly loadedEventsBefore?: number;
  readonly loadedEventsAfter?: number;
  /** Fragments inside events, which a vacuum reduces from v2 on. 0 in v0 and v1. */
  readonly streamFragmentsBefore?: number;
  readonly streamFragmentsAfter?: number;
}

export interface FileResult extends LoadCounts {
  readonly id: string;
  /** Relative to the home, with `/`. Names a log uniquely. */
  readonly path: string;
  readonly status: FileStatus;
  readonly reason?: Reason;
  readonly message?: string;
  /** Shown to the user, never written to the run log. */
  readonly title?: string;
  readonly cwd?: string;
  readonly version: number;
  /** A newer generation of this session exists. */
  readonly superseded?: boolean;
  readonly modifiedAt: number;
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** The size of this operation's undo record and backup. */
  readonly keptBytes: number;
  /** `bytesBefore - bytesAfter - keptBytes`. */
  readonly savedBytes: number;
  /** Events DSH must load, with fragments unpacked. Null when the log was not read. */
  readonly eventsBefore: number | null;
  readonly eventsAfter: number | null;
  readonly lossless?: LosslessReason;
  readonly losslessDetail?: string;
  /** DSH has imported the session into its SQLite store, so this file may be out of date. */
  readonly inDatabase?: boolean;
  /** Clean: the name of the cleanup task. */
  readonly task?: string;
  /** Restore: the operations that are undone, newest first. */
  readonly undoes?: readonly UndoableOperation[];
  /** Restore: how many turns leave the log, or would have to. */
  readonly laterTurns?: number;
  /** Moved to the trash, and freed when that is emptied. These bytes are part of `keptBytes`, not of `savedBytes`. */
  readonly trashedBytes?: number;
}

/** Sums over the logs a run changed, or would change. */
export interface RunTotals extends LoadCounts {
  readonly files: number;
  readonly changed: number;
  readonly failed: number;
  /** The logs that were skipped whatever their saving, and their size. The sums omit them. Absent in older records. */
  readonly skipped?: number;
  readonly skippedBytes?: number;
  /** Freed when the trash is emptied. Absent if nothing is moved to the trash. */
  readonly trashedBytes?: number;
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  readonly savedBytes: number;
  readonly eventsBefore: number;
  readonly eventsAfter: number;
}

/**
 * `dsh-running`: some or all of the work was left undone because DSH is, or may be, running.
 * `busy`: another operation holds the home.
 */
export type RunOutcome = 'done' | 'cancelled' | 'dsh-running' | 'busy' | 'error';

interface RecordEnvelope {
  /** ISO 8601. */
  readonly t: string;
  readonly run: string;
}

export type RunRecord<Result extends FileResult = FileResult> =
  | (RecordEnvelope & {
      mark: 'run-start';
      operation: OperationName;
      trigger: Trigger;
      home: string;
      dryRun: boolean;
    })
  | (RecordEnvelope & { mark: 'file' } & Result)
  | (RecordEnvelope & { mark: 'run-error'; outcome: RunOutcome; message: string })
  | (RecordEnvelope & { mark: 'run-end'; outcome: RunOutcome; durationMs: number } & RunTotals);

export interface RunReport<Result extends FileResult = FileResult> {
  readonly run: string;
  readonly operation: OperationName;
  readonly home: string;
  readonly dryRun: boolean;
  readonly outcome: RunOutcome;
  /** Set unless the outcome is `done`. */
  readonly message?: string;
  /** Why the run log could not be written, if it could not. */
  readonly runLogProblem?: string;
  /** Sorted by size, descending. */
  readonly files: readonly Result[];
  readonly totals: RunTotals;
}

export interface Progress {
  readonly filesDone: number;
  readonly filesTotal: number;
  readonly bytesDone: number;
  readonly bytesTotal: number;
}
