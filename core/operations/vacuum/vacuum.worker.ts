import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { getErrorCode, getErrorMessage } from '../../base/errors/system-errors.ts';
import type { LogRef } from '../../dsh/home/log-ref.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { assertKnownHeaderFields } from '../../dsh/format/header.ts';
import { LogValidator, VACUUM_VALIDATION } from '../../dsh/validation/log-validator.ts';
import { appendFrame } from '../../base/bytes/zstd.ts';
import { chooseCompression } from '../../engine/verification/compression.ts';
import { findSectorDamage } from '../../engine/parity/sector-damage.ts';
import {
  type VerificationPlan,
  type WrittenVacuum,
  writeAndVerify,
} from '../../engine/verification/write-and-verify.ts';
import { readLineBlocks } from '../../dsh/log/line-blocks.ts';
import { type LogFile, openLogFile } from '../../dsh/log/log-file.ts';
import { type HeaderLine, readHeader } from '../../dsh/log/read-header.ts';
import { LogError } from '../../base/errors/failure.ts';
import { type Segment, shrinkLog, type ShrinkResult } from '../../engine/transform/shrink.ts';
import {
  CancelledError,
  createReadReporter,
  type TaskControl,
  throwIfStopped,
} from '../../base/workers/control.ts';
import { drainGenerator, receiveMessages, sendMessages } from '../../base/workers/messages.ts';
import { type Task, defineTask } from '../../base/workers/task.ts';

export interface VacuumInput extends Pick<
  VerificationPlan,
  'join' | 'target' | 'checkpoint' | 'isVerifiedByScan'
> {
  readonly log: LogEntry;
  readonly control: TaskControl;
}

/** A large log is shrunk by one thread and verified by another, connected by `pipe`. */
type PipedInput = VacuumInput & { readonly pipe: SharedArrayBuffer };

function readMatchingHeader(log: LogEntry, file: LogFile): HeaderLine {
  const headerLine = readHeader(file);
  assertKnownHeaderFields(headerLine.header);
  const { version } = headerLine.header;
  if (version === log.version) return headerLine;
  throw new LogError(
    'not-a-log',
    `the file is named for format v${log.version}, but its header says v${version}`,
  );
}

function* generateSegments({
  log,
  join,
  control,
  checkpoint,
}: VacuumInput): Generator<Segment, ShrinkResult> {
  using file = openLogFile(log);
  return yield* shrinkLog(file, readMatchingHeader(log, file), join, control, checkpoint?.file.bytes);
}

function verifySegments(input: VacuumInput, segments: Iterable<Segment>): WrittenVacuum {
  using source = openLogFile(input.log);
  const { header } = readMatchingHeader(input.log, source);
  return writeAndVerify(segments, { ...input, source, header });
}

/** Gives an unexpected exception the status `prune-failed`. A `LogError` or system error passes through. */
function defineTransformTask<Input, Output>(
  work: (input: Input) => Output | Promise<Output>,
): Task<Input, Output> {
  return defineTask(async (input) => {
    try {
      return await work(input);
    } catch (error) {
      if (error instanceof LogError || error instanceof CancelledError || getErrorCode(error)) throw error;
      throw new LogError('proof-failed', getErrorMessage(error), 'prune-failed');
    }
  });
}

export const shrinkAndVerify = defineTransformTask((input: VacuumInput): [ShrinkResult, WrittenVacuum] =>
  drainGenerator(generateSegments(input), (segments) => verifySegments(input, segments)),
);

/** Which stage is slower depends on the log, so whichever thread is ahead compresses. The bytes are the same. */
export const runShrinkProducer = defineTransformTask(async (input: PipedInput): Promise<ShrinkResult> => {
  const { log, pipe, control } = input;
  using lease = new BufferLease();
  const frame = lease.acquireWriter();
  return await sendMessages(pipe, control, generateSegments(input), (segment, isConsumerBehind) => {
    if (!isConsumerBehind || log.encoding === 'plain') return [segment.text, segment.undo];
    frame.length = 0;
    appendFrame(frame, segment.text, chooseCompression(log.version, segment));
    return [segment.text, segment.undo, frame.getView()];
  });
});

export const runVerifyConsumer = defineTransformTask((input: PipedInput): WrittenVacuum => {
  using lease = new BufferLease();
  function* receiveSegments(): Generator<Segment> {
    for (const [text, undo, frame] of receiveMessages(input.pipe, input.control, lease.acquireWriter()))
      yield { text, undo, frame } as Segment;
  }
  return verifySegments(input, receiveSegments());
});

/** A plain log has no checksums of its own, so only its parity shows that a bit has flipped. */
export const hasMediaFault = defineTask(
  ({ log, parityPath }: { log: LogEntry; parityPath: string }): boolean => {
    using file = openLogFile(log);
    return findSectorDamage(file, parityPath)?.isMediaFault ?? false;
  },
);

/** Reads the title from the reader's summary, which is extended incrementally when the log grows. */
export const readSummary = defineTask(
  async ({ control, ...logRef }: LogRef & { readonly control: TaskControl }) => {
    // Imported on demand, to keep the worker's start-up time low.
    const [{ openSessionLog }, { readSessionHeaderOnce }] = await Promise.all([
      import('../../engine/conversation/open-log.ts'),
      import('../../engine/conversation/summary.ts'),
    ]);
    using log = openSessionLog(logRef, () => throwIfStopped(control));
    const { title, cwd } = await readSessionHeaderOnce(log);
    return { title, cwd };
  },
);

/** Throws if the original log is invalid. */
export const checkOriginal = defineTask(({ log, control }: Pick<VacuumInput, 'log' | 'control'>): void => {
  using file = openLogFile(log);
  const validator = new LogValidator(undefined, VACUUM_VALIDATION);
  for (const block of readLineBlocks(file, { onRead: createReadReporter(control) }))
    validator.validateBlock(block);
});
