import schedule, { type Job } from 'node-schedule';

/**
 * Calls `onWake` at `wakeTime` or after `maxDelayMs`, whichever is first. Timers pause during system sleep and
 * ignore clock changes, so `onWake` must check the time itself.
 */
export class WakeTimer {
  readonly #onWake: () => void;
  #job: Job | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(onWake: () => void) {
    this.#onWake = onWake;
  }

  set(wakeTime: number | undefined, maxDelayMs: number): void {
    this.clear();
    // `scheduleJob` returns null for a time in the past.
    if (wakeTime !== undefined) this.#job = schedule.scheduleJob(new Date(wakeTime), this.#onWake);
    this.#timer = setTimeout(this.#onWake, maxDelayMs);
  }

  clear(): void {
    this.#job?.cancel();
    this.#job = null;
    clearTimeout(this.#timer);
  }
}
