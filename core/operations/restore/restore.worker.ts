import { type Digest, Digester, areDigestsEqual } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { LogMetadata } from '../../dsh/validation/log-validator.ts';
import type { Encoding } from '../../dsh/format/versions.ts';
import { readLineBlocks } from '../../dsh/log/line-blocks.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import { readHeader } from '../../dsh/log/read-header.ts';
import { scanFrames } from '../../dsh/log/scan-frames.ts';
import { LogError } from '../../base/errors/failure.ts';
import { copyFileVerified } from '../../dsh/log/copy-file.ts';
import type { WrittenLog } from '../../engine/verification/frame-writer.ts';
import { stageText, writeText } from '../../engine/verification/stage-log.ts';
import { createReadReporter, type TaskControl } from '../../base/workers/control.ts';
import { drainGenerator, receiveMessages, sendMessages } from '../../base/workers/messages.ts';
import { defineTask } from '../../base/workers/task.ts';
import { readLogContents } from './backup-copy.ts';
import { countTurnsAfter } from './original-text/later-turns.ts';
import {
  readOriginalText,
  type UndoResult,
  undoVacuums,
  type VacuumRecord,
} from './original-text/undo-vacuums.ts';

interface TaskInput {
  readonly log: LogEntry;
  readonly control: TaskControl;
  /** Undefined in a dry run. */
  readonly target: string | undefined;
}

export interface UndoInput extends TaskInput {
  readonly records: readonly VacuumRecord[];
  /** If false, validation is skipped: the digest shows that the text equals the original. */
  readonly hasLaterTurns: boolean;
}

type PipedInput = UndoInput & { readonly pipe: SharedArrayBuffer };

function* generateRestoredText({ log, records, control }: UndoInput): Generator<Buffer, UndoResult> {
  using file = openLogFile(log);
  scanFrames(file);
  return yield* undoVacuums(readLineBlocks(file, { onRead: createReadReporter(control) }), records);
}

function writeRestoredText(
  { log, target, control, hasLaterTurns }: UndoInput,
  text: Iterable<Buffer>,
): WrittenLog {
  const destination = { target, encoding: log.encoding, control };
  return hasLaterTurns ? stageText(destination, text) : writeText(destination, text);
}

export const undoAndWrite = defineTask((input: UndoInput): [UndoResult, WrittenLog] =>
  drainGenerator(generateRestoredText(input), (text) => writeRestoredText(input, text)),
);

export const runUndoProducer = defineTask((input: PipedInput): Promise<UndoResult> =>
  sendMessages(input.pipe, input.control, generateRestoredText(input), (text) => [text]),
);

export const runWriteConsumer = defineTask((input: PipedInput): WrittenLog => {
  using lease = new BufferLease();
  function* receiveText(): Generator<Buffer> {
    for (const parts of receiveMessages(input.pipe, input.control, lease.acquireWriter())) yield* parts;
  }
  return writeRestoredText(input, receiveText());
});

interface ExportInput extends TaskInput {
  readonly records: readonly VacuumRecord[];
  readonly encoding: Encoding;
  /** The end offset of the frames that `records` cover, so that damage in later turns is never read. */
  readonly to: number | undefined;
}

export const writeOriginal = defineTask(({ log, records, to, ...destination }: ExportInput): Digest => {
  using file = openLogFile(log);
  const current = readLineBlocks(file, { to, onRead: createReadReporter(destination.control) });
  return writeText({ ...destination, isExport: true }, readOriginalText(current, records)).digest;
});

export interface CopyInput extends TaskInput {
  readonly source: string;
}

export interface CopyResult {
  readonly digest: Digest;
  /** Of the copy, if it is valid. */
  readonly metadata?: LogMetadata;
  /** Of the log it replaces; `seqs` is 0 if that is invalid. Absent if it has no header either. */
  readonly replaced?: LogMetadata;
}

const getSourceLog = ({ source, log }: CopyInput): LogEntry => ({ ...log, file: source });
const copySource = (input: CopyInput): Digest =>
  copyFileVerified(getSourceLog(input), input.target, input.control);

function ignoreLogError<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof LogError) return undefined;
    throw error;
  }
}

interface LaterTurnsInput extends Omit<TaskInput, 'target'> {
  readonly laterVacuums: readonly VacuumRecord[];
  /** What the repair wrote: its text, or else its file, which the log is known to start with. */
  readonly repaired: { readonly text: Digest } | { readonly fileBytes: number };
}

/** Undefined if the log is damaged, or no longer starts with what the repair wrote. */
export const countLaterTurns = defineTask(({ log, control, laterVacuums, repaired }: LaterTurnsInput) =>
  ignoreLogError(() => {
    using file = openLogFile(log);
    const onRead = createReadReporter(control);
    if ('fileBytes' in repaired)
      return countTurnsAfter(
        readLineBlocks(file, { from: repaired.fileBytes, onRead }),
        new Digester().digest(),
      );
    const current = readLineBlocks(file, { onRead });
    return countTurnsAfter(
      laterVacuums.length > 0 ? undoVacuums(current, laterVacuums) : current,
      repaired.text,
    );
  }),
);

/** The original of a repair, which may be damaged in any way. */
export const copyRepairOriginal = defineTask((input: CopyInput): CopyResult => {
  const replaced =
    ignoreLogError(() => readLogContents(input.log, input.control).metadata) ??
    ignoreLogError(() => {
      using file = openLogFile(input.log);
      const { header } = readHeader(file);
      return { header, seqs: 0, events: 0, turns: 1, title: null, lastPromptAt: null };
    });
  return {
    digest: copySource(input),
    metadata: ignoreLogError(() => readLogContents(getSourceLog(input), input.control).metadata),
    replaced,
  };
});

/** The original that `keepOriginal` kept, if it still holds the text with the record's digest. */
export const copyVacuumOriginal = defineTask(
  (input: CopyInput & { readonly text: Digest | undefined }): CopyResult | undefined => {
    const original = ignoreLogError(() => readLogContents(getSourceLog(input), input.control));
    if (!original || !areDigestsEqual(original.text, input.text)) return undefined;
    return {
      digest: copySource(input),
      metadata: original.metadata,
      replaced: readLogContents(input.log, input.control).metadata,
    };
  },
);

/** The dsh-session-vacuum plugin's `.orig`, if it holds every event that the log does. */
export const copyPluginOriginal = defineTask((input: CopyInput): CopyResult => {
  const original = readLogContents(getSourceLog(input), input.control);
  const current = readLogContents(input.log, input.control);
  if (original.metadata.header.id !== current.metadata.header.id) {
    throw new LogError('log-differs', `the plugin's original ${input.source} belongs to another session`);
  }
  if (!current.conversation.every((event, index) => event === original.conversation[index])) {
    throw new LogError(
      'later-turns',
      `restoring the plugin's original ${input.source} would lose the turns added since`,
    );
  }
  if (current.metadata.events >= original.metadata.events) {
    throw new LogError(
      'no-record',
      `the plugin's original ${input.source} has ${original.metadata.events} events, and the log already has ${current.metadata.events}`,
    );
  }
  return { digest: copySource(input), metadata: original.metadata, replaced: current.metadata };
});

export const copyToDestination = defineTask(copySource);
