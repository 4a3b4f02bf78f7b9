import type { LogEntry } from '../../dsh/home/logs.ts';
import { getBytesRead, createTaskControl, stopTask, type TaskControl } from '../../base/workers/control.ts';
import type { Progress } from '../../base/errors/records.ts';

type TrackedLog = Pick<LogEntry, 'path' | 'size'>;

/** Tracks the progress of a run's tasks, and can stop them all. */
export class ProgressTracker {
  readonly #unfinishedSizesByPath = new Map<string, number>();
  readonly #controlsByPath = new Map<string, TaskControl>();
  #filesTotal = 0;
  #bytesTotal = 0;
  #bytesFinished = 0;
  #isStopped = false;

  addLogs(logs: readonly TrackedLog[]): void {
    for (const { path, size } of logs) {
      if (this.#unfinishedSizesByPath.has(path)) continue;
      this.#unfinishedSizesByPath.set(path, size);
      this.#filesTotal++;
      this.#bytesTotal += size;
    }
  }

  createTaskControl({ path }: Pick<TrackedLog, 'path'>): TaskControl {
    const control = createTaskControl();
    if (this.#isStopped) stopTask(control);
    this.#controlsByPath.set(path, control);
    return control;
  }

  finishLog(path: string): void {
    this.#bytesFinished += this.#unfinishedSizesByPath.get(path) ?? 0;
    this.#unfinishedSizesByPath.delete(path);
    this.#controlsByPath.delete(path);
  }

  stopAll(): void {
    this.#isStopped = true;
    for (const control of this.#controlsByPath.values()) stopTask(control);
  }

  getProgress(): Progress {
    let bytesDone = this.#bytesFinished;
    for (const [path, control] of this.#controlsByPath) {
      bytesDone += Math.min(getBytesRead(control), this.#unfinishedSizesByPath.get(path) ?? 0);
    }
    const filesDone = this.#filesTotal - this.#unfinishedSizesByPath.size;
    return { filesDone, filesTotal: this.#filesTotal, bytesDone, bytesTotal: this.#bytesTotal };
  }
}
