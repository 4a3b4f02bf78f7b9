import type { Progress } from '../../core/base/errors/records.ts';
import type { Output } from '../environment.ts';
import { formatBytes } from './text.ts';

const INITIAL_DELAY_MS = 300;
const INTERVAL_MS = 100;
const ERASE_LINE = '\r\x1b[K';

type ProgressCounts = Pick<Progress, 'filesDone' | 'filesTotal' | 'bytesDone' | 'bytesTotal'>;

/** One line that is redrawn on a terminal. Nothing is written to a pipe or a file. */
export class ProgressLine {
  readonly #output: Output;
  #nextUpdateTime = performance.now() + INITIAL_DELAY_MS;
  #isVisible = false;

  constructor(output: Output) {
    this.#output = output;
  }

  show({ filesDone, filesTotal, bytesDone, bytesTotal }: ProgressCounts): void {
    if (!this.#output.isTTY || performance.now() < this.#nextUpdateTime || filesDone === filesTotal) return;
    this.#nextUpdateTime = performance.now() + INTERVAL_MS;
    const percent = Math.floor((100 * bytesDone) / Math.max(1, bytesTotal));
    const line = `${percent}%  ${formatBytes(bytesDone)} of ${formatBytes(bytesTotal)}, ${filesDone} of ${filesTotal} logs`;
    this.#isVisible = true;
    this.#output.write(ERASE_LINE + line);
  }

  clear(): void {
    if (this.#isVisible) this.#output.write(ERASE_LINE);
    this.#isVisible = false;
  }
}
