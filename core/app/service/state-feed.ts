import { throttle } from 'es-toolkit';
import type { AppState } from '../protocol/app-state.ts';

const PUBLISH_INTERVAL_MS = 100;

/** Publishes state changes to listeners. Starts no timer while there is no listener. */
export class StateFeed {
  readonly #getState: () => AppState;
  readonly #listeners = new Set<(state: AppState) => void>();
  readonly #publish = throttle(() => {
    const state = this.#getState();
    for (const listener of this.#listeners) listener(state);
  }, PUBLISH_INTERVAL_MS);

  constructor(getState: () => AppState) {
    this.#getState = getState;
  }

  subscribe(listener: (state: AppState) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  publishThrottled(): void {
    if (this.#listeners.size > 0) this.#publish();
  }

  /** For a change that determines which actions are available, such as the start or end of a job. */
  publishImmediately(): void {
    this.publishThrottled();
    this.#publish.flush();
  }
}
