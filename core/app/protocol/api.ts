import type { FileResult } from '../../base/errors/records.ts';
import type { SettingIssue } from '../../store/settings/issues.ts';
import type { SettingsPatch } from '../../store/settings/schema.ts';
import type { AppState, JobResult, LogRef, RunRef, Savings } from './app-state.ts';
import type { SessionInfo } from './session-filter.ts';
import type { ErrorTrace } from './error-trace.ts';
import type { Language } from './language.ts';
import type {
  ConversationPage,
  Diagnosis,
  ExportedFile,
  FindingKind,
  FindResult,
  BackupSummary,
  PastRun,
  HomeUsage,
  MessageMatch,
  QuarantinedItem,
  TrashItem,
  SessionHeader,
} from './payloads.ts';

export type { Language } from './language.ts';
export type * from './app-state.ts';
export type * from './payloads.ts';

/**
 * A log that is on disk now. Unless `status` is `vacuumed`, `savedBytes` is what a vacuum of it would save, also
 * for a restored log or one below the thresholds. It is negative if originals are kept.
 */
export interface SessionRow extends FileResult, LogRef {
  /** The current file size. */
  readonly bytes: number;
  /** False if the saving is unknown. `status` is then `skipped-live`, or `deferred` until it has been measured. */
  readonly isMeasured: boolean;
  /** For `skipped-live`: when `liveWindowMs` ends. */
  readonly liveUntil?: number;
  /** A vacuum is in effect, even if its undo data was deleted. */
  readonly isVacuumed: boolean;
  /** The id of the oldest vacuum since the log's last repair. Absent if there is no vacuum to undo. */
  readonly undoId?: string;
  /** The log's session, for `matchesFilter`. The same for each generation. Absent until a scan has read it. */
  readonly session?: SessionInfo;
  /** This log's part of `AppState.savedBytes`. */
  readonly netSavedBytes: number;
}

/** Without one, a method returns the whole list. */
export interface PageRequest {
  readonly offset: number;
  readonly limit: number;
}

export type BackupSizeKey = 'recordBytes' | 'originalBytes' | 'parityBytes' | 'pluginOriginalBytes';

/** Sums over the whole of `listBackups`. */
export interface BackupTotals extends Readonly<Record<BackupSizeKey, number>> {
  readonly logCount: number;
  /** The logs with `holdsOnlyCopy`. */
  readonly onlyCopyCount: number;
  /** The logs that no longer exist, but still have kept files. */
  readonly orphanCount: number;
}

export type WithHome<Item> = Item & { readonly home: string };

/** With `preview`, nothing changes and the result says what would. */
export interface ChangeRequest {
  readonly logs: readonly LogRef[];
  readonly preview?: boolean;
}

/** `id` is an `UndoableOperation.id`, a `QuarantinedItem.key` or a `TrashItem.key`. */
export interface OperationRef {
  readonly home: string;
  readonly id: string;
}

export interface UndoRequest {
  readonly operations: readonly OperationRef[];
  /** Undo a repair although the turns added since then leave the log: confirm first. */
  readonly discardLaterTurns?: boolean;
  readonly preview?: boolean;
}

export interface RestoreRunsRequest {
  readonly runs: readonly RunRef[];
  readonly preview?: boolean;
}

export interface UndoResult extends JobResult {
  /** How many vacuums that the request did not name are undone too, or would be. */
  readonly laterVacuumCount: number;
}

export interface ApproveRequest {
  readonly id: string;
  readonly logs?: readonly LogRef[];
  /** Values of `CleanupPart.task`. */
  readonly tasks?: readonly string[];
}

/** A candidate of a cleanup task. `path` may be any file or directory in the home. */
export interface CleanupRef extends LogRef {
  readonly task: string;
}

export interface MoveSessionsRequest extends ChangeRequest {
  /** The project directory, as an absolute path. */
  readonly to: string;
}

export interface DeletePermanentlyRequest {
  readonly what: 'trash' | 'quarantine';
  /** The entries that the user saw. Any added since then stay. */
  readonly entries: readonly OperationRef[];
  readonly preview?: boolean;
}

