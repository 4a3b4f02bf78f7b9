import { NEWLINE } from '../../base/bytes/ascii.ts';
import { forEachLine } from '../log/line-blocks.ts';
import { parseRow } from '../../base/bytes/parse-row.ts';
import { parseHeader } from '../log/read-header.ts';
import { LogError } from '../../base/errors/failure.ts';
import { type RowValidatorOptions, RowValidator } from './row-validator.ts';
import type { LogEvent } from '../format/events.ts';
import { SessionSummary } from '../format/session-summary.ts';
import type { StreamSummary } from '../format/stream-records.ts';
import type { Header } from '../format/header.ts';
import { getFormat } from '../format/versions.ts';
import type { SurfaceState } from './surface.ts';

/** The values that the session list and DSH's projection cache need from a log. */
export interface LogMetadata {
  readonly header: Header;
  /** The number of seqs. */
  readonly seqs: number;
  /** The number of events plus the number of fragments inside streams. */
  readonly events: number;
  readonly turns: number;
  readonly title: string | null;
  readonly lastPromptAt: number | null;
}

/** What validating the next row depends on, as JSON. */
export interface ValidatorState extends Omit<LogMetadata, 'header'> {
  readonly lineNumber: number;
  readonly surface: SurfaceState;
}

/** For a vacuum and its undo. They must agree, so that every vacuumed log can be restored. */
export const VACUUM_VALIDATION: RowValidatorOptions = { skipPayloads: true };

/** Validates a log's text, starting with the header, as DSH's loader does. Throws at the first violation. */
export class LogValidator {
  readonly #onEvent: ((event: LogEvent) => void) | undefined;
  readonly #options: RowValidatorOptions | undefined;
  readonly #summary = new SessionSummary();
  #state: { header: Header; rowValidator: RowValidator } | undefined;
  #lineNumber = 0;

  constructor(onEvent?: (event: LogEvent) => void, options?: RowValidatorOptions) {
    this.#options = options;
    this.#onEvent = onEvent;
  }

  validateBlock(block: Buffer): void {
    forEachLine(block, (start, end) => this.validateLine(block, start, end));
  }

  /** See `RowValidator.checkLine` for the parameters. */
  validateLine(block: Buffer, start: number, end: number, stream?: StreamSummary): void {
    this.#lineNumber++;
    if (block[end - 1] !== NEWLINE)
      throw new LogError('bad-row', `line ${this.#lineNumber}, the last, has no newline`);
    if (!this.#state) return this.#readHeader(block.subarray(start, end));
    const { rowValidator } = this.#state;
    const violation = rowValidator.checkLine(block, start, end, stream);
    if (violation) throw new LogError('bad-row', `line ${this.#lineNumber} ${violation.message}`);
    const { event } = rowValidator;
    if (!event) return;
    this.#onEvent?.(event);
    // `checkLine` decodes as latin1, so a title is parsed again as UTF-8.
    const isTitle = event.type === 'session/title';
    this.#summary.addEvent(isTitle ? (parseRow(block, start, end) as unknown as LogEvent) : event);
  }

  getMetadata(): LogMetadata {
    const { header, rowValidator } = this.#requireHeader();
    return {
      header,
      seqs: rowValidator.nextSeq,
      events: rowValidator.nextSeq + rowValidator.streamFragments,
      turns: this.#summary.turnCount,
      title: this.#summary.title,
      lastPromptAt: this.#summary.lastPromptAt,
    };
  }

  getState(): ValidatorState {
    const { header: _header, ...metadata } = this.getMetadata();
    const surface = this.#requireHeader().rowValidator.surface.getState();
    return { ...metadata, lineNumber: this.#lineNumber, surface };
  }

  /** Skips the rows that produced `state`. Call directly after validating the header. */
  setState({ seqs, events, turns, title, lastPromptAt, lineNumber, surface }: ValidatorState): void {
    const { rowValidator } = this.#requireHeader();
    rowValidator.nextSeq = seqs;
    rowValidator.streamFragments = events - seqs;
    rowValidator.surface.setState(surface);
    Object.assign(this.#summary, { turnCount: turns, title, lastPromptAt } satisfies Partial<SessionSummary>);
    this.#lineNumber = lineNumber;
  }

  #requireHeader(): { header: Header; rowValidator: RowValidator } {
    if (!this.#state) throw new LogError('empty', 'the log has no header line');
    return this.#state;
  }

  #readHeader(line: Buffer): void {
    const header = parseHeader(line);
    this.#state = { header, rowValidator: new RowValidator(getFormat(header.version), this.#options) };
  }
}
