import { vi } from 'vitest';
import { Scheduler } from '../../../../core/app/schedule/scheduler.ts';
import { StateFile } from '../../../../core/app/state/state-file.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../../../core/store/settings/schema.ts';
import { createTempDirectory } from '../../../support/homes.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Local time, such as `2026-03-08 03:00`. */
export const parseLocalTime = (text: string) => new Date(text.replace(' ', 'T')).getTime();
export const formatLocalTime = (time: number) => new Date(time).toLocaleString('sv').slice(0, 16);

/** Real schedulers and a real state file under a fake clock. Only their own timers ever wake them. */
export class SimulatedHost {
  settings: Settings = { ...DEFAULT_SETTINGS, enabled: true };
  dshRunning = false;
  userActive = false;
  dshPollCount = 0;
  readonly overdueTimes: string[] = [];
  /** Called for each run. Returning false interrupts the run. */
  duringRun = () => true;
  readonly runs: { time: number; homes: readonly string[] }[] = [];
  readonly #directory = createTempDirectory('config');
  readonly #pendingWakes = new Set<Promise<void>>();
  #apps: { scheduler: Scheduler; stateFile: StateFile }[] = [];

  constructor(start: string) {
    vi.useFakeTimers({ now: parseLocalTime(start), toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  }

  get runTimes() {
    return this.runs.map(({ time }) => formatLocalTime(time));
  }

  get schedule() {
    return this.#apps[0]!.scheduler.state;
  }

  async launch(homes = ['/home']) {
    const fail = (problem: unknown) => {
      throw new Error(`Unexpected: ${JSON.stringify(problem)}`, { cause: problem });
    };
    const stateFile = new StateFile(this.#directory, { onChange() {}, onProblem: fail });
    let dshStatus: 'running' | 'stopped' | undefined;
    const scheduler = new Scheduler({
      stateFile,
      now: () => Date.now(),
      listHomes: () => homes,
      getSettings: () => this.settings,
      areSettingsInvalid: () => false,
      refreshHomes: async () => {},
      isHomeAvailable: () => true,
      pollDsh: async () => {
        this.dshPollCount++;
        dshStatus = this.dshRunning ? 'running' : 'stopped';
      },
      getDshStatus: () => dshStatus,
      isUserActive: () => this.userActive,
      isBusy: () => false,
      runScheduled: async (overdueHomes) =>
        this.duringRun() && this.runs.push({ time: Date.now(), homes: overdueHomes }) > 0,
      getQueue: () => null,
      runQueue: async () => {},
      notifyOverdue: () => this.overdueTimes.push(formatLocalTime(Date.now())) > 0,
      onChange() {},
      onError: fail,
    });
    const wake = scheduler.wake.bind(scheduler);
    scheduler.wake = () => {
      const pendingWake = wake();
      this.#pendingWakes.add(pendingWake);
      return pendingWake;
    };
    this.#apps.push({ scheduler, stateFile });
    await scheduler.wake();
  }

  async shutDown() {
    for (const { scheduler } of this.#apps.splice(0)) await scheduler.stop();
  }

  async changeSettings(changes: Partial<Settings>) {
    this.settings = { ...this.settings, ...changes };
    for (const { scheduler } of this.#apps) await scheduler.wake();
  }

  async pause(paused: boolean) {
    await this.#apps[0]!.stateFile.update((state) => ({ ...state, paused }));
    await this.changeSettings({});
  }

  /** Moves the clock without advancing timers, which simulates both system sleep and a clock change. */
  jumpTo(time: string | number) {
    vi.setSystemTime(typeof time === 'string' ? parseLocalTime(time) : time);
  }

  async runUntil(time: string | number) {
    let arrived = false;
    setTimeout(() => (arrived = true), (typeof time === 'string' ? parseLocalTime(time) : time) - Date.now());
    while (!arrived) {
      vi.advanceTimersToNextTimer();
      await Promise.all(this.#pendingWakes);
      this.#pendingWakes.clear();
    }
  }
}
