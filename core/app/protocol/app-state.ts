import type { LogRef } from '../../dsh/home/log-ref.ts';
import type { JobKind } from './job-kinds.ts';
import type { Language } from './language.ts';
import type {
  FileResult,
  FileStatus,
  LoadCounts,
  Progress,
  Reason,
  RunOutcome,
  RunTotals,
  Trigger,
} from '../../base/errors/records.ts';
import type { SettingIssue } from '../../store/settings/issues.ts';
import type { Settings, SettingsPatch } from '../../store/settings/schema.ts';

export type { JobKind, LogRef };

/** What the tray icon shows. */
export type AppStatus = 'off' | 'idle' | 'waiting' | 'working' | 'approval' | 'attention';

/** `unknown`: processes cannot be listed, which blocks writes as `running` does. */
export type DshStatus = 'running' | 'stopped' | 'unknown';

export interface HomeInfo {
  readonly path: string;
  /** Whether the home has a `sessions` directory. */
  readonly exists: boolean;
  /** Listed in `settings.homes`, rather than discovered. */
  readonly added: boolean;
}

/** The DSH that the process list shows. */
export interface DshProcess {
  readonly label: string;
  readonly pid: number;
  /** It must be quit from its tray icon, since closing its window only hides it. */
  readonly isDesktop: boolean;
}

/** Why a due run, or approved work, has not started. `describeWait` words it. */
export type Wait =
  | {
      readonly reason:
        | 'paused'
        | 'settings-invalid'
        | 'home-unavailable'
        | 'dsh-running'
        | 'dsh-unknown'
        | 'user-active'
        | 'busy';
      readonly until?: undefined;
    }
  | {
      /** `retry`: the last attempt met a lock whose holder cannot be polled. */
      readonly reason: 'start-delay' | 'min-interval' | 'recently-written' | 'retry';
      readonly until: number;
    };

export interface ScheduleState {
  readonly paused: boolean;
  /** Null while the schedule is off or paused. In the past while a run is due. */
  readonly nextRunAt: number | null;
  readonly lastRunAt: number | null;
  /** Null unless a run is due and has not started. */
  readonly wait: Wait | null;
  /** The due run has waited for a week or more: offer Scan now. */
  readonly isOverdue: boolean;
}

export interface Savings {
  /** Freed at once, net of undo data. Negative if originals are kept. */
  readonly savedBytes: number;
  /** Freed when the trash is emptied. */
  readonly trashedBytes: number;
}

export interface CleanupPart extends Savings {
  /** The name of a cleanup task. */
  readonly task: string;
  readonly itemCount: number;
}

/** Vacuums and cleanups that were measured together. Its `Savings` are the sums of `vacuum` and `cleanup`. */
export interface Workload extends Savings {
  /** The logs to vacuum. */
  readonly logs: readonly LogRef[];
  readonly vacuum: Required<LoadCounts> & { readonly savedBytes: number };
  readonly cleanup: readonly CleanupPart[];
}

/** A workload that waits for the user's approval. */
export interface Offer extends Workload {
  /** Changes when the offer is replaced, or is measured again for new settings. */
  readonly id: string;
  readonly createdAt: number;
  /** The user chose "Not now". The offer can still be approved, but asks for no attention. */
  readonly isPostponed: boolean;
  /** The logs that the figures omit because they were in use or over `maxFilesPerRun`. */
  readonly omittedCount: number;
}

/** A workload that the user has approved and that has not run yet. */
export interface Queue extends Workload {
  /** One entry per reason, the most frequent first. `until` is the earliest. Empty while all of it is starting or running. */
  readonly waits: readonly (Wait & { readonly itemCount: number })[];
}

export interface RunningJob {
  readonly kind: JobKind;
  readonly trigger: Trigger;
  /** Progress within `home`. */
  readonly progress: Progress;
  readonly home: string;
  readonly cancelling: boolean;
}

export interface RunRef {
  readonly home: string;
  readonly run: string;
}

export interface JobSummary {
  readonly kind: JobKind;
  readonly trigger: Trigger;
  readonly dryRun: boolean;
  readonly finishedAt: number;
  readonly outcome: RunOutcome;
  /** English detail, unless the outcome is `done`. */
  readonly message?: string;
  readonly totals: RunTotals;
  /** The runs that changed something, in order. `restoreRuns` takes them. */
  readonly runs: readonly RunRef[];
  /** How many files ended with each status. A repair may quarantine, and an approval may vacuum and trash. */
  readonly statusCounts: Readonly<Partial<Record<FileStatus, number>>>;
  /** How many files were left unchanged for each reason. `session-missing` counts `JobResult.missingLogs`. */
  readonly skipCounts: Readonly<Partial<Record<Reason, number>>>;
}

