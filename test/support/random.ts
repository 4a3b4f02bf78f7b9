/** A seeded xorshift32 source: the same seed always gives the same log. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 2654435761) >>> 0 || 1;
  }

  /** In [0, 1). */
  next() {
    let state = this.#state;
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    this.#state = state;
    return (state >>> 0) / 2 ** 32;
  }

  nextBelow(limit: number) {
    return Math.floor(this.next() * limit);
  }

  /** Both ends included. */
  nextBetween(low: number, high: number) {
    return low + this.nextBelow(high - low + 1);
  }

  nextBoolean(probability: number) {
    return this.next() < probability;
  }

  pick<T>(choices: ArrayLike<T>): T {
    return choices[this.nextBelow(choices.length)]!;
  }

  /** A positive integer within 75% of `mean`. */
  nextAround(mean: number) {
    return Math.max(1, Math.round(mean * (0.25 + 1.5 * this.next())));
  }

  nextHex(digits: number) {
    return Array.from({ length: digits }, () => this.nextBelow(16).toString(16)).join('');
  }

  nextUuid() {
    return [
      this.nextHex(8),
      this.nextHex(4),
      `4${this.nextHex(3)}`,
      `8${this.nextHex(3)}`,
      this.nextHex(12),
    ].join('-');
  }
}
