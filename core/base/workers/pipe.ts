import { MiB } from '../bytes/limits.ts';
import { CancelledError, type TaskControl, throwIfStopped } from './control.ts';

/** A power of two, so that the 32-bit positions below can wrap. */
const CAPACITY = 4 * MiB;
const WRITTEN = 0;
const READ = 1;
const ABORTED = 2;
const STATE_BYTES = 16;
const POLL_MS = 50;

export const createPipeMemory = (): SharedArrayBuffer => new SharedArrayBuffer(STATE_BYTES + CAPACITY);

/** Makes both ends throw `CancelledError`. */
export function abortPipe(memory: SharedArrayBuffer): void {
  const state = new Int32Array(memory, 0, STATE_BYTES / 4);
  Atomics.store(state, ABORTED, 1);
  Atomics.notify(state, WRITTEN);
  Atomics.notify(state, READ);
}

/**
 * A byte pipe between two threads, in fixed memory. One only writes, the other only reads. It copies
 * with `fill`, because `set` and `copy` move shared memory a byte at a time.
 */
export class Pipe {
  readonly #state: Int32Array<SharedArrayBuffer>;
  readonly #ring: Buffer;
  readonly #control: TaskControl;

  constructor(memory: SharedArrayBuffer, control: TaskControl) {
    this.#state = new Int32Array(memory, 0, STATE_BYTES / 4);
    this.#ring = Buffer.from(memory, STATE_BYTES);
    this.#control = control;
  }

  get hasUnreadBytes(): boolean {
    return Atomics.load(this.#state, WRITTEN) !== Atomics.load(this.#state, READ);
  }

  /** Waits without blocking, since the writer may be a main thread. */
  async write(bytes: Buffer): Promise<void> {
    const copy = (ring: Buffer, offset: number): unknown =>
      ring.fill(bytes.subarray(offset, offset + ring.length));
    for (const peerPosition of this.#transfer(WRITTEN, READ, bytes.length, copy)) {
      await Atomics.waitAsync(this.#state, READ, peerPosition, POLL_MS).value;
    }
  }

  /** Blocks until `destination` is full. */
  read(destination: Buffer): void {
    const copy = (ring: Buffer, offset: number): unknown =>
      destination.fill(ring, offset, offset + ring.length);
    for (const peerPosition of this.#transfer(READ, WRITTEN, destination.length, copy)) {
      Atomics.wait(this.#state, WRITTEN, peerPosition, POLL_MS);
    }
  }

  /** Yields the peer's position whenever this end has to wait for it. */
  *#transfer(
    ownIndex: number,
    peerIndex: number,
    length: number,
    copy: (ring: Buffer, offset: number) => unknown,
  ): Generator<number> {
    const state = this.#state;
    for (let transferredBytes = 0; transferredBytes < length;) {
      throwIfStopped(this.#control);
      if (Atomics.load(state, ABORTED)) throw new CancelledError();
      const position = Atomics.load(state, ownIndex);
      const peerPosition = Atomics.load(state, peerIndex);
      const available = (peerPosition - position + (ownIndex === WRITTEN ? CAPACITY : 0)) | 0;
      if (available === 0) {
        yield peerPosition;
        continue;
      }
      const start = position & (CAPACITY - 1);
      const count = Math.min(available, length - transferredBytes, CAPACITY - start);
      copy(this.#ring.subarray(start, start + count), transferredBytes);
      transferredBytes += count;
      Atomics.add(state, ownIndex, count);
      Atomics.notify(state, ownIndex);
    }
  }
}
