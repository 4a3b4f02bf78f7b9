/** A slow poll is repeated less often, so that polling takes at most about 5% of the time. */
const IDLE_TO_BUSY_RATIO = 20;
const MAX_INTERVAL_MS = 30_000;

/** Calls `poll` repeatedly while there is a subscription. `poll` must not reject. */
export class Poller {
  readonly #poll: () => Promise<unknown>;
  readonly #minIntervalMs: number;
  readonly #subscriptions = new Set<Disposable>();
  #timer: NodeJS.Timeout | undefined;

  constructor(poll: () => Promise<unknown>, minIntervalMs: number) {
    this.#poll = poll;
    this.#minIntervalMs = minIntervalMs;
  }

  get isActive(): boolean {
    return this.#subscriptions.size > 0;
  }

  subscribe(): Disposable {
    const subscription = {
      [Symbol.dispose]: (): void => {
        if (this.#subscriptions.delete(subscription) && this.#subscriptions.size === 0)
          clearTimeout(this.#timer);
      },
    };
    this.#subscriptions.add(subscription);
    if (this.#subscriptions.size === 1) this.#setTimer(0);
    return subscription;
  }

  #setTimer(lastDurationMs: number): void {
    clearTimeout(this.#timer);
    if (this.#subscriptions.size === 0) return;
    const delayMs = Math.max(
      this.#minIntervalMs,
      Math.min(lastDurationMs * IDLE_TO_BUSY_RATIO, MAX_INTERVAL_MS),
    );
    this.#timer = setTimeout(() => {
      const startedAt = performance.now();
      void this.#poll().then(() => this.#setTimer(performance.now() - startedAt));
    }, delayMs).unref();
  }
}
