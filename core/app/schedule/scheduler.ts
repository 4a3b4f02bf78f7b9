import pLimit from 'p-limit';
import type { DshStatus, Queue, ScheduleState, Wait } from '../protocol/app-state.ts';
import { getHomeState, updateHomes } from '../state/saved-state.ts';
import type { StateFile } from '../state/state-file.ts';
import type { Settings } from '../../store/settings/schema.ts';
import { WakeTimer } from './wake-timer.ts';
import { getTimedWait } from './start-conditions.ts';
import { scheduleNextRun, resolveScheduledRun, WEEK_MS } from './scheduled-runs.ts';

const WAITING_POLL_INTERVAL_MS = 30_000;
const IDLE_POLL_INTERVAL_MS = 15 * 60_000;

/** The waits that end only when the user does something, and so can last for a week. */
const OPEN_ENDED_REASONS: ReadonlySet<Wait['reason']> = new Set([
  'dsh-running',
  'dsh-unknown',
  'home-unavailable',
  'user-active',
  'retry',
] as const);

export interface SchedulerPorts {
  readonly stateFile: StateFile;
  now(): number;
  listHomes(): readonly string[];
  /** Updates the results of `listHomes` and `isHomeAvailable`. */
  refreshHomes(): Promise<void>;
  isHomeAvailable(home: string): boolean;
  /** While the settings file cannot be used, the last valid settings. */
  getSettings(): Settings;
  areSettingsInvalid(): boolean;
  /** Lists the processes, and so updates the results of `getDshStatus`. */
  pollDsh(): Promise<unknown>;
  getDshStatus(home: string): DshStatus | undefined;
  isUserActive(): boolean;
  isBusy(): boolean;
  /** Resolves to false if the run was interrupted and is still due. */
  runScheduled(homes: readonly string[]): Promise<boolean>;
  getQueue(): Queue | null;
  /** Runs the queued items that are ready. */
  runQueue(): Promise<void>;
  /** Returns false if this process cannot show a notification. */
  notifyOverdue(wait: Wait): boolean;
  onChange(): void;
  onError(error: unknown): void;
}

/** Starts the weekly run and the approved work, once their conditions are met. */
export class Scheduler {
  readonly #ports: SchedulerPorts;
  readonly #launchedAt: number;
  readonly #wakeTimer = new WakeTimer(() => void this.wake());
  readonly #serialize = pLimit(1);
  #pendingWake: Promise<void> | undefined;
  #refusedAt: number | null = null;
  #isRunning = false;
  #isStopped = false;

  constructor(ports: SchedulerPorts) {
    this.#ports = ports;
    this.#launchedAt = ports.now();
  }

  /** The reason to wait is derived on each read, so it cannot outlive its cause. */
  get state(): ScheduleState {
    const { stateFile, listHomes, now } = this.#ports;
    const dueAt = this.#getNextRunTime();
    const wait = this.#isRunning ? null : this.#getWait();
    return {
      paused: stateFile.current.paused,
      nextRunAt: dueAt ?? null,
      lastRunAt: this.#getLastRunTime(listHomes()),
      wait,
      isOverdue:
        wait !== null && OPEN_ENDED_REASONS.has(wait.reason) && (dueAt ?? Infinity) + WEEK_MS <= now(),
    };
  }

