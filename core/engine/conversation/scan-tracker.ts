import { CancelledError, createTaskControl, stopTask, type TaskControl } from '../../base/workers/control.ts';

interface RunningScan {
  readonly home: string;
  readonly control: TaskControl;
  readonly result: Promise<unknown>;
  /** True if it was stopped by `suspendScans`, and must restart. */
  isSuspended: boolean;
}

/** Tracks the reader's whole-log scans, so that they can be stopped while a home's logs are renamed. */
export class ScanTracker {
  readonly #runningScans = new Set<RunningScan>();
  readonly #suspensions = new Set<{ readonly home: string } & PromiseWithResolvers<void>>();
  #isClosed = false;

  /** Calls `startScan` once `home` is not suspended, and again if a suspension interrupts it. */
  async runScan<T>(
    home: string,
    startScan: (control: TaskControl) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    for (;;) {
      if (this.#isClosed || signal?.aborted) throw new CancelledError();
      const suspension = this.#suspensions.values().find((candidate) => candidate.home === home);
      if (suspension) {
        await suspension.promise;
        continue;
      }
      const control = createTaskControl();
      const scan = { home, control, result: startScan(control), isSuspended: false };
      const stopScan = (): void => stopTask(control);
      signal?.addEventListener('abort', stopScan);
      this.#runningScans.add(scan);
      try {
        const result = await scan.result;
        if (!signal?.aborted) return result;
      } catch (error) {
        if (!(error instanceof CancelledError && scan.isSuspended)) throw error;
      } finally {
        this.#runningScans.delete(scan);
        signal?.removeEventListener('abort', stopScan);
      }
    }
  }

  /** Stops the scans of `home` and waits for them to end. They restart when the result is disposed. */
  async suspendScans(home: string): Promise<Disposable> {
    const resumption: PromiseWithResolvers<void> = Promise.withResolvers();
    const suspension = { home, ...resumption };
    this.#suspensions.add(suspension);
    const scans = [...this.#runningScans].filter((scan) => scan.home === home);
    for (const scan of scans) scan.isSuspended = true;
    await stopScans(scans);
    return {
      [Symbol.dispose]: () => {
        this.#suspensions.delete(suspension);
        suspension.resolve();
      },
    };
  }

  /** Cancels running and suspended scans, and rejects later ones. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const suspension of this.#suspensions) suspension.resolve();
    await stopScans([...this.#runningScans]);
  }
}

async function stopScans(scans: readonly RunningScan[]): Promise<void> {
  for (const { control } of scans) stopTask(control);
  await Promise.allSettled(scans.map(({ result }) => result));
}
