import type { JsonObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import type { DiagnosisContext } from './context.ts';
import type { EventSummary } from './event-summary.ts';
import type { FindingDefinition } from './finding-definitions.ts';
import type { Loss } from './findings.ts';
import type { EventRow, Row } from './row.ts';

export type PushRow = (row: Row) => void;

/** Receives each row of the repaired log with its new `seq`. `row.seq` is still the old seq. */
export type RowConsumer = (row: Row, seq: number) => void;

export interface Stage {
  readonly push: PushRow;
  readonly end?: () => void;
}

/** Creates a stage that records findings in `context.collector` and passes the repaired rows to `next`. */
export type StageFactory = (context: DiagnosisContext, next: PushRow, options: RepairOptions) => Stage;

/**
 * The phases of the row pipeline, in order. A stage of the `references` phase must not buffer rows, because
 * it relies on `context.output` holding every earlier row.
 */
export const PHASES = ['order', 'content', 'structure', 'references'] as const;

/** Selects the optional stages. The doctor enables all of them. */
export interface RepairOptions {
  /** Adapt valid content that some release refuses. */
  readonly compat: boolean;
  /** Restore the nesting of turns, steps, tool calls and compactions. */
  readonly rebuild: boolean;
  /** Replace each unpaired surrogate in a message with U+FFFD. */
  readonly replacesSurrogates?: boolean;
}

/** The values that a fix may take from the rows stored before an event. */
export interface PrecedingRows {
  nextSeq: number;
  time: number;
  /** An object with the latest `provider` and `model`. */
  model: JsonObject;
}

/** Repairs an event that is invalid by itself. An event that is still invalid after all fixes is dropped. */
export interface EventFix {
  readonly finding: FindingDefinition;
  /** Defaults to `nothing`. */
  readonly loss?: Loss;
  /** Whether the corrected event may no longer match the events that it is paired with. */
  readonly needsRebuild?: boolean;
  /** Returns whether it changed `event`. */
  readonly apply: (event: LogEvent, format: FormatDefinition, preceding: PrecedingRows) => boolean;
}

/** The source of the header, from most to least reliable. */
export type HeaderOrigin = 'stored' | 'copied' | 'rebuilt' | 'guessed';

/** A log whose rows have all passed through the pipeline. */
export interface ProcessedLog {
  readonly log: LogEntry;
  readonly headerOrigin: HeaderOrigin;
  /** The encoding of the content, which may differ from the one that the file name indicates. */
  readonly encoding: LogEntry['encoding'];
  /** The first zstd frame is not exactly one line, so DSH cannot list the log. */
  readonly hasInvalidFirstFrame: boolean;
  readonly summary: EventSummary;
  /** The events and stream fragments that DSH would load from the repaired log. */
  readonly eventCount: number;
}

interface BaseRule {
  /** The kinds that the rule defines. It may also report those of `common-findings.ts`. */
  readonly findings: readonly FindingDefinition[];
  readonly eventFixes?: readonly EventFix[];
  /** Runs after the last row, in an analysis only. */
  readonly checkLog?: (context: DiagnosisContext, log: ProcessedLog) => void;
}

export interface StageRule extends BaseRule {
  readonly phase: (typeof PHASES)[number];
  /** The option that enables the stage. Without one it always runs. */
  readonly requires?: keyof RepairOptions;
  /** The stage runs only if some release migrates the log. */
  readonly isMigrationOnly?: boolean;
  readonly createStage: StageFactory;
}

/** Detects and repairs one group of defects. The doctor runs the same rules as a repair and discards the rows. */
export type Rule = StageRule | (BaseRule & { readonly createStage?: undefined; readonly phase?: undefined });

/** Builds a stage from a filter of single events. The filter may modify its row, and returns false to drop it. */
export const createEventStage =
  (
    createFilter: (context: DiagnosisContext, options: RepairOptions) => (row: EventRow) => boolean,
  ): StageFactory =>
  (context, next, options) => {
    const filterEvent = createFilter(context, options);
    return {
      push(row) {
        if (row.event === undefined || filterEvent(row as EventRow)) next(row);
      },
    };
  };
