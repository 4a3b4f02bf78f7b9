const HEADER_BYTES = 8;
const [LOCK, LENGTH] = [0, 1];

/** A JSON value that every thread can change, synchronously and without touching the disk. */
export class SharedState<T> {
  readonly #header: Int32Array;
  readonly #text: Buffer;

  static allocate() {
    return new SharedArrayBuffer(1024 * 1024);
  }

  constructor(memory: SharedArrayBuffer) {
    this.#header = new Int32Array(memory, 0, 2);
    this.#text = Buffer.from(memory, HEADER_BYTES);
  }

  reset(value: T) {
    this.#header[LENGTH] = this.#text.write(JSON.stringify(value));
  }

  /** Does nothing before the first `reset`. */
  update<Result>(change: (value: T) => Result) {
    if (this.#header[LENGTH] === 0) return undefined;
    while (Atomics.compareExchange(this.#header, LOCK, 0, 1) !== 0) Atomics.wait(this.#header, LOCK, 1, 1);
    try {
      const value = JSON.parse(this.#text.toString('utf8', 0, this.#header[LENGTH]));
      const result = change(value);
      this.reset(value);
      return result;
    } finally {
      Atomics.store(this.#header, LOCK, 0);
    }
  }
}
