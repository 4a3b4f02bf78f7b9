import type { ProcessLister } from '../../dsh/process/process-list.ts';
import type { Environment } from '../../dsh/home/homes.ts';
import type { Settings } from '../../store/settings/schema.ts';
import type { Progress, RunRecord, Trigger } from '../../base/errors/records.ts';

/** An operation's dependencies. Tests inject the clock and the process list. */
export interface RunContext {
  /** Absolute. */
  readonly home: string;
  readonly settings: Settings;
  /** For expanding `settings.logFile`. Defaults to `process.env`. */
  readonly env?: Environment;
  readonly trigger: Trigger;
  readonly listProcesses: ProcessLister;
  readonly now: () => number;
  /** Omits a read-only run from the run log. */
  readonly skipRunLog?: boolean;
  /** The calling thread serves no window or tray, so tasks may block it for a fraction of a second at a time. */
  readonly mayBlock?: boolean;
  /** An applying run first waits for DSH to exit. */
  readonly shouldWaitForDsh?: boolean;
  /** Called when that wait starts, and when what it waits for changes. */
  readonly onWait?: (message: string) => void;
  readonly signal?: AbortSignal;
  readonly onRecord?: (record: RunRecord) => void;
  readonly onProgress?: (progress: Progress) => void;
}