export interface SearchRequest {
  readonly query: string;
  /** From the previous page. Without it a new search starts, and the previous one is stopped. */
  readonly continuation?: string;
}

export interface SessionMatches extends LogRef, Pick<SessionInfo, 'id' | 'title' | 'cwd' | 'error'> {
  readonly modifiedAt: number;
  /** The number of messages that contain the query. 0 if `error` says why the log could not be searched. */
  readonly matchCount: number;
  /** The first three. `readPage({ around })` takes their `cursor`. */
  readonly matches: readonly MessageMatch[];
}

export interface SearchPage {
  readonly results: readonly SessionMatches[];
  /** Null on the last page. */
  readonly continuation: string | null;
}

export interface ForgetChangeRequest extends ChangeRequest {
  readonly what: 'originals' | 'everything';
  /** Also delete a file that may be the only copy of some turns (`BackupSummary.holdsOnlyCopy`). */
  readonly force?: boolean;
}

export interface About {
  /** The versions of Node and, in the app, Electron. */
  readonly runtime: string;
  readonly system: string;
  /** The path of the application log. */
  readonly logPath: string;
  /** Null if the build does not know its repository. */
  readonly releasesUrl: string | null;
}

/**
 * The methods that the window can call on the service.
 *
 * A job resolves when it ends, which may take minutes; meanwhile `AppState.job` has its progress. A refusal
 * is an outcome (`dsh-running`, `busy`), never a rejection. A call that does reject gives an `ApiError`.
 */
export interface Api {
  getState(): Promise<AppState>;

  /** Checks DSH, the settings and the homes now, and resolves when changed logs have been measured. */
  refresh(): Promise<void>;
  /** The service polls DSH and the homes only while some window is visible. A new connection counts as visible. */
  setVisible(request: { isVisible: boolean }): Promise<void>;

  /** Largest first in each home. Reads no log. */
  listSessions(): Promise<readonly SessionRow[]>;
  /** Measures every home. Works while DSH runs. */
  scan(): Promise<JobResult>;
  /**
   * Queues exactly `logs`, ignoring the thresholds and `maxFilesPerRun`, and runs what is ready, also beside DSH.
   * The rest stays in `AppState.queue`. Null if all of it has to wait.
   */
  vacuum(request: { logs: readonly LogRef[] }): Promise<JobResult | null>;
  /** Like `vacuum`, for the offer `id`. `logs` and `tasks` narrow its parts; what they leave out stays on offer. */
  approve(request: ApproveRequest): Promise<JobResult | null>;
  postponeOffer(request: { id: string }): Promise<void>;
  cancelQueue(): Promise<void>;
  cancel(): Promise<void>;

  /** Undoes these operations and any later vacuums of their logs. Each result lists them in `undoes`. */
  undo(request: UndoRequest): Promise<UndoResult>;
  /** Like `undo`, for every operation of these runs. Also reports the runs' logs that it leaves out. */
  restoreRuns(request: RestoreRunsRequest): Promise<UndoResult>;
  /** Newest first. A page shorter than `limit` is the last. */
  listRuns(page?: PageRequest): Promise<readonly WithHome<PastRun>[]>;
  /** The rest of `PastRun.files`. */
  listRunFiles(request: RunRef & PageRequest): Promise<readonly FileResult[]>;
  /** Largest first in each home. */
  listBackups(page?: PageRequest): Promise<readonly WithHome<BackupSummary>[]>;
  getBackupTotals(): Promise<BackupTotals>;
  /** Cannot be undone: confirm first. */
  forget(request: ForgetChangeRequest): Promise<JobResult>;

  /** The logs that had findings at the last health check. Reads no log. */
  listFindings(): Promise<readonly WithHome<Diagnosis>[]>;
  /** The explanation of each finding kind in each language. Constant for the life of the process. */
  getFindingDescriptions(): Promise<Record<FindingKind, Record<Language, string>>>;
  checkHealth(): Promise<JobResult<Diagnosis>>;
  repair(request: ChangeRequest & { compat?: boolean }): Promise<JobResult<Diagnosis>>;
  quarantine(request: ChangeRequest): Promise<JobResult>;
  listQuarantined(): Promise<readonly WithHome<QuarantinedItem>[]>;
  /** For rows marked `superseded`. Their vacuums can then no longer be undone: confirm first. */
  removeSuperseded(request: ChangeRequest): Promise<JobResult>;

