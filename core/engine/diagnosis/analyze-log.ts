/** Runs the rules over one log and returns their findings. Blocking. */
import { LogError } from '../../base/errors/failure.ts';
import type { Header } from '../../dsh/format/header.ts';
import { type Encoding, getFormat } from '../../dsh/format/versions.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { FRAME_MAGIC } from '../../dsh/log/frames.ts';
import { BadFrameError } from '../../dsh/log/line-blocks.ts';
import { type LogFile, readExactly } from '../../dsh/log/log-file.ts';
import { isStructureChecked } from '../../dsh/releases/release.ts';
import type { CacheInvalidation } from '../../dsh/projection-cache/invalidate-record.ts';
import { DEFAULT_TARGET, type ReleaseId } from '../../dsh/releases/index.ts';
import { DiagnosisContext } from './model/context.ts';
import { EventSummary } from './model/event-summary.ts';
import { FindingCollector } from './model/finding-collector.ts';
import { createFinding } from './model/finding-definitions.ts';
import type { Finding } from './model/findings.ts';
import {
  type Lookahead,
  ScanningLookahead,
  SpeculationError,
  SpeculativeLookahead,
} from './model/lookahead.ts';
import type { Row } from './model/row.ts';
import type { ProcessedLog, RepairOptions, RowConsumer, Rule } from './model/rule.ts';
import { TORN_TAIL } from './rules/frames.ts';
import { RULES } from './rules/index.ts';
import { SeqOrderError } from './rules/order.ts';
import { ALL_ZERO, EMPTY_FILE, NOT_A_LOG } from './rules/unreadable-file.ts';
import { BitCorrector } from './salvage/bit-correction/bit-corrector.ts';
import { findHeader, type FoundHeader, isFirstFrameOneLine } from './salvage/header.ts';
import { locateFindings } from './salvage/locate-findings.ts';
import {
  createReadableLog,
  findContentEnd,
  findReadableRanges,
  type ReadableLog,
  type ScanOptions,
} from './salvage/readable-ranges.ts';
import { readRows } from './salvage/rows.ts';
import { SeqConflictResolver } from './model/seq-conflict-resolver.ts';
import { createPipeline } from './pipeline.ts';

/** Kinds that are reported only if the target checks the log's structure. */
const STRUCTURE_KINDS = new Set(['irregular-turns', 'migration-refused', 'stream-mismatch']);

/** The result of analyzing a log's content. Plain data, which the catalog caches. */
export interface LogAnalysis {
  readonly findings: readonly Finding[];
  /** Undefined if the file has neither a header nor an event. */
  readonly identity?: Pick<Header, 'id' | 'version' | 'cwd'> & { readonly isIdentityInferred?: boolean };
  /** The values that DSH's session list shows. */
  readonly listed?: Pick<CacheInvalidation, 'id' | 'createdAt' | 'title' | 'blank' | 'lastPromptAt'>;
  /** The number of events and stream fragments that DSH would load from the repaired log. */
  readonly events: number;
  readonly needsRebuild?: boolean;
  /** For a repair in the same run. Never cached. */
  readonly readHints?: ReadHints;
}

/** What an analysis found out about reading the log, so that a repair needs no retry. */
export interface ReadHints {
  readonly ranges: ReadableLog['ranges'];
  readonly hasSeqConflicts: boolean;
  readonly needsLookaheadScan: boolean;
  /** Whether damage broke turns, calls or other pairs. */
  readonly needsRebuild: boolean;
}

/** The inputs needed to read a log's rows in seq order. */
export interface RowSource extends FoundHeader {
  readonly source: ReadableLog;
  /** Undefined while the seqs are assumed to ascend. */
  readonly conflictResolver: SeqConflictResolver | undefined;
  /** Set once a speculative lookahead has failed. */
  readonly needsLookaheadScan: boolean;
}

export interface PipelineOptions extends RepairOptions {
  /** The target release. */
  readonly release: ReleaseId;
}

/** The options of an analysis. */
export const ALL_STAGES: RepairOptions = { compat: true, rebuild: true };

