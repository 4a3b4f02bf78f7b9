const STOP = 0;
const KIB_READ = 1;

/** Memory that a task shares with the thread that started it: a stop flag and the read offset in KiB. */
export type TaskControl = Int32Array<SharedArrayBuffer>;

export class CancelledError extends Error {
  constructor() {
    super('cancelled');
  }
}

export const createTaskControl = (): TaskControl => new Int32Array(new SharedArrayBuffer(8));

export function stopTask(control: TaskControl): void {
  Atomics.store(control, STOP, 1);
}

export function throwIfStopped(control: TaskControl): void {
  if (Atomics.load(control, STOP) !== 0) throw new CancelledError();
}

export const getBytesRead = (control: TaskControl): number => Atomics.load(control, KIB_READ) * 1024;

/** Returns an `onRead` callback that publishes the read offset and throws once the task is stopped. */
export function createReadReporter(control: TaskControl): (offset: number) => void {
  return (offset) => {
    throwIfStopped(control);
    Atomics.store(control, KIB_READ, offset / 1024);
  };
}
