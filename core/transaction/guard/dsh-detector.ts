import { basename } from 'node:path';
import { LogError } from '../../base/errors/failure.ts';
import { describeHeldLock, findDsh } from '../../dsh/process/dsh-presence.ts';
import { findLockedSession } from '../../dsh/process/session-lock.ts';
import type { RunContext } from './context.ts';
import { RunStoppedError } from './run.ts';

/** What one run has learned about DSH. Once detected, DSH counts as running until the run ends. */
export class DshDetector {
  readonly #context: RunContext;
  readonly #allowsRunningDsh: boolean;
  readonly #stopRun: (cause: RunStoppedError) => RunStoppedError;
  #description: string | undefined;

  /** Unless `allowsRunningDsh`, detecting DSH calls `stopRun`. */
  constructor(
    context: RunContext,
    allowsRunningDsh: boolean,
    stopRun: (cause: RunStoppedError) => RunStoppedError,
  ) {
    this.#context = context;
    this.#allowsRunningDsh = allowsRunningDsh;
    this.#stopRun = stopRun;
  }

  /** What is running and how to quit it. Undefined if DSH has not been detected. */
  get description(): string | undefined {
    return this.#description;
  }

  /** Stops the run and rejects, unless DSH is absent, or is allowed and its locks are visible to this process. */
  async checkProcesses(): Promise<void> {
    const presence = await findDsh(this.#context.home, this.#context.listProcesses);
    if (presence.state === 'stopped') return;
    this.#description = presence.message;
    if (!(this.#allowsRunningDsh && presence.state === 'running' && presence.areLocksVisible))
      throw this.#stopRun(new RunStoppedError('dsh-running', presence.message));
  }

  /** Stops the run and rejects if the home is across the WSL boundary, where no lock is shared, not even the home's. */
  async checkSystem(): Promise<void> {
    const presence = await findDsh(this.#context.home, () => Promise.resolve([]));
    if (presence.state === 'unknown')
      throw this.#stopRun(new RunStoppedError('dsh-running', presence.message));
  }

  /** A held lock reveals a DSH that is not in the process list, such as one in a container. */
  async checkLocks(directories: readonly string[]): Promise<void> {
    // DSH does not wait for a lock, so probing one could make it fail to open that session.
    if (this.#description !== undefined) return;
    const directory = await findLockedSession(directories);
    const error = directory === undefined ? undefined : this.recordHeldLock(directory);
    if (error instanceof RunStoppedError) throw error;
  }

  /** Records that DSH holds the lock of the session in `directory`, and returns that session's failure. */
  recordHeldLock(directory: string): LogError {
    const message = describeHeldLock(basename(directory));
    this.#description ??= message;
    return this.#allowsRunningDsh
      ? new LogError('session-locked', 'DSH has this session open')
      : this.#stopRun(new RunStoppedError('dsh-running', message, 'session-locked'));
  }

  /** The failure of a change that needs DSH stopped, if DSH has been detected. */
  getConflict(change = 'this change'): LogError | undefined {
    if (this.#description === undefined) return undefined;
    return new LogError('dsh-running', `${change} requires DSH to be stopped`);
  }
}
