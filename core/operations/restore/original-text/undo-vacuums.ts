import { closeSync, openSync } from 'node:fs';
import { NEWLINE } from '../../../base/bytes/ascii.ts';
import { BufferLease } from '../../../base/bytes/buffer-lease.ts';
import { ByteWriter } from '../../../base/bytes/byte-writer.ts';
import { areDigestsEqual } from '../../../base/bytes/digest.ts';
import { LogValidator, type LogMetadata, VACUUM_VALIDATION } from '../../../dsh/validation/log-validator.ts';
import { assertRenumberable } from '../../../dsh/format/references.ts';
import type { RecordContents } from '../../../store/history/undo-record.ts';
import { forEachLine } from '../../../dsh/log/line-blocks.ts';
import { NotRenumberableError, LogError } from '../../../base/errors/failure.ts';
import { type ExpandResult, Expander } from '../../../engine/transform/expand.ts';
import { Renumberer } from '../../../engine/transform/renumber.ts';
import { createBlockReader } from '../../../engine/transform/read-undo-blocks.ts';
import { createLogMismatchError } from '../../../engine/transform/undo-reader.ts';

export interface VacuumRecord extends RecordContents {
  readonly file: string;
}

export interface UndoResult {
  /** Of the log as it is now. */
  readonly metadata: LogMetadata;
  /** The number of events that the undo adds. */
  readonly added: number;
}

/** The log's text with the vacuums undone, newest first, and later turns renumbered to match. */
export function* undoVacuums(
  current: Iterable<Buffer>,
  records: readonly VacuumRecord[],
): Generator<Buffer, UndoResult> {
  // The rows that a vacuum renumbered passed this check then, so only later turns can fail it.
  let renumberError: unknown;
  const validator = new LogValidator((event) => {
    try {
      assertRenumberable(event);
    } catch (error) {
      renumberError ??= error;
    }
  }, VACUUM_VALIDATION);
  function* validateBlocks(): Generator<Buffer> {
    for (const block of current) {
      validator.validateBlock(block);
      yield block;
    }
  }
  let added = 0;
  const createTransform = (expanded: ExpandResult): RowTransform => {
    added += expanded.added;
    const renumber = createVerifiedRenumberer(expanded);
    return (rows) => {
      if (renumberError && expanded.renumbering) throw renumberError;
      return renumber(rows);
    };
  };
  try {
    yield* records.reduce<Iterable<Buffer>>(
      (text, record) => undoVacuum(text, record, createTransform),
      validateBlocks(),
    );
  } catch (error) {
    if (!(error instanceof NotRenumberableError)) throw error;
    const advice = 'The log is unchanged; `restore --to FILE` exports the original';
    throw new LogError(
      'later-turns',
      `the turns added since cannot be renumbered safely: ${error.message}. ${advice}`,
    );
  }
  return { metadata: validator.getMetadata(), added };
}

/** The text from before the oldest of the vacuums, without the turns added since. */
export function readOriginalText(
  current: Iterable<Buffer>,
  records: readonly VacuumRecord[],
): Iterable<Buffer> {
  return records.reduce<Iterable<Buffer>>((text, record) => undoVacuum(text, record), current);
}

type RowTransform = (rows: Buffer) => Buffer;

function* undoVacuum(
  text: Iterable<Buffer>,
  { file, operation, blockBytes }: VacuumRecord,
  createLaterTurnTransform?: (expanded: ExpandResult) => RowTransform,
): Generator<Buffer> {
  using cleanup = new DisposableStack();
  const fd = cleanup.adopt(openSync(file, 'r'), closeSync);
  const source = {
    readNextBlock: createBlockReader(fd, blockBytes),
    blockFormat: operation.blockFormat ?? 1,
    seedLength: operation.seedLengthBefore,
    reusedRows: operation.reusedRows,
  };
  const expander = new Expander(source, cleanup.use(new BufferLease()).acquireWriter());
  let remainingBytes = operation.textBytesAfter ?? 0;
  let transformLaterTurns: RowTransform | undefined;
  for (const block of text) {
    const covered = block.subarray(0, remainingBytes);
    remainingBytes -= covered.length;
    if (covered.length > 0) yield* expandCovered(expander, covered);
    if (remainingBytes > 0) continue;
    if (!transformLaterTurns) {
      const expanded = expander.finish();
      if (!areDigestsEqual(expanded.text, operation.textBefore))
        throw createLogMismatchError(
          `the restored text (${expanded.text.bytes} bytes) does not have the digest in ${file}`,
        );
      if (!createLaterTurnTransform) return;
      transformLaterTurns = createLaterTurnTransform(expanded);
    }
    if (covered.length < block.length) yield transformLaterTurns(block.subarray(covered.length));
  }
  if (!transformLaterTurns)
    throw createLogMismatchError(`the log's text is ${remainingBytes} bytes shorter than ${file} expects`);
}

/** These rows were renumbered once already, so an error means that they have changed since. */
function* expandCovered(expander: Expander, rows: Buffer): Generator<Buffer> {
  if (rows.at(-1) !== NEWLINE)
    throw createLogMismatchError('the text that the record covers ends inside a row');
  try {
    yield* expander.expand(rows);
  } catch (error) {
    throw error instanceof LogError && error.reason !== 'record-damaged' ? createLogMismatchError() : error;
  }
}

/** No hash covers later turns, so each block is verified by renumbering it back. */
function createVerifiedRenumberer({ renumbering }: ExpandResult): RowTransform {
  if (!renumbering) return (rows) => rows;
  const createPass = (renumberer: Renumberer): RowTransform => {
    const output = new ByteWriter();
    return (rows) => {
      output.length = 0;
      forEachLine(rows, (start, end) => renumberer.copyRow(output, rows, start, end));
      return output.getView();
    };
  };
  const renumberForward = createPass(new Renumberer(renumbering.format, renumbering.map));
  const renumberBackward = createPass(new Renumberer(renumbering.format, renumbering.map.invert()));
  return (rows) => {
    const renumbered = renumberForward(rows);
    if (!renumberBackward(renumbered).equals(rows))
      throw new LogError(
        'proof-failed',
        `reversing the renumbering of ${rows.length} bytes of later turns gives different rows`,
      );
    return renumbered;
  };
}
