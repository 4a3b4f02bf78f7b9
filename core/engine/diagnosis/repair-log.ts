/** Writes the repaired form of one log and verifies it. Blocking. */
import { rmSync } from 'node:fs';
import { NEWLINE } from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { LogError } from '../../base/errors/failure.ts';
import { createReadReporter, type TaskControl } from '../../base/workers/control.ts';
import { DeltaRow, writeDeltaRow } from '../../dsh/format/delta-row.ts';
import { findUnknownHeaderFields, type Header } from '../../dsh/format/header.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { type LogFile, openLogFile } from '../../dsh/log/log-file.ts';
import { getRelease, type ReleaseId } from '../../dsh/releases/index.ts';
import { isStructureChecked } from '../../dsh/releases/release.ts';
import type { WrittenLog } from '../verification/frame-writer.ts';
import { writeText } from '../verification/stage-log.ts';
import type { Row } from './model/row.ts';
import type { RepairOptions } from './model/rule.ts';
import {
  iteratePipeline,
  type PipelineOptions,
  type ReadHints,
  type RowSource,
  runPipeline,
  withRowSource,
} from './analyze-log.ts';
import { findDamageAgain } from './rebuild-log.ts';
import { RepairVerifier, type VerifiedText } from './repair-log-verifier.ts';
import { type KeyedText, type PipeEnd, sendTexts, TextReceiver } from './text-pipe.ts';

const BLOCK_BYTES = 256 * 1024;

export interface RepairLogInput extends RepairOptions {
  readonly log: LogEntry;
  readonly release: ReleaseId;
  readonly readHints: ReadHints | undefined;
  /** Set if parity rebuilds some sectors first. */
  readonly parityPath: string | undefined;
  readonly target: string | undefined;
  readonly control: TaskControl;
}

export interface RepairedLog extends WrittenLog, VerifiedText {}

interface RepairedText extends KeyedText {
  readonly rowSource: RowSource;
  readonly header: Header;
  readonly options: PipelineOptions;
}

/** Without a `target` it does the same work and checks, and writes nothing. */
export function repairLog(input: RepairLogInput, receiver?: TextReceiver): RepairedLog {
  const { log, target, control } = input;
  using file = openPatchedLog(input);
  return withRepairedText(file, input, (text) => {
    // An earlier attempt that found more damage may have left a partial file.
    if (target !== undefined) rmSync(target, { force: true });
    const { rowSource, header, options } = text;
    const verifier = new RepairVerifier({
      log,
      file: rowSource.source.file,
      header,
      generateText: () => receiver?.readBlocks(text) ?? text.generateBlocks(),
      options,
      needsLookaheadScan: rowSource.needsLookaheadScan,
    });
    const written = writeText({ target, encoding: log.encoding, control }, verifier.generateBlocks());
    return { ...written, ...verifier.getResult() };
  });
}

/** Generating the text is half of a repair, so for a large log a second thread does it. */
export function sendRepairedText(input: RepairLogInput & PipeEnd): Promise<void> {
  function* generateTexts(): Generator<KeyedText> {
    using file = openPatchedLog(input);
    yield withRepairedText(file, input, (text) => text);
  }
  return sendTexts(input, generateTexts());
}

/** Verifies and writes the text that `sendRepairedText` sends. */
export function writeReceivedText(input: RepairLogInput & PipeEnd): RepairedLog {
  using receiver = new TextReceiver(input);
  return repairLog(input, receiver);
}

function openPatchedLog({ log, parityPath }: RepairLogInput): LogFile & Disposable {
  const patches = parityPath === undefined ? undefined : findDamageAgain({ log, parityPath }).patches;
  return openLogFile({ ...log, patches });
}

/** Calls `use` once for each attempt of `withRowSource`. */
function withRepairedText<T>(file: LogFile, input: RepairLogInput, use: (text: RepairedText) => T): T {
  const { log, control, readHints, release, compat, rebuild, replacesSurrogates } = input;
  const useRowSource = (rowSource: RowSource): T => {
    // A rebuild could drop events that DSH wrote, so it runs only if damage or the target requires it.
    const isIntact =
      !isStructureChecked(getRelease(release), rowSource.header.version) && readHints?.needsRebuild === false;
    const options = { release, compat, rebuild: rebuild && !isIntact, replacesSurrogates };
    const header = buildRepairedHeader(rowSource, options);
    const { source, conflictResolver, needsLookaheadScan } = rowSource;
    return use({
      rowSource,
      header,
      options,
      key: [header, options, source.ranges, conflictResolver !== undefined, needsLookaheadScan],
      generateBlocks: () => generateRepairedText(rowSource, header, options),
    });
  };
  const result = withRowSource(file, log, { onRead: createReadReporter(control), readHints }, useRowSource);
  if (result !== undefined) return result;
  throw new LogError('changed-meanwhile', `${log.path} no longer contains a header or an event`);
}

function* generateRepairedText(
  rowSource: RowSource,
  header: Header,
  options: PipelineOptions,
): Generator<Buffer> {
  const text = new ByteWriter(2 * BLOCK_BYTES);
  const deltas = new DeltaRow();
  text.writeText(`${JSON.stringify(header)}\n`);
  using steps = iteratePipeline(rowSource, options, (row, seq) => writeRow(text, row, seq, deltas));
  while (!steps.next().done) {
    if (text.length < BLOCK_BYTES) continue;
    yield text.getView();
    text.length = 0;
  }

  yield text.getView();
}

function buildRepairedHeader(rowSource: RowSource, options: PipelineOptions): Header {
  const { header } = rowSource;
  const isRefused = getRelease(options.release).effects['unknown-header-field'] !== undefined;
  const droppedKeys = options.compat && isRefused ? findUnknownHeaderFields(header) : [];
  const fields = Object.fromEntries(
    Object.entries(header).filter(([key]) => !droppedKeys.includes(key)),
  ) as unknown as Header;
  if (!header.seedLength) return fields;
  // `seedLength` counts output events but is written before them, so it needs a separate pass.
  const { output, seedLength } = runPipeline(rowSource, options);
  return { ...fields, seedLength: output.countBelow(seedLength) };
}

function writeRow(text: ByteWriter, row: Row, seq: number, deltas: DeltaRow): void {
  if (!row.changed && seq === row.seq) return text.writeBytes(row.bytes, row.start, row.end);
  if (row.event) {
    text.writeText(JSON.stringify(row.event));
    return text.writeByte(NEWLINE);
  }
  deltas.scanRow(row.bytes, row.start);
  const { identity, fragments, layout, time } = deltas;
  Object.assign(identity, { turn: row.turn, step: row.step });
  writeDeltaRow(text, identity, fragments, { layout, seq, time, from: 0, to: fragments.count });
}