export interface JobResult<Result extends FileResult = FileResult> extends JobSummary {
  readonly files: readonly (Result & LogRef)[];
  /** The requested logs that no longer exist. */
  readonly missingLogs: readonly LogRef[];
}

/** A problem with the app's own files or settings. It is shown until `dismissNotices`. */
export interface Notice {
  readonly kind:
    'settings-set-aside' | 'settings-invalid' | 'state-set-aside' | 'login-item-failed' | 'error';
  /** English detail. */
  readonly message: string;
  /** The new path of the invalid file. */
  readonly path?: string;
  /** The settings that are invalid, unknown or, for `logFile`, not writable. */
  readonly issues?: readonly SettingIssue[];
}

/** The old plugin's config.json. After an answer it is offered again only if its importable values change. */
export interface PluginImportOffer {
  readonly path: string;
  /** What accepting would change. Empty when the file cannot be used. */
  readonly settings: SettingsPatch;
  /** In English: what could not be read or carried over. */
  readonly problems: readonly string[];
  /** The keys among `problems`. Empty if the whole file cannot be read. */
  readonly issues: readonly SettingIssue[];
}

export interface AppState {
  readonly version: string;
  /** A browser has no notifications or directory picker. */
  readonly shell: 'electron' | 'browser';
  /** False in a browser, and on macOS unless the app is packaged. */
  readonly canOpenAtLogin: boolean;
  /** `settings.language`, or the system's. */
  readonly language: Language;
  /** True until the first job ends or the schedule is enabled. */
  readonly firstRun: boolean;
  readonly status: AppStatus;
  /** Polled while a window is visible or something waits for DSH. Null before the first poll. */
  readonly dsh: DshStatus | null;
  /** Set while `dsh` is `running`. */
  readonly dshProcess: DshProcess | null;
  /** In English: why `dsh` is `unknown`. */
  readonly dshProblem: string | null;
  readonly homes: readonly HomeInfo[];
  /** The home was given with `--home`, so `settings.homes` has no effect. */
  readonly homesFixed: boolean;
  /** While the settings file cannot be used, the last valid settings. */
  readonly settings: Settings;
  /** The settings file cannot be used, so `updateSettings` is refused and nothing is vacuumed. */
  readonly areSettingsInvalid: boolean;
  /** The values of `settings.target`: `latest`, then each known DSH release, newest first. */
  readonly targets: readonly Settings['target'][];
  readonly notices: readonly Notice[];
  readonly pluginImport: PluginImportOffer | null;
  readonly schedule: ScheduleState;
  readonly offer: Offer | null;
  readonly queue: Queue | null;
  readonly job: RunningJob | null;
  /** The newest job that changed something. */
  readonly lastResult: JobSummary | null;
  /** Survives a restart. Cleared by `dismissFailure`, or when the same kind of job succeeds. */
  readonly failure: JobSummary | null;
  /** The newest vacuum that can still be undone, by passing its `runs` to `restoreRuns`. */
  readonly lastVacuum: Pick<JobSummary, 'runs'> | null;
  /** What vacuums have removed from the existing logs, minus the undo data still kept. Negative with originals. */
  readonly savedBytes: number;
  /** The sum of `savedBytes` over the rows that are `would-vacuum` or `skipped-restored`. */
  readonly reclaimableBytes: number;
  /** The rows that `reclaimableBytes` omits because they are not measured or are in use. */
  readonly unmeasuredCount: number;
  /** Logs that changed since the scan are being measured in the background. This blocks no job. */
  readonly isMeasuring: boolean;
  /** The user cancelled the latest job of these kinds, so a window must not start one unasked. */
  readonly cancelledKinds: readonly JobKind[];
  /** The number of damaged logs at the last health check. */
  readonly damaged: number;
  /** When the user's last scan completed. From then on the rows follow the disk. Null after a launch. */
  readonly scannedAt: number | null;
  /** When `listFindings` was last filled. Null after a launch, and again when logs have changed. */
  readonly checkedAt: number | null;
  /** Incremented whenever a list may have changed and should be fetched again. */
  readonly revision: number;
}
