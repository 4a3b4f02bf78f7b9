/**
 * Limits a search by estimated cost. A unit is about a nanosecond on the machine of docs/performance.md. It is not a
 * timeout, so a preview and a repair agree.
 */
export class SearchBudget {
  readonly #onSpend: ((cost: number) => void) | undefined;
  #remainingCost: number;

  constructor(maxCost: number, onSpend?: (cost: number) => void) {
    this.#remainingCost = maxCost;
    this.#onSpend = onSpend;
  }

  get isExhausted(): boolean {
    return this.#remainingCost <= 0;
  }

  spend(cost: number): void {
    this.#remainingCost -= cost;
    this.#onSpend?.(cost);
  }

  /** Returns a budget of at most `maxCost` that also spends this one. */
  createShare(maxCost: number): SearchBudget {
    return new SearchBudget(Math.min(maxCost, this.#remainingCost), (cost) => this.spend(cost));
  }
}