  /** Every byte of each home, by category. Opens no log. Some savings are unmeasured until `previewCleanup` has run. */
  getUsage(): Promise<readonly HomeUsage[]>;
  /** Runs every cleanup task as a dry run. Each result has its `task`. Works while DSH runs. */
  previewCleanup(): Promise<JobResult>;
  /** Queues exactly `items`, which are checked again when DSH is not running. Null if they have to wait. */
  clean(request: { items: readonly CleanupRef[] }): Promise<JobResult | null>;
  /** The items behind one entry of `Offer.cleanup`. */
  listOfferedCleanup(request: PageRequest & { task: string }): Promise<readonly (CleanupRef & Savings)[]>;
  /** Moves the sessions of `logs` to the trash, with their subagent and side descendants. One result per session. */
  deleteSessions(request: ChangeRequest): Promise<JobResult>;
  moveSessions(request: MoveSessionsRequest): Promise<JobResult>;
  /** Newest first. `undo` restores an item by its `key`. */
  listTrash(page?: PageRequest): Promise<readonly WithHome<TrashItem>[]>;
  getTrashTotals(): Promise<{ readonly itemCount: number; readonly bytes: number }>;
  /** Empties the trash or the quarantine. Cannot be undone: confirm first. */
  deletePermanently(request: DeletePermanentlyRequest): Promise<JobResult>;

  /** Searches the message text of every session. Resolves soon after the first result. Not a job. */
  searchMessages(request: SearchRequest): Promise<SearchPage>;
  readHeader(request: LogRef): Promise<SessionHeader>;
  /** The last page, or the one `before`, `after` or `around` a cursor. */
  readPage(
    request: LogRef & {
      before?: string;
      after?: string;
      around?: string;
      fromStart?: boolean;
      limit?: number;
    },
  ): Promise<ConversationPage>;
  findInSession(request: LogRef & { query: string; endIndex?: number }): Promise<FindResult>;
  /** A hint that these logs may be opened next. */
  prefetch(request: { logs: readonly LogRef[] }): Promise<void>;
  /** Writes a new file in the Downloads directory and returns its path. */
  exportSession(request: LogRef & { format: 'md' | 'jsonl' }): Promise<ExportedFile>;

  /** Applies at once. `homes` replaces the list; an empty one means the discovered homes. */
  updateSettings(changes: SettingsPatch): Promise<void>;
  answerPluginImport(request: { accept: boolean }): Promise<void>;
  setPaused(request: { paused: boolean }): Promise<void>;
  /** Opens the system's directory picker. Null when cancelled, and always in a browser. */
  chooseDirectory(): Promise<string | null>;
  dismissFailure(): Promise<void>;
  dismissNotices(): Promise<void>;

  getAbout(): Promise<About>;
  /** English text for a bug report. Contains no conversation text, title or path. */
  getDiagnostics(): Promise<string>;
  /** Writes an error of the page to the application log. */
  reportPageError(trace: ErrorTrace): Promise<void>;
}

/** The view that a tray item or a notification opens. Also the page's initial `location.hash`. */
export type View = 'sessions' | 'health' | 'history' | 'settings';

/** One-way events from the service to the window. */
export interface WindowEvents {
  stateChanged(state: AppState): void;
  showView(view: View): void;
}

/** A plain object, since it crosses a process boundary. `message` is English. */
export interface ApiError {
  /** `invalid-settings` has `issues`. `settings-file`: the settings file must be corrected or dismissed first. */
  readonly code: 'bad-request' | 'invalid-settings' | 'settings-file' | 'failed';
  readonly message: string;
  readonly issues?: readonly SettingIssue[];
}

/** `window.dshVacuum` in Electron. It carries the same JSON texts as the WebSocket of `dsh-vacuum ui`. */
export interface Bridge {
  post(message: string): void;
  onMessage(listener: (message: string) => void): void;
}
