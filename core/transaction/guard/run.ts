import type { HomeListing, LogEntry } from '../../dsh/home/logs.ts';
import type { History } from '../../store/history/history.ts';
import type { TaskControl } from '../../base/workers/control.ts';
import type { RunContext } from './context.ts';
import type { DshDetector } from './dsh-detector.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { FileResult, RunOutcome } from '../../base/errors/records.ts';

/** Stops the whole run. It is also reported as the failure of each log in progress. */
export class RunStoppedError extends LogError {
  readonly outcome: RunOutcome;

  constructor(
    outcome: RunOutcome,
    message: string,
    reason: 'dsh-running' | 'session-locked' = 'dsh-running',
  ) {
    super(reason, message);
    this.outcome = outcome;
  }
}

/** The state of one operation on one home, passed to each of its steps. */
export interface Run<Result extends FileResult = FileResult> {
  readonly id: string;
  readonly context: RunContext;
  /** False for a dry run, which holds no lock and may change nothing. */
  readonly shouldApply: boolean;
  /** The home as it was when the run began, or at the last `refresh`. */
  readonly listing: HomeListing;
  readonly history: History;
  /** Reads `listing` and `history` again, after files have been moved. */
  refresh(): Promise<void>;
  /** True after a cancellation or after a DSH that the run does not allow was detected. No new work may start. */
  readonly isStopped: boolean;
  /** Adds logs to the total that progress is measured against. */
  addLogs(logs: readonly Pick<LogEntry, 'path' | 'size'>[]): void;
  /** For the task that reads `log`: it reports progress and is stopped with the run. */
  createTaskControl(log: Pick<LogEntry, 'path'>): TaskControl;
  reportResult(result: Result): void;
  readonly dsh: DshDetector;
  /** Rejects with a `LogError` unless DSH is known to be absent. Also stops a run that does not allow a running DSH. */
  assertDshStopped(): Promise<void>;
}
