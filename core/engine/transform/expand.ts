import { findLineEnd } from '../../base/bytes/lines.ts';
import type { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import type { StreamSummary } from '../../dsh/format/stream-records.ts';
import type { Header } from '../../dsh/format/header.ts';
import type { FormatDefinition } from '../../dsh/format/definition.ts';
import { getFormat } from '../../dsh/format/versions.ts';
import { parseHeader } from '../../dsh/log/read-header.ts';
import type { BlockFormat, ReusedRows } from '../../store/history/undo-record.ts';
import { ReusedRowsVerifier } from './reused-rows.ts';
import { createLogMismatchError, UndoReader } from './undo-reader.ts';
import { identityRewriter, type Splitter } from './row-rewriter.ts';
import type { SeqMap } from './seq-map.ts';
import { writeHeader } from './shrink.ts';
import { EventSplitter } from './split-events.ts';
import { StreamSplitter } from './streams.ts';

/** Small enough to be hashed while it is still in the processor's cache. */
const OUTPUT_BYTES = 256 * 1024;

export interface UndoSource {
  readonly readNextBlock: () => Buffer | undefined;
  readonly blockFormat: BlockFormat;
  /** A fork's `seedLength` before the vacuum. */
  readonly seedLength: number | undefined;
  readonly reusedRows?: ReusedRows;
}

export interface ExpandResult {
  /** Excludes `reusedRows`. */
  readonly text: Digest;
  /** The number of fragments that splitting added. */
  readonly added: number;
  /** Present if seqs changed. `map` converts seqs of the vacuumed log to those of the original. */
  readonly renumbering?: { readonly format: FormatDefinition; readonly map: SeqMap };
}

/** Receives each row after the header once it has been expanded, so that a validator need not scan its stream again. */
export type RowListener = (
  rows: Buffer,
  start: number,
  end: number,
  stream: StreamSummary | undefined,
) => void;

/** The inverse of `shrinkLog`. Used both to verify a vacuum and to restore it. */
export class Expander {
  readonly #source: UndoSource;
  readonly #undo: UndoReader;
  readonly #output: ByteWriter;
  readonly #onRow: RowListener | undefined;
  readonly #digester = new Digester();
  #header: Header | undefined;
  #splitter: Splitter = identityRewriter;
  readonly #reusedRows: ReusedRowsVerifier;

  constructor(source: UndoSource, output: ByteWriter, onRow?: RowListener) {
    this.#onRow = onRow;
    this.#source = source;
    this.#undo = new UndoReader(source.readNextBlock, source.blockFormat);
    this.#output = output;
    this.#reusedRows = new ReusedRowsVerifier(source.reusedRows ?? []);
  }

  /** Takes whole lines of the vacuumed log and yields the original's. Each block is valid until the next. */
  *expand(rows: Buffer): Generator<Buffer> {
    const output = this.#output;
    for (let offset = 0; offset < rows.length; output.length = 0) {
      if (this.#header && !this.#reusedRows.isComplete) {
        const reused = this.#reusedRows.takeRows(rows.subarray(offset));
        offset += reused.length;
        yield reused;
        continue;
      }
      offset = this.#header ? this.#fillOutput(rows, offset) : this.#expandHeader(rows);
      this.#digester.update(output.getView());
      yield output.getView();
    }
  }

  finish(): ExpandResult {
    const header = this.#header;
    const splitter = this.#splitter;
    splitter.finish(this.#output);
    if (!header) throw createLogMismatchError('the log has no header');
    if (!this.#reusedRows.isComplete) throw createLogMismatchError('the log ends inside the reused rows');
    if (this.#undo.hasRun()) throw createLogMismatchError('the log ends before the last recorded run');
    const text = this.#digester.digest();
    const map = splitter instanceof EventSplitter ? splitter.map : undefined;
    // The digest does not cover the vacuumed `seedLength`, because the output has the original value.
    const seedLength =
      header.seedLength === undefined
        ? undefined
        : (map?.mapBoundary(header.seedLength) ?? header.seedLength);
    if (seedLength !== this.#source.seedLength)
      throw createLogMismatchError(`seedLength maps to ${seedLength}, expected ${this.#source.seedLength}`);
    const renumbering = map?.shift ? { format: getFormat(header.version), map } : undefined;
    return { text, added: this.#undo.added, renumbering };
  }

  #fillOutput(rows: Buffer, start: number): number {
    const output = this.#output;
    let offset = start;
    while (offset < rows.length && output.length < OUTPUT_BYTES) {
      const end = this.#splitter.rewriteRow(output, rows, offset);
      this.#onRow?.(rows, offset, end, this.#splitter.stream);
      offset = end;
    }
    return offset;
  }

  #expandHeader(rows: Buffer): number {
    const line = rows.subarray(0, findLineEnd(rows, 0));
    const { seedLength } = this.#source;
    this.#header = parseHeader(line);
    const format = getFormat(this.#header.version);
    this.#splitter =
      format.fragments === 'events' ? new EventSplitter(format, this.#undo) : new StreamSplitter(this.#undo);
    writeHeader(this.#output, line, seedLength === this.#header.seedLength ? undefined : seedLength);
    return line.length;
  }
}
