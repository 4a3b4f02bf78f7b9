import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../guard/run.ts';
import { MAX_GUARD_TARGETS } from '../guard/session-guard.ts';
import { commitSwaps, type Swap, type SwapOutcome } from './commit.ts';
import { removeStagedFiles } from './staging.ts';

/** Each batch lists the processes twice and rewrites DSH's cache, so swaps accumulate for this long. */
const BATCH_DELAY_MS = 250;

interface QueuedSwap {
  readonly swap: Swap;
  readonly onOutcome: (outcome: SwapOutcome) => void;
}

/** Commits swaps concurrently with the workers: the first immediately, the others in batches. */
export class SwapQueue {
  readonly #run: Run;
  readonly #queue: QueuedSwap[] = [];
  readonly #finishController = new AbortController();
  #draining: Promise<void> | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  /** `onOutcome` is not called for a swap that is dropped because the run has stopped. */
  add(swap: Swap, onOutcome: QueuedSwap['onOutcome']): void {
    this.#queue.push({ swap, onOutcome });
    this.#draining ??= this.#drainQueue();
  }

  async finish(): Promise<void> {
    this.#finishController.abort();
    await this.#draining;
  }

  async #drainQueue(): Promise<void> {
    while (this.#queue.length > 0) {
      const batch = this.#queue.splice(0, MAX_GUARD_TARGETS);
      const swaps = batch.map(({ swap }) => swap);
      if (this.#run.isStopped) await Promise.all(swaps.map(removeStagedFiles));
      else
        (await commitSwaps(this.#run, swaps)).forEach((outcome, index) => batch[index]?.onOutcome(outcome));
      if (this.#queue.length < MAX_GUARD_TARGETS)
        await sleep(BATCH_DELAY_MS, undefined, { signal: this.#finishController.signal }).catch(
          () => undefined,
        );
    }
    this.#draining = undefined;
  }
}