export interface ReadOptions extends Pick<ScanOptions, 'onRead' | 'corrector'> {
  readonly readHints?: ReadHints;
}

/** Detects the encoding from the content, because a file may have been compressed or decompressed without a rename. */
export function detectStoredEncoding(file: LogFile): LogFile {
  const start = readExactly(file, Buffer.alloc(Math.min(file.size, 16)), 0);
  const isZstd = start.length >= 4 && start.readUInt32LE() === FRAME_MAGIC;
  const encoding: Encoding = isZstd
    ? 'zstd'
    : /^\ufeff?\{"type"/.test(start.toString())
      ? 'plain'
      : file.encoding;
  return { ...file, encoding };
}

/**
 * Calls `use`, assuming that every frame is valid, that seqs ascend and that a speculative lookahead suffices. If an
 * assumption fails, scans the log for the facts and calls `use` again. Returns undefined if the file has neither a header nor an event.
 */
export function withRowSource<T>(
  file: LogFile,
  log: LogEntry,
  { onRead, readHints, corrector = new BitCorrector() }: ReadOptions,
  use: (rowSource: RowSource) => T,
): T | undefined {
  const storedFile = detectStoredEncoding(file);
  let source = readHints
    ? createReadableLog(storedFile, readHints.ranges, onRead)
    : findReadableRanges(storedFile, { onRead, corrector });
  let hasSeqConflicts = readHints?.hasSeqConflicts ?? false;
  let needsLookaheadScan = readHints?.needsLookaheadScan ?? false;
  let isVerified = false;
  for (;;) {
    try {
      const foundHeader = findHeader(source, log);
      if (!foundHeader) return undefined;
      const readAllRows = (): Iterable<Row> =>
        readRows(source, getFormat(foundHeader.header.version), new FindingCollector());
      return use({
        ...foundHeader,
        source,
        conflictResolver: hasSeqConflicts ? new SeqConflictResolver(readAllRows) : undefined,
        needsLookaheadScan,
      });
    } catch (error) {
      if (error instanceof SeqOrderError) hasSeqConflicts = true;
      else if (error instanceof SpeculationError) needsLookaheadScan = true;
      else if (mayComeFromBadFrame(error) && !isVerified) {
        source = findReadableRanges(storedFile, { onRead, corrector, verifiesAllFrames: true });
        isVerified = true;
        // Seq conflicts found so far may have come from the damaged frame's text.
        hasSeqConflicts = false;
      } else throw error;
    }
  }
}

/** A frame's checksum follows its text, so a corrupt row can pass for a newer format before the frame fails. */
const mayComeFromBadFrame = (error: unknown): boolean =>
  error instanceof BadFrameError || (error instanceof LogError && error.status === 'unsupported');

/** Passes every row through the pipeline, yielding after each row that is read. */
export function* iteratePipeline(
  { header, source, conflictResolver, needsLookaheadScan }: RowSource,
  options: PipelineOptions,
  onRow?: RowConsumer,
): Generator<void, DiagnosisContext> {
  const lookahead: Lookahead = needsLookaheadScan
    ? new ScanningLookahead(() => readRows(source, getFormat(header.version), new FindingCollector()))
    : new SpeculativeLookahead();
  const context = new DiagnosisContext(header, conflictResolver, options.release, lookahead);
  const pipeline = createPipeline(context, options, onRow);
  for (const row of readRows(source, context.format, context.collector)) {
    lookahead.recordRow(row);
    yield pipeline.push(row);
  }
  pipeline.end();
  return context;
}

export function runPipeline(
  rowSource: RowSource,
  options: PipelineOptions,
  onRow?: RowConsumer,
): DiagnosisContext {
  const steps = iteratePipeline(rowSource, options, onRow);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

export function analyzeLog(
  file: LogFile,
  log: LogEntry,
  onRead?: ReadableLog['onRead'],
  readDecodedAhead?: ReadableLog['readDecodedAhead'],
  release = DEFAULT_TARGET,
): LogAnalysis {
  const use = (rowSource: RowSource): LogAnalysis =>
    analyzeRows({ ...rowSource, source: { ...rowSource.source, readDecodedAhead } }, log, release);
  const options = { onRead, corrector: new BitCorrector() };
  return (
    withRowSource(file, log, options, use) ?? { findings: [diagnoseUnreadableFile(file, options)], events: 0 }
  );
}

function diagnoseUnreadableFile(file: LogFile, options: ScanOptions): Finding {
  if (file.size === 0) return createFinding(EMPTY_FILE);
  const isListable =
    file.encoding === 'plain' || findReadableRanges(file, options).ranges[0]?.fault?.definition === TORN_TAIL;
  const definition = findContentEnd(file) === 0 ? ALL_ZERO : NOT_A_LOG;
  const start = readExactly(file, Buffer.alloc(2).subarray(0, file.size), 0).toString('hex');
  const detail =
    start === 'fffe' || start === 'feff' ? 'the file is encoded as UTF-16, not UTF-8' : undefined;
  return createFinding(definition, { detail, ...(isListable && { defectClass: 'invalid-header' }) });
}

function analyzeRows(rowSource: RowSource, log: LogEntry, release: ReleaseId): LogAnalysis {
  const summary = new EventSummary();
  const context = runPipeline(rowSource, { ...ALL_STAGES, release }, summary.addRow);
  const analysis = completeAnalysis(context, { log, rowSource, summary });
  return { ...analysis, findings: locateFindings(rowSource.source, analysis.findings) };
}

/** Runs the checks that follow the last row. The findings have line numbers, but no frames or offsets. */
export function completeAnalysis(
  context: DiagnosisContext,
  { log, rowSource, summary }: Pick<ProcessedLog, 'log' | 'summary'> & { readonly rowSource: RowSource },
): LogAnalysis & Required<Pick<LogAnalysis, 'listed'>> {
  const { header, source } = rowSource;
  const { collector, output } = context;
  const eventCount = output.count + output.validator.streamFragments;
  const { encoding } = source.file;
  const hasInvalidFirstFrame = encoding === 'zstd' && !isFirstFrameOneLine(source);
  const processed = {
    log,
    headerOrigin: rowSource.origin,
    encoding,
    hasInvalidFirstFrame,
    summary,
    eventCount,
  };
  for (const rule of RULES as readonly Rule[]) rule.checkLog?.(context, processed);
  if (eventCount === 0) collector.abandon('only the header is left');
  const checksStructure = isStructureChecked(context.target, header.version);
  const storage = { version: header.version, isPlain: encoding === 'plain' };
  const findings = collector
    .finish()
    .filter(({ kind }) => checksStructure || !STRUCTURE_KINDS.has(kind))
    .map((finding) => collector.tail.correctEffects(finding, storage, context.target.id as ReleaseId));
  if (!context.isMigrated && collector.hasUnexplainedFault) assertStructureKnown(findings);
  const { id, version, cwd } = header;
  const { title, lastPromptAt, turnCount } = summary.session;
  return {
    findings,
    identity: { id, version, cwd, ...(rowSource.origin === 'guessed' && { isIdentityInferred: true }) },
    listed: { id, createdAt: header.createdAt, title, blank: turnCount === 0, lastPromptAt },
    events: eventCount,
    readHints: {
      ranges: source.ranges,
      hasSeqConflicts: rowSource.conflictResolver !== undefined,
      needsLookaheadScan: rowSource.needsLookaheadScan,
      needsRebuild: collector.needsRebuild,
    },
    ...(collector.needsRebuild && { needsRebuild: true }),
  };
}

/** Unknown content may open a step or end a fork's seed, so a structural fault in the same log is not evidence of damage. */
function assertStructureKnown(findings: readonly Finding[]): void {
  const unknown = findings.find(({ kind }) => kind === 'unknown-event' || kind === 'unknown-content');
  if (!unknown || !findings.some(({ severity }) => severity === 'damage')) return;
  throw new LogError(
    'future-version',
    `the events violate the known structural rules, but ${unknown.subject ?? 'an event type'} is unknown and may come from a newer DSH with different rules`,
  );
}
