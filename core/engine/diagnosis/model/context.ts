import type { JsonObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import type { Header } from '../../../dsh/format/header.ts';
import { getFormat } from '../../../dsh/format/versions.ts';
import { getRelease, type ReleaseId } from '../../../dsh/releases/index.ts';
import type { DefectClass, DshRelease } from '../../../dsh/releases/release.ts';
import type { SeqConflictResolver } from './seq-conflict-resolver.ts';
import { IRREGULAR_TURNS } from './common-findings.ts';
import { FindingCollector } from './finding-collector.ts';
import type { Lookahead } from './lookahead.ts';
import { createEventRow, type EventRow, FIRST_ADDED_SEQ, type Row } from './row.ts';
import { SeqAllocator } from './seq-allocator.ts';

/** The state that all rules share during one pass over one log. */
export class DiagnosisContext {
  readonly header: Header;
  readonly format: FormatDefinition;
  readonly collector: FindingCollector;
  /** The rows that have passed through every stage. */
  readonly output: SeqAllocator;
  /** Undefined while the seqs are assumed to ascend. */
  readonly conflictResolver: SeqConflictResolver | undefined;
  /** The release that must open the log. */
  readonly target: DshRelease;
  /** DSH validates a log that it migrates more strictly than a log in its own format. */
  readonly isMigrated: boolean;
  readonly lookahead: Lookahead;
  /** The input seq at which the own events of a v0 or v1 fork begin. A rule may lower it. */
  seedLength: number;
  #addedEventCount = 0;

  constructor(
    header: Header,
    conflictResolver: SeqConflictResolver | undefined,
    release: ReleaseId,
    lookahead: Lookahead,
  ) {
    this.lookahead = lookahead;
    this.collector = new FindingCollector(
      header.version < 3 ? 'migration-violation' : 'relationship-violation',
    );
    this.header = header;
    this.seedLength = header.seedLength ?? 0;
    this.format = getFormat(header.version);
    this.output = new SeqAllocator(this.format);
    this.conflictResolver = conflictResolver;
    this.target = getRelease(release);
    this.isMigrated = header.version < this.target.formatVersion;
  }

  /** Whether the target fails to list or open a log that has a defect of `defectClass`. */
  isRefused(defectClass: DefectClass): boolean {
    return this.target.effects[defectClass] !== undefined;
  }

  /** Creates an event with a provisional seq and the time and line of `neighbor`. */
  createEvent(neighbor: Row, type: string, data: JsonObject, envelope?: Partial<LogEvent>): EventRow {
    const seq = FIRST_ADDED_SEQ + this.#addedEventCount++;
    return createEventRow({ type, seq, time: neighbor.time, data, ...envelope }, neighbor.line);
  }

  /** Whether `row` precedes the fork's cut. */
  isInherited({ seq }: Row): boolean {
    return this.header.isSeeded ? this.lookahead.precedesLastForkMarker(seq) : seq < this.seedLength;
  }

  /** Reports a violation of a rule that DSH applies to every migrated log, and from v4 on at every open. */
  reportIrregularity(row: Row, detail: string): void {
    const defectClass = this.collector.strictDefectClass;
    this.collector.addUnexplainedFinding(row, IRREGULAR_TURNS, { detail, defectClass });
  }
}
