import { performRun } from '../../operations/runner/perform-run.ts';
import { listBatchKeys } from '../../transaction/trash/list.ts';
import { Poller } from './poller.ts';
import type { JobDependencies } from './queue-runner.ts';

const CHECK_INTERVAL_MS = 60 * 60_000;

/** Every applying run ends by expiring the trash. This one does nothing else, and works beside DSH. */
const EXPIRY_PLAN = {
  operation: 'empty',
  shouldApply: true,
  isMaintenance: true,
  dshRequirement: 'none',
} as const;

/** Applies `trashRetentionDays` hourly, even with the schedule off. Has no timer while every trash is empty. */
export class TrashExpirer {
  readonly #dependencies: JobDependencies;
  readonly #poller = new Poller(() => this.expire(), CHECK_INTERVAL_MS);
  #polling: Disposable | undefined;
  #pendingExpiry: Promise<void> | undefined;

  constructor(dependencies: JobDependencies) {
    this.#dependencies = dependencies;
  }

  /** Never rejects. */
  expire(): Promise<void> {
    return (this.#pendingExpiry ??= this.#expireHomes().finally(() => (this.#pendingExpiry = undefined)));
  }

  /** Starts or stops the timer, and returns the homes whose trash is not empty. */
  async updateTimer(): Promise<string[]> {
    const { preferences, stateFile, runner } = this.#dependencies;
    const homes: string[] = [];
    for (const home of stateFile.current.started ? preferences.existingHomes : [])
      if ((await listBatchKeys(home).catch(() => [])).length > 0) homes.push(home);
    if (homes.length > 0 && !runner.isClosed) this.#polling ??= this.#poller.subscribe();
    else this.#stopTimer();
    return homes;
  }

  async close(): Promise<void> {
    this.#stopTimer();
    await this.#pendingExpiry;
  }

  async #expireHomes(): Promise<void> {
    const { preferences, stateFile, runner, diskSync, createContext } = this.#dependencies;
    for (const home of await this.updateTimer()) {
      // With an invalid settings file, `trashRetentionDays` may not be the user's.
      if (preferences.problem || stateFile.current.paused) return;
      await runner.runIfIdle(async () => {
        await performRun(createContext(home), EXPIRY_PLAN, async () => undefined).catch(() => undefined);
      });
      await diskSync.readHomes();
    }
  }

  #stopTimer(): void {
    this.#polling?.[Symbol.dispose]();
    this.#polling = undefined;
  }
}
