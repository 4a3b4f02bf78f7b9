import { MiB } from './limits.ts';
import { ByteWriter } from './byte-writer.ts';

const CAPACITY = 2.5 * MiB;
const idleWriters: ByteWriter[] = [];

/**
 * Leases large writers from a per-thread pool until it is disposed. Without the pool, a run over hundreds of logs
 * accumulates buffers faster than they are collected, and page-faults on each new one.
 */
export class BufferLease {
  readonly #leasedWriters: ByteWriter[] = [];

  acquireWriter(): ByteWriter {
    const writer = idleWriters.pop() ?? new ByteWriter(CAPACITY);
    writer.length = 0;
    this.#leasedWriters.push(writer);
    return writer;
  }

  /** Returns the writers to the pool, except those that grew beyond twice `CAPACITY`. */
  [Symbol.dispose](): void {
    idleWriters.push(
      ...this.#leasedWriters
        .splice(0)
        .filter(({ buffer }) => buffer.length <= 2 * CAPACITY)
        .reverse(),
    );
  }
}
