import { LogError } from '../../base/errors/failure.ts';

/** Each row of a real log has its own seq and time, so it takes at least several stored bytes. */
const ROW_LIMIT = { freeCount: 100_000, bytesPerRow: 2 };
/** A row that fails to parse costs about ten times as much as a short valid one. */
const INVALID_ROW_LIMIT = { freeCount: 20_000, bytesPerRow: 32 };

const computeLimit = ({ freeCount, bytesPerRow }: typeof ROW_LIMIT, fileBytes: number): number =>
  freeCount + Math.floor(fileBytes / bytesPerRow);

/** Bounds the rows of one pass over a log by the file's size, since the expansion limit bounds only bytes. */
export class RowBudget {
  readonly #fileBytes: number;
  readonly #maxRowCount: number;
  readonly #maxInvalidRowCount: number;
  #rowCount = 0;
  #invalidRowCount = 0;

  constructor(fileBytes: number) {
    this.#fileBytes = fileBytes;
    this.#maxRowCount = computeLimit(ROW_LIMIT, fileBytes);
    this.#maxInvalidRowCount = computeLimit(INVALID_ROW_LIMIT, fileBytes);
  }

  /** Call for every line, including blank and invalid ones. Throws `over-limit`. */
  countRow(): void {
    if (++this.#rowCount > this.#maxRowCount) throw this.#createError('rows', this.#maxRowCount);
  }

  /** Call in addition to `countRow` for a line that is not a valid row. Throws `over-limit`. */
  countInvalidRow(): void {
    if (++this.#invalidRowCount > this.#maxInvalidRowCount)
      throw this.#createError('invalid rows', this.#maxInvalidRowCount);
  }

  #createError(subject: string, limit: number): LogError {
    return new LogError(
      'over-limit',
      `the log has more than ${limit} ${subject}, the limit for a file of ${this.#fileBytes} bytes`,
    );
  }
}