  /** Starts any pending run now, and resolves when it has ended. Never rejects. */
  wake(): Promise<void> {
    return (this.#pendingWake ??= this.#serialize(async () => {
      this.#pendingWake = undefined;
      if (this.#isStopped) return;
      await this.#startPendingRuns().catch(this.#ports.onError);
      this.#setWakeTimer();
      this.#ports.onChange();
    }));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#wakeTimer.clear();
    await this.wake();
  }

  /** Updates each home's `booking` from the settings, the homes and the clock. */
  async reschedule(): Promise<void> {
    const { stateFile, now, listHomes } = this.#ports;
    const settings = this.#ports.getSettings();
    if (this.#ports.areSettingsInvalid()) return;
    await stateFile.update((state) =>
      settings.enabled
        ? updateHomes({ ...state, started: true }, listHomes(), ({ booking }) => ({
            booking: resolveScheduledRun(booking, settings.schedule, now()),
          }))
        : updateHomes(state, Object.keys(state.homes), () => ({ booking: null })),
    );
  }

  async #startPendingRuns(): Promise<void> {
    const { stateFile, now, refreshHomes, runQueue } = this.#ports;
    await refreshHomes();
    await this.reschedule();
    await runQueue();

    if ((await this.#findReadyHomes()).length > 0) {
      await stateFile.runExclusive(() => this.#runReadyHomes());
      // Blocked by something that cannot be polled, such as another process or a DSH in a container.
      if ((await this.#findReadyHomes()).length > 0) this.#refusedAt = now();
    }
    await this.#notifyIfOverdue();
  }

  /** Lists the processes only if DSH is all that a due run may be waiting for. */
  async #findReadyHomes(): Promise<string[]> {
    const isDshRelevant = (home: string): boolean =>
      [undefined, 'dsh-running', 'dsh-unknown'].includes(this.#getHomeWait(home)?.reason);
    if (this.#listDueHomes().some(isDshRelevant)) await this.#ports.pollDsh();
    return this.#listReadyHomes();
  }

  #listReadyHomes(): string[] {
    return this.#listDueHomes().filter((home) => this.#getHomeWait(home) === null);
  }

  /** An unavailable home may stay so for ever, so another home's reason takes precedence. */
  #getWait(): Wait | null {
    const waits = this.#listDueHomes().flatMap((home) => this.#getHomeWait(home) ?? []);
    return waits.find(({ reason }) => reason !== 'home-unavailable') ?? waits[0] ?? null;
  }

  #getHomeWait(home: string): Wait | null {
    const ports = this.#ports;
    if (ports.areSettingsInvalid()) return { reason: 'settings-invalid' };
    if (!ports.isHomeAvailable(home)) return { reason: 'home-unavailable' };
    const times = { now: ports.now(), launchedAt: this.#launchedAt, refusedAt: this.#refusedAt };
    const timedWait = getTimedWait(
      { ...times, lastRunAt: this.#getLastRunTime([home]) },
      ports.getSettings(),
    );
    if (timedWait) return timedWait;
    if (ports.isBusy()) return { reason: 'busy' };
    const dshStatus = ports.getDshStatus(home);
    if (dshStatus === 'running' || dshStatus === 'unknown') return { reason: `dsh-${dshStatus}` };
    return ports.isUserActive() ? { reason: 'user-active' } : null;
  }

  /** `booking` advances only after the run has ended, so that a crash does not lose the run. */
  async #runReadyHomes(): Promise<void> {
    const { stateFile, now, runScheduled, getSettings, refreshHomes, isHomeAvailable } = this.#ports;
    // Listed again under the lock: another process may have just completed the run.
    const homes = this.#listReadyHomes();
    if (homes.length === 0 || this.#isStopped) return;
    this.#isRunning = true;
    using cleanup = new DisposableStack();
    cleanup.defer(() => (this.#isRunning = false));
    if (!(await runScheduled(homes))) return;
    // A home that was unmounted during the run stays due.
    await refreshHomes();
    await stateFile.update((state) =>
      updateHomes(state, homes.filter(isHomeAvailable), ({ booking }) => ({
        booking: booking && scheduleNextRun(booking, getSettings().schedule, now()),
        lastRunAt: now(),
      })),
    );
  }

  async #notifyIfOverdue(): Promise<void> {
    const { stateFile, notifyOverdue, now } = this.#ports;
    const { wait, isOverdue } = this.state;
    const homes = this.#listDueHomes().filter((home) => {
      const { booking, overdueNotifiedFor } = getHomeState(stateFile.current, home);
      return booking && booking.dueAt + WEEK_MS <= now() && booking.dueAt !== overdueNotifiedFor;
    });
    if (!wait || !isOverdue || homes.length === 0 || !notifyOverdue(wait)) return;
    await stateFile.update((state) =>
      updateHomes(state, homes, ({ booking }) => ({ overdueNotifiedFor: booking?.dueAt ?? null })),
    );
  }

  #setWakeTimer(): void {
    const { stateFile, getQueue, now } = this.#ports;
    const dueAt = this.#getNextRunTime();
    const queue = stateFile.current.paused ? null : getQueue();
    if (this.#isStopped || (dueAt === undefined && !queue)) return this.#wakeTimer.clear();
    const times = [dueAt, this.#getWait()?.until, ...(queue?.waits.map(({ until }) => until) ?? [])];
    const [wakeTime] = times
      .filter((time): time is number => time !== undefined && time > now())
      .sort((a, b) => a - b);
    const isWaiting = queue !== null || (dueAt ?? Infinity) <= now();
    this.#wakeTimer.set(wakeTime, isWaiting ? WAITING_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS);
  }

  #getNextRunTime(homes = this.#ports.listHomes()): number | undefined {
    const state = this.#ports.stateFile.current;
    if (state.paused || !this.#ports.getSettings().enabled) return undefined;
    const times = homes.flatMap((home) => getHomeState(state, home).booking?.dueAt ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  #listDueHomes(): string[] {
    return this.#ports
      .listHomes()
      .filter((home) => (this.#getNextRunTime([home]) ?? Infinity) <= this.#ports.now());
  }

  #getLastRunTime(homes: readonly string[]): number | null {
    const times = homes.flatMap((home) => getHomeState(this.#ports.stateFile.current, home).lastRunAt ?? []);
    return times.length > 0 ? Math.max(...times) : null;
  }
}
