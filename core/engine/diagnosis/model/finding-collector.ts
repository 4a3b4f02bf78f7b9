import type { DefectClass } from '../../../dsh/releases/release.ts';
import { IRREGULAR_TURNS, SEQ_GAP } from './common-findings.ts';
import { DiscardedTail } from './discarded-tail.ts';
import { createFinding, type FindingDefinition, type FindingDetails } from './finding-definitions.ts';
import type { Finding, Loss } from './findings.ts';
import type { Row } from './row.ts';

type Draft = { -readonly [Key in keyof Finding]: Finding[Key] };

/** The seqs in `[from, to)`, which no readable row has. */
export interface SeqGap {
  readonly from: number;
  readonly to: number;
  readonly cause: Draft;
  /** The gap contained only fragments of a reply whose message survives. */
  onlyFragments: boolean;
}

const LOSSES_ASCENDING: readonly Loss[] = ['nothing', 'timings', 'metadata', 'damaged-part', 'file'];
const MAX_FINDINGS = 40;

/** Collects the findings of one pass over one log, and the loss that repairing each would cause. */
export class FindingCollector {
  readonly #drafts = new Map<string, Draft>();
  readonly gaps: SeqGap[] = [];
  readonly tail = new DiscardedTail();
  /** The first unreadable range since the last retained row. */
  #unreadableRange: Draft | undefined;
  /** Whether turns, calls and other pairs must be rebuilt for DSH to open the log. */
  needsRebuild = false;
  /** Whether events contradict each other where no gap explains it. */
  hasUnexplainedFault = false;
  /** Whether the rows of a second writer follow those of the first, which explains irregular numbering. */
  hasSecondWriter = false;
  /** The defect class of a nesting, pairing or field violation in this log's format. */
  readonly strictDefectClass: DefectClass;

  constructor(strictDefectClass: DefectClass = 'migration-violation') {
    this.strictDefectClass = strictDefectClass;
  }

  addFinding(definition: FindingDefinition, details: FindingDetails = {}): Draft {
    const { kind } = definition;
    const key = this.#drafts.size < MAX_FINDINGS ? `${kind} ${details.subject}` : kind;
    const existing = this.#drafts.get(key);
    const draft: Draft = existing ?? createFinding(definition, details);
    if (existing && details.unverifiedRows)
      existing.unverifiedRows = (existing.unverifiedRows ?? 0) + details.unverifiedRows;
    // Occurrences of one kind of damage can differ in their effects.
    if (existing?.severity === 'damage')
      existing.effects = { ...createFinding(definition, details).effects, ...existing.effects };
    if (existing) existing.count++;
    else this.#drafts.set(key, draft);
    if (details.remedy === 'quarantine' || details.remedy === 'none') draft.remedy = details.remedy;
    raiseLoss(draft, details.loss ?? 'nothing');
    return draft;
  }

  hasFinding({ kind }: FindingDefinition): boolean {
    return [...this.#drafts.values()].some((draft) => draft.kind === kind);
  }

  addFindingAt(row: Row, definition: FindingDefinition, details: FindingDetails = {}): Draft {
    return this.addFinding(definition, { place: { line: row.line, actualSeq: row.seq }, ...details });
  }

  /** Records a finding only if no earlier seq gap or second writer can explain the fault. */
  addUnexplainedFinding(row: Row, definition: FindingDefinition, details: FindingDetails = {}): void {
    if (this.gaps.length > 0 || this.hasSecondWriter) return;
    this.hasUnexplainedFault = true;
    if (this.addFindingAt(row, definition, details).severity === 'damage') this.needsRebuild = true;
  }

  /** Records an unreadable range. Its `lostEvents` is computed from the seq of the next valid row. */
  addUnreadableRange(definition: FindingDefinition, details: FindingDetails): void {
    const draft = this.addFinding(definition, details);
    this.#unreadableRange ??= draft;
  }

  /** Called for each retained row. Records a gap if `row.seq` is greater than `expectedSeq`. */
  recordSeqGap(row: Row, expectedSeq: number): void {
    if (row.seq > expectedSeq) {
      const cause = this.#unreadableRange ?? this.addFindingAt(row, SEQ_GAP);
      if (cause.place.expectedSeq === undefined)
        cause.place = { ...cause.place, expectedSeq, actualSeq: row.seq };
      this.gaps.push({ from: expectedSeq, to: row.seq, cause, onlyFragments: false });
      this.needsRebuild = true;
    }
    this.#unreadableRange = undefined;
  }

  /** Records a readable event that is dropped because it is redundant, or an event that it depends on is missing. */
  reportDiscardedRow(row: Row, detail = `${row.type} is a duplicate or refers to a missing event`): void {
    const cause = this.gaps.at(-1)?.cause;
    if (cause) return addLostEvents(cause, 1);
    this.hasUnexplainedFault = true;
    this.addFindingAt(row, IRREGULAR_TURNS, {
      detail,
      defectClass: this.strictDefectClass,
      loss: 'metadata',
    });
  }

  /** Sets the remedy of the finding that lost events to `quarantine`. Returns false if there is no such finding. */
  abandon(consequence: string): boolean {
    const cause = this.#unreadableRange ?? this.gaps[0]?.cause;
    if (!cause) return false;
    if (cause.loss !== 'file') cause.message = cause.message.replace(/\.$/, `; ${consequence}.`);
    Object.assign(cause, { remedy: 'quarantine', loss: 'file' });
    return true;
  }

  finish(): Finding[] {
    if (this.#unreadableRange) raiseLoss(this.#unreadableRange, 'damaged-part');
    for (const { from, to, cause, onlyFragments } of this.gaps) {
      if (onlyFragments) raiseLoss(cause, 'timings');
      else addLostEvents(cause, to - from);
    }
    return [...this.#drafts.values()].map(discloseUnverifiedRows);
  }
}

function discloseUnverifiedRows(draft: Draft): Finding {
  const { unverifiedRows, ...finding } = draft;
  if (!unverifiedRows || draft.remedy === 'quarantine') return finding;
  const warning = `; ${unverifiedRows} rows are salvaged without a checksum, and their text may be altered.`;
  return { ...draft, message: draft.message.replace(/\.$/, warning) };
}

function raiseLoss(draft: Draft, loss: Loss): void {
  if (LOSSES_ASCENDING.indexOf(loss) > LOSSES_ASCENDING.indexOf(draft.loss)) draft.loss = loss;
}

function addLostEvents(draft: Draft, eventCount: number): void {
  raiseLoss(draft, 'damaged-part');
  draft.lostEvents = (draft.lostEvents ?? 0) + eventCount;
}
