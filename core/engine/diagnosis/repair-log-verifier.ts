/** Diagnoses repaired text while it is generated, so that a dry run makes the same check without a file. Blocking. */
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { Header } from '../../dsh/format/header.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { LogFile } from '../../dsh/log/log-file.ts';
import type { CacheInvalidation } from '../../dsh/projection-cache/invalidate-record.ts';
import { EventSummary } from './model/event-summary.ts';
import type { Finding } from './model/findings.ts';
import {
  ALL_STAGES,
  completeAnalysis,
  iteratePipeline,
  type PipelineOptions,
  type RowSource,
} from './analyze-log.ts';

export interface VerifiedText {
  readonly text: Digest;
  readonly events: number;
  readonly cacheInvalidation: CacheInvalidation;
}

interface VerifierInput {
  readonly log: LogEntry;
  /** The original. Only its size is used, for the row limits. */
  readonly file: LogFile;
  readonly header: Header;
  /** Yields the repaired text in blocks of whole lines. May be called again, by a rule that looks ahead. */
  readonly generateText: () => Iterable<Buffer>;
  readonly options: PipelineOptions;
  readonly needsLookaheadScan: boolean;
}

export class RepairVerifier {
  readonly #input: VerifierInput;
  #result: VerifiedText | undefined;

  constructor(input: VerifierInput) {
    this.#input = input;
  }

  /** Yields the repaired text, then throws `proof-failed` if it has a defect that the repair should have removed. Each block is overwritten by the next. */
  *generateBlocks(): Generator<Buffer> {
    const { log, file, header, generateText, options, needsLookaheadScan } = this.#input;
    const digester = new Digester();
    using lease = new BufferLease();
    const pendingText = lease.acquireWriter();
    function* recordText(): Generator<Buffer> {
      for (const block of generateText()) {
        digester.update(block);
        pendingText.writeBytes(block);
        yield block;
      }
    }
    let passCount = 0;
    const rowSource: RowSource = {
      header,
      origin: 'stored',
      conflictResolver: undefined,
      needsLookaheadScan,
      source: {
        file: { ...file, encoding: 'plain' },
        ranges: [{ from: 0, to: 0, frame: 0, isTorn: false }],
        onRead: undefined,
        readDecodedAhead: () => (passCount++ === 0 ? recordText() : generateText()),
      },
    };
    const summary = new EventSummary();
    using steps = iteratePipeline(rowSource, { ...ALL_STAGES, release: options.release }, summary.addRow);
    let step = steps.next();
    for (; !step.done; step = steps.next()) {
      if (pendingText.length === 0) continue;
      yield pendingText.getView();
      pendingText.length = 0;
    }
    yield pendingText.getView();

    const context = step.value;
    const { findings, listed, events } = completeAnalysis(context, {
      log: { ...log, encoding: 'plain' },
      rowSource,
      summary,
    });
    this.#assertRepaired(findings);
    const cacheInvalidation = { ...listed, formatVersion: header.version, lastSeq: context.output.count - 1 };
    this.#result = { text: digester.digest(), events, cacheInvalidation };
  }

  /** Valid once `generateBlocks` has finished. */
  getResult(): VerifiedText {
    if (!this.#result) throw new Error('getResult was called before generateBlocks finished');
    return this.#result;
  }

  #assertRepaired(findings: readonly Finding[]): void {
    const { log, options } = this.#input;
    const isRefused = ({ severity, effects, remedy }: Finding): boolean =>
      options.compat && severity === 'compat' && remedy !== 'move' && effects[options.release] !== undefined;
    const finding = findings.find(({ severity }) => severity === 'damage') ?? findings.find(isRefused);
    if (!finding) return;
    const state = finding.severity === 'damage' ? 'damaged' : `refused by DSH ${options.release}`;
    throw new LogError(
      'proof-failed',
      `the repaired copy of ${log.path} would still be ${state}. ${finding.message}`,
    );
  }
}
